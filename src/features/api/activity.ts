import type { TimedEvent } from "../../contracts/events.ts";
import { newId } from "../../kit/id.ts";

const KEPT_EVENTS = 1000;
const RECENT_EVENTS = 100;

export interface Marked {
  cursor: string;
  event: TimedEvent;
}

/** The latest events, for clients that come back. A cursor means something only to the process that issued it. */
export class Activity {
  readonly #run = newId();
  readonly #kept: Marked[] = [];
  readonly #listeners = new Set<(marked: Marked) => void>();
  #count = 0;

  get cursor(): string {
    return `${this.#run}.${this.#count}`;
  }

  add(event: TimedEvent): void {
    this.#count++;
    const marked = { cursor: this.cursor, event };
    if (this.#kept.push(marked) > KEPT_EVENTS) this.#kept.shift();
    for (const listener of this.#listeners) listener(marked);
  }

  recent(): Marked[] {
    return this.#kept.slice(-RECENT_EVENTS);
  }

  /** `undefined` unless every event since then is still here. */
  since(cursor: string): Marked[] | undefined {
    const [, run, count] = cursor.match(/^(\w+)\.(\d+)$/) ?? [];
    const start = this.#kept.length - (this.#count - Number(count));
    return run === this.#run && start >= 0 && start <= this.#kept.length ? this.#kept.slice(start) : undefined;
  }

  /** Returns the function that stops listening. */
  listen(listener: (marked: Marked) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}
