import type { Message } from "irc-framework";
import { backoff, MINUTE, SECOND } from "../../src/kit/time.ts";
import type { Link } from "./link.ts";
import { reasonIn } from "./login.ts";
import type { Settings } from "./settings.ts";

interface Room {
  name: string;
  key: string | undefined;
  /** Why paw is not in it. */
  problem: string | undefined;
  /** Kicks count too, so that paw does not fight an operator. */
  failures: number;
  retry?: NodeJS.Timeout;
}

const JOIN_REFUSALS = /^(403|405|437|47\d|48\d|520)$/;

/** Keeps paw in the configured channels. */
export class Rooms {
  readonly #rooms: Room[];

  constructor(
    private readonly link: Link,
    join: Settings["join"],
    private readonly onChange: () => void,
  ) {
    this.#rooms = join.map((entry) => {
      const [name, key] = typeof entry === "string" ? [entry] : [entry.name, entry.key.reveal()];
      return { name, key, problem: "no answer to JOIN yet", failures: 0 };
    });
  }

  get joined(): string[] {
    return this.#rooms.flatMap(({ name, problem }) => (problem ? [] : name));
  }

  get problems(): string[] {
    return this.#rooms.flatMap(({ name }) => this.problemWith(name) ?? []);
  }

  problemWith(name: string): string | undefined {
    const problem = this.#find(name)?.problem;
    return problem && `not in ${name} (${problem})`;
  }

  /** Servers ignore case, so a channel's chat id is spelt as in the config. */
  chatOf(name: string): string {
    return this.#find(name)?.name ?? this.link.client.caseLower(name);
  }

  /** One at a time, so that a server which slows a flood down is never more than one line behind. */
  async joinAll(): Promise<void> {
    for (const { name, key } of this.#rooms) await this.link.ask(key ? `JOIN ${name} ${key}` : `JOIN ${name}`);
  }

  see(message: Message): void {
    const { command, nick, params, tags } = message;
    const [first, second] = params;
    if (tags.batch !== undefined) return;
    if (command === "JOIN" && this.link.isMe(nick)) this.#set(first, undefined);
    else if (command === "PART" && this.link.isMe(nick)) this.#set(first, "removed");
    else if (command === "KICK" && this.link.isMe(second)) this.#set(first, `kicked by ${nick}: ${reasonIn(message)}`);
    else if (JOIN_REFUSALS.test(command) && this.#find(second)?.problem) this.#set(second, reasonIn(message));
    else if (command === "INVITE" && this.link.isMe(first)) this.#join(this.#find(second));
  }

  close(): void {
    for (const { retry } of this.#rooms) clearTimeout(retry);
  }

  #set(name: string | undefined, problem: string | undefined): void {
    const room = this.#find(name);
    if (!room) return;
    room.problem = problem;
    clearTimeout(room.retry);
    if (problem) room.retry = setTimeout(() => this.#join(room), backoff(++room.failures, 2 * SECOND, 10 * MINUTE));
    this.onChange();
  }

  #join(room: Room | undefined): void {
    if (room?.problem) this.link.tell("JOIN", room.name, ...(room.key ? [room.key] : []));
  }

  #find(name: string | undefined): Room | undefined {
    return name === undefined ? undefined : this.#rooms.find((room) => this.link.client.caseCompare(room.name, name));
  }
}
