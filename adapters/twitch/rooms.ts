import { oneLine } from "../../src/kit/text.ts";
import { backoff, MINUTE, SECOND, sleep } from "../../src/kit/time.ts";
import type { Chat, Line } from "./chat.ts";

/** Twitch allows 20 joins in 10 seconds, and may not answer one for a channel that does not exist. */
const JOINS = 20;
const JOIN_WINDOW_MS = 11 * SECOND;

/** Keeps paw in the configured channels. */
export class Rooms {
  /** Why paw is not in a room: empty while it is too early to tell. A room that it is in has no entry. */
  readonly #absent: Map<string, string>;
  readonly #wanted: Set<string>;

  constructor(
    join: string[],
    private readonly username: string,
    private readonly onChange: () => void,
  ) {
    this.#wanted = new Set(join.map((name) => `#${name}`));
    this.#absent = new Map([...this.#wanted].map((room) => [room, ""]));
  }

  /** The first round of joins has had its answers. A long list takes minutes, and is not waited for. */
  get settled(): boolean {
    return this.#wanted.size - this.#absent.size >= Math.min(JOINS, this.#wanted.size);
  }

  get problems(): string[] {
    return [...this.#absent].flatMap(([room, why]) => (why ? `not in ${room} (${why})` : []));
  }

  standing(room: string): "joined" | "absent" | "unknown" {
    return this.#absent.has(room) ? "absent" : this.#wanted.has(room) ? "joined" : "unknown";
  }

  async keepJoined(chat: Chat, signal: AbortSignal): Promise<void> {
    for (let rounds = 1; !signal.aborted; rounds = this.#absent.size === 0 ? 1 : rounds + 1) {
      const missing = [...this.#absent.keys()];
      while (missing.length > 0 && !signal.aborted) {
        const batch = missing.splice(0, JOINS);
        for (const room of batch) chat.write(`JOIN ${room}`);
        await sleep(JOIN_WINDOW_MS, signal);
        for (const room of batch) if (this.#absent.get(room) === "") this.#leave(room, "no answer. Check its name");
      }
      await sleep(backoff(rounds, 5 * SECOND, 5 * MINUTE), signal);
    }
  }

  see({ command, prefix, params: [room = "", notice = ""], tags }: Line): void {
    const own = prefix?.split("!")[0] === this.username;
    if (command === "ROOMSTATE" || (command === "JOIN" && own)) {
      if (this.#absent.delete(room)) this.onChange();
    } else if (command === "PART" && own) this.#leave(room, "removed by Twitch");
    else if (command === "NOTICE" && (this.#absent.has(room) || tags["msg-id"] === "msg_banned")) {
      this.#leave(room, oneLine(notice, 200));
    }
  }

  #leave(room: string, why: string): void {
    if (!this.#wanted.has(room)) return;
    this.#absent.set(room, why);
    this.onChange();
  }
}
