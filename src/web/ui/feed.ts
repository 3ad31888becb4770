import type { TimedEvent } from "../../contracts/events.ts";
import type { Answers } from "../../contracts/protocol.ts";
import { ProtocolClient } from "../../contracts/protocol-client.ts";
import { subprotocolsFor } from "../../contracts/socket.ts";
import type { Client } from "../client/request.ts";
import { whileVisible } from "../client/visible.ts";

const MAX_EVENTS = 200;

export type News = TimedEvent | { type: "opened" | "lost" };

export type NumberedEvent = TimedEvent & { number: number };

/** The one socket that all pages share, and the `SystemEvent`s that come over it. */
export class Feed {
  readonly protocol = new ProtocolClient();
  /** The latest events, newest first. Replaced, never changed. */
  recent: NumberedEvent[] = [];
  /** When the feed last came back from a gap that paw could not fill. */
  gapAt?: number;
  readonly #listeners = new Set<(news: News) => void>();
  #cursor?: string;
  #replaying = false;
  #count = 0;

  constructor() {
    this.protocol.follow<"activity">({
      request: () => ({ type: "activity", after: this.#cursor, recent: true }),
      hear: (frame) => this.#hear(frame),
    });
  }

  /** Returns the function that disconnects. */
  connect({ token = "" }: Client): () => void {
    const dial = (): WebSocket => new WebSocket(`${location.origin.replace("http", "ws")}/ws`, subprotocolsFor(token));
    const changed = (connected: boolean): void => this.#tell({ type: connected ? "opened" : "lost" });
    return whileVisible((signal) => this.protocol.run(dial, changed, signal));
  }

  /** Returns the function that stops listening. */
  listen(listener: (news: News) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  #hear(frame: Answers["activity"]): void {
    this.#cursor = frame.cursor;
    if (frame.type === "activity") {
      this.#replaying = frame.missed;
      if (!frame.missed) return;
      this.gapAt = Date.now();
      // A new list, so that pages are drawn again.
      this.recent = [...this.recent];
      return;
    }
    const { event } = frame;
    // Another node's replay takes the place of the events that it covers.
    const kept = this.#replaying ? this.recent.filter(({ at }) => at < event.at) : this.recent;
    this.#replaying = false;
    this.recent = [{ ...event, number: this.#count++ }, ...kept.slice(0, MAX_EVENTS - 1)];
    this.#tell(event);
  }

  #tell(news: News): void {
    for (const listener of this.#listeners) listener(news);
  }
}
