import type { ChatUpdate } from "../../contracts/mailbox.ts";
import { SECOND, sleep, withDeadline } from "../../kit/time.ts";
import { explain, hasStatus, retryDelay } from "../client/request.ts";
import { type Saved, saved } from "../client/saved.ts";
import type { Follower } from "../client/stream.ts";
import { applyUpdate, type Transcript } from "./transcript.ts";

export interface ChatLink {
  /** Tells this chat's unsent messages from another's in the browser's storage. */
  name: string;
  /** Starts with the history, and again after each loss. Returns the function that stops. */
  follow(follower: Follower<ChatUpdate>): () => void;
  /** Resolves once paw has the message. */
  send(message: { text: string; key: string }, signal: AbortSignal): Promise<unknown>;
  maxLength: number;
}

/** A message that was written here and is not yet in the transcript. */
export interface Outgoing {
  key: string;
  text: string;
  state: "sending" | "accepted" | "refused";
  problem?: string;
}

/** Not randomUUID, which a page served over plain HTTP lacks. */
export const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** One chat. Messages go out in order, each retried under its own key until paw has it, across a reload too. */
export class ChatSession {
  /** Absent until the history has arrived. */
  transcript?: Transcript;
  outgoing: Outgoing[];
  /** Why the stream is down. */
  problem?: string;
  /** The newest line that came by itself, not with the history. */
  latest?: string;
  readonly close: () => void;
  readonly #unsent: Saved<Outgoing[]>;
  readonly #closed = new AbortController();
  #sending = false;

  constructor(
    private readonly link: ChatLink,
    private readonly changed: () => void,
  ) {
    this.#unsent = saved("sessionStorage", `paw:unsent:${link.name}`);
    this.outgoing = this.#unsent.get() ?? [];
    const stopFollowing = link.follow({
      event: (update) => this.#apply(update),
      lost: (error) => {
        this.problem = explain(error);
        changed();
      },
    });
    this.close = () => {
      stopFollowing();
      this.#closed.abort();
    };
    void this.#flush();
  }

  send(text: string): void {
    this.#keep([...this.outgoing, { key: newKey(), text, state: "sending" }]);
    void this.#flush();
  }

  discard(message: Outgoing): void {
    this.#keep(this.outgoing.filter((other) => other !== message));
  }

  #apply(update: ChatUpdate): void {
    const transcript = applyUpdate(this.transcript ?? { lines: [], pending: {} }, update);
    this.transcript = transcript;
    this.problem = undefined;
    if (update.type === "line") this.latest = update.line.id;
    // A channel may put a prefix of its own on the key. What was accepted before a snapshot is in it, or older.
    const arrived = ({ key, state }: Outgoing): boolean =>
      transcript.lines.some((line) => line.key?.endsWith(key)) || (update.type === "snapshot" && state === "accepted");
    this.#keep(this.outgoing.filter((message) => !arrived(message)));
  }

  async #flush(): Promise<void> {
    if (this.#sending) return;
    this.#sending = true;
    const { signal } = this.#closed;
    for (let failures = 0; !signal.aborted; ) {
      const message = this.outgoing.find(({ state }) => state === "sending");
      if (!message) break;
      try {
        const { text, key } = message;
        await withDeadline(8 * SECOND, signal, (limited) => this.link.send({ text, key }, limited));
        this.#mark(message, "accepted");
        failures = 0;
      } catch (error) {
        const refused = hasStatus(error, 400, 413);
        this.#mark(message, refused ? "refused" : "sending", explain(error));
        if (!refused) await sleep(retryDelay(error, ++failures), signal);
      }
    }
    this.#sending = false;
  }

  #mark({ key }: Outgoing, state: Outgoing["state"], problem?: string): void {
    this.#keep(this.outgoing.map((message) => (message.key === key ? { ...message, state, problem } : message)));
  }

  #keep(outgoing: Outgoing[]): void {
    if (this.#closed.signal.aborted) return;
    this.outgoing = outgoing;
    this.#unsent.set(outgoing.length > 0 ? outgoing : undefined);
    this.changed();
  }
}
