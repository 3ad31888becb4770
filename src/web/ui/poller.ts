import { atMost, deferred, SECOND, sleep } from "../../kit/time.ts";

/** However many events ask for it, a resource is fetched no more often than this. */
const NUDGE_GAP_MS = SECOND;

/** Decides when one resource is fetched. No two fetches overlap, and every request is followed by one. */
export class Poller {
  #wanted = deferred();
  #urgent = deferred();
  #next = deferred();

  /** For an event: fetches soon. */
  readonly nudge = (): void => this.#wanted.resolve();

  /** For a person's own change: fetches at once, and resolves when that is done. */
  readonly refetch = (): Promise<void> => {
    this.#urgent.resolve();
    return this.#next.promise;
  };

  async run(fetch: () => Promise<void>, everyMs: number, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const done = this.#next;
      [this.#wanted, this.#urgent, this.#next] = [deferred(), deferred(), deferred()];
      await fetch();
      done.resolve();
      const due = Promise.all([sleep(NUDGE_GAP_MS), atMost(everyMs, this.#wanted.promise)]);
      await Promise.race([due, this.#urgent.promise]);
    }
    this.#next.resolve();
  }
}
