import type { Log } from "../contracts/log.ts";
import type { Param } from "../contracts/store.ts";
import { errorMessage } from "../kit/errors.ts";
import { SECOND, sleep } from "../kit/time.ts";
import type { Session } from "./postgres.ts";

const CHANNEL = "paw";
/** A notification holds under 8,000 bytes, and a UTF-16 unit takes up to three. */
const CHUNK_LENGTH = 2600;
/** Notifications take one lock for the whole server, so a busy node sends them in batches. */
const GAP_MS = 15;
const MAX_UNSENT = 5000;
const TIMEOUT_MS = 4 * SECOND;

export type Message = [topic: string, tiding: unknown];

/** A node's own connection, apart from the pool: its heartbeat never queues behind work, and it hears the others on it. */
export class PartyLine {
  #session: Promise<Session> | undefined;
  readonly #unsent = new Map<string | symbol, Message>();
  #sending: Promise<void> | undefined;
  /** The chunks of one batch commit together, so nobody else's come between them. */
  #heard = "";

  constructor(
    private readonly node: string,
    private readonly connect: (timeoutMs: number, onNotification: (payload: string) => void) => Promise<Session>,
    private readonly onMessage: (message: Message, from: string) => void,
    private readonly log: Log,
  ) {}

  /** Connects if need be. After a failure the next query gets a new connection. */
  async query<Row>(sql: string, ...params: Param[]): Promise<Row[]> {
    this.#session ??= this.#open();
    const session = this.#session;
    try {
      return await (await session).all<Row>(sql, ...params);
    } catch (error) {
      if (this.#session === session) this.#hangUp();
      throw error;
    }
  }

  send(message: Message, key: string | symbol = Symbol()): void {
    this.#unsent.delete(key);
    if (this.#unsent.size < MAX_UNSENT) this.#unsent.set(key, message);
    this.#sending ??= this.#flush();
  }

  async close(): Promise<void> {
    await this.#sending;
    this.#hangUp();
  }

  #hangUp(): void {
    this.#session?.then(
      (session) => session.close(),
      () => {},
    );
    this.#session = undefined;
  }

  async #open(): Promise<Session> {
    const session = await this.connect(TIMEOUT_MS, (payload) => this.#hear(payload));
    // A crash may undo the last heartbeat, which nodes allow for. A listener that stops reading must not be kept.
    await session
      .script(`SET synchronous_commit = off; SET tcp_user_timeout = 60000; LISTEN ${CHANNEL}`)
      .catch((error) => {
        session.close();
        throw error;
      });
    return session;
  }

  async #flush(): Promise<void> {
    await new Promise(setImmediate);
    while (this.#unsent.size > 0) {
      const chunks = chunksOf(JSON.stringify([...this.#unsent.values()]));
      this.#unsent.clear();
      const payloads = chunks.map((chunk, at) => `${this.node} ${at + 1} ${chunks.length} ${chunk}`);
      // JSON holds no line break, so one can part them. Nothing is sent twice: what is lost is covered by polls.
      const sql = `SELECT pg_notify('${CHANNEL}', payload) FROM unnest(string_to_array(?, chr(10))) AS payload`;
      if (this.#session) await this.query(sql, payloads.join("\n")).catch(() => {});
      await sleep(GAP_MS);
    }
    this.#sending = undefined;
  }

  #hear(payload: string): void {
    const [, from, number, count, chunk] = payload.match(/^(\w+) (\d+) (\d+) (.*)$/s) ?? [];
    if (from === undefined || from === this.node) return;
    this.#heard = (number === "1" ? "" : this.#heard) + chunk;
    if (number !== count) return;
    // A throw here would end the process, and the sender may be another version of paw.
    try {
      const messages: Message[] = JSON.parse(this.#heard);
      for (const message of messages) this.onMessage(message, from);
    } catch (error) {
      this.log.warn(`news from another node was not understood: ${errorMessage(error)}`);
    }
  }
}

const chunksOf = (text: string): string[] => {
  const chunks: string[] = [];
  for (let start = 0; start < text.length; ) {
    // Half of a surrogate pair would not survive the trip.
    const end = start + CHUNK_LENGTH - (/[\uD800-\uDBFF]/.test(text.charAt(start + CHUNK_LENGTH - 1)) ? 1 : 0);
    chunks.push(text.slice(start, end));
    start = end;
  }
  return chunks;
};
