import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { SetupError } from "../../src/contracts/errors.ts";
import { Refusal, refusedWith } from "../../src/contracts/json-api.ts";
import { backoff, deferred, MINUTE, SECOND, sleep } from "../../src/kit/time.ts";
import type { Client } from "./client.ts";
import { Cursors } from "./cursors.ts";
import { ROOM_TYPE, type Room } from "./wire.ts";

/** Each long poll holds one of the server's PHP workers, and a small installation has five. */
const MAX_LONG_POLLS = 3;
const MAX_SHORT_POLLS = 2;
const LONG_POLL_SECONDS = 25;
const LIST_EVERY_MS = 2 * SECOND;
/** Only a full listing shows that a room is gone. */
const LISTINGS_PER_FULL_ONE = 30;

export async function poll(client: Client, context: AdapterContext): Promise<void> {
  try {
    const bot = { channel: context.channel, id: await client.self(context.signal) };
    await new Poller(client, new Cursors(client, bot, context), bot.id, context).run();
  } catch (error) {
    if (refusedWith(error, 429, 503) && error.retryAfterMs) {
      context.health("degraded", error.message);
      await sleep(error.retryAfterMs, context.signal);
    }
    throw explained(error);
  }
}

export function explained(error: unknown): unknown {
  // Nextcloud slows down an address that keeps signing in wrongly, so this is seldom tried again.
  if (refusedWith(error, 401)) {
    return new SetupError(
      "Nextcloud refused the username or password (401). Make an app password under Settings > Security.",
    );
  }
  if (refusedWith(error, 301, 302, 307, 308, 404)) {
    return new Error(`${error.message}. Check url, and that Talk is enabled for this account`);
  }
  return error;
}

/** Talk has no stream of all rooms. The liveliest get a long poll each, and the list of rooms tells about the others. */
class Poller {
  readonly #rooms = new Map<string, Room>();
  readonly #reading = new Map<string, "long" | "short">();
  readonly #troubles = new Map<string, { error: Refusal; failures: number; retryAt: number }>();
  /** Rooms whose last poll brought nothing. They wait for the next listing, in case polls are not held open. */
  readonly #quiet = new Set<string>();
  readonly #broken = deferred<never>();

  constructor(
    private readonly client: Client,
    private readonly cursors: Cursors,
    private readonly user: string,
    private readonly context: AdapterContext,
  ) {}

  run(): Promise<void> {
    return Promise.race([this.#keepListing(), this.#broken.promise]);
  }

  async #keepListing(): Promise<void> {
    const { signal } = this.context;
    for (let count = 0, since: number | undefined; !signal.aborted; count++) {
      const full = count % LISTINGS_PER_FULL_ONE === 0;
      const { rooms, at } = await this.client.rooms(full ? undefined : since, signal);
      since = at;
      if (full) {
        await this.cursors.align(rooms, at);
        this.#rooms.clear();
      }
      // The other types are notes, release news and closed chats.
      for (const room of rooms) if (Object.values(ROOM_TYPE).includes(room.type)) this.#rooms.set(room.token, room);
      this.#report();
      this.#quiet.clear();
      this.#dispatch();
      await sleep(LIST_EVERY_MS, signal);
    }
  }

  /** Fills the free places. A room has one reader at a time. */
  #dispatch(): void {
    const due = [...this.#rooms.values()]
      .filter(({ token }) => (this.#troubles.get(token)?.retryAt ?? 0) <= Date.now())
      .sort((a, b) => b.lastActivity - a.lastActivity || (b.lastMessage?.id ?? 0) - (a.lastMessage?.id ?? 0));
    const taken = (kind: string): number => [...this.#reading.values()].filter((other) => other === kind).length;
    for (const [rank, room] of due.entries()) {
      if (this.#reading.has(room.token) || this.#quiet.has(room.token)) continue;
      if (rank < MAX_LONG_POLLS && taken("long") < MAX_LONG_POLLS) this.#read(room, "long");
      else if (taken("short") < MAX_SHORT_POLLS && this.cursors.mayHaveNews(room)) this.#read(room, "short");
    }
  }

  #read(room: Room, kind: "long" | "short"): void {
    const { token } = room;
    this.#reading.set(token, kind);
    this.cursors
      .advance(room, kind === "long" ? LONG_POLL_SECONDS : 0)
      .then(
        (advanced) => {
          this.#troubles.delete(token);
          if (!advanced) this.#quiet.add(token);
        },
        (error) => this.#setBack(token, error),
      )
      .then(() => {
        this.#reading.delete(token);
        this.#dispatch();
      })
      .catch(this.#broken.reject);
  }

  /** One room's refusal leaves the others running. */
  #setBack(token: string, error: unknown): void {
    if (!(error instanceof Refusal) || [401, 429].includes(error.status)) throw error;
    // Asking again for a room that paw has left would count as guessing tokens.
    if (error.status === 404) this.#rooms.delete(token);
    const failures = (this.#troubles.get(token)?.failures ?? 0) + 1;
    this.#troubles.set(token, { error, failures, retryAt: Date.now() + backoff(failures, SECOND, MINUTE) });
  }

  #report(): void {
    for (const token of this.#troubles.keys()) if (!this.#rooms.has(token)) this.#troubles.delete(token);
    // A 412 is a closed lobby, in which there is nothing to hear yet.
    const [token, trouble] = [...this.#troubles].find(([, { error }]) => error.status !== 412) ?? [];
    if (trouble) this.context.health("degraded", `cannot read the conversation ${token}. ${trouble.error.message}`);
    else this.context.health("connected", this.user);
  }
}
