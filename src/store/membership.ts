// A node is a row that it keeps renewing, by the database's clock. Whoever deletes that row frees all that it held.
import { EventEmitter } from "eventemitter3";
import { StoreUnavailableError } from "../contracts/errors.ts";
import type { NodeStatus } from "../contracts/events.ts";
import type { Log } from "../contracts/log.ts";
import type { Json } from "../contracts/store.ts";
import { errorMessage } from "../kit/errors.ts";
import { newId } from "../kit/id.ts";
import { atMost, type Deferred, deferred, duration, SECOND } from "../kit/time.ts";
import type { Cluster, Finding, Hold, Tidings } from "./cluster.ts";
import type { Database } from "./database.ts";
import { Holds } from "./holds.ts";
import { PartyLine } from "./party-line.ts";
import type { PostgresEngine } from "./postgres.ts";

const BEAT_MS = 1.5 * SECOND;
/** With a beat to notice it and a moment to reconnect, a dead node's work moves within 15 s. */
const LEASE_MS = 9 * SECOND;
/** A node gives up this much before the others may take over. */
const MARGIN_MS = SECOND;
/** Below this a difference between clocks is the noise of measuring it. */
const SKEW_STEP_MS = 250;
const SKEW_WARNING_MS = 2 * SECOND;
const NOW = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

interface NodeRow {
  id: string;
  name: string;
  expires_at: number;
  now: number;
  orphans: boolean;
}

export class Membership implements Cluster {
  readonly node = newId();
  hasPeers = false;
  skewMs = 0;
  #roster: NodeRow[] = [];
  readonly #line: PartyLine;
  readonly #holds: Holds;
  readonly #emitter = new EventEmitter();
  /** When the last renewal was sent. A suspended machine stops one clock, and the other can be set back. */
  #renewed = { steady: Number.NEGATIVE_INFINITY, wall: 0 };
  /** After an outage every lease has run out, so the others get the time of one to renew theirs. */
  #reapFrom = 0;
  #reaping = false;
  #lapseTimer: NodeJS.Timeout | undefined;
  #hurry: Deferred<void> = deferred();
  #leaving = false;
  #beating: Promise<void> | undefined;

  private constructor(
    private readonly db: Database,
    private readonly engine: PostgresEngine,
    /** Its machine and home. */
    private readonly name: string,
    private readonly log: Log,
  ) {
    this.#line = new PartyLine(
      this.node,
      (...options) => engine.session(...options),
      ([topic, tiding], from) => this.#emitter.emit(`heard ${topic}`, tiding, from),
      log,
    );
    this.#holds = new Holds(this, db, this.#line);
    this.hear("roster", () => {
      this.hasPeers = true;
      this.#hurry.resolve();
    });
  }

  static async join(db: Database, engine: PostgresEngine, name: string, log: Log): Promise<Membership> {
    const membership = new Membership(db, engine, name, log);
    try {
      // The last daemon on this home is surely dead if its connection is gone too, so nobody need wait for its lease.
      await db.all("DELETE FROM nodes WHERE name = ? AND backend NOT IN (SELECT pid FROM pg_stat_activity)", name);
      await membership.#beat();
    } catch (error) {
      await membership.#line.close();
      db.rethrow(error);
    }
    membership.#beating = membership.#keepBeating();
    return membership;
  }

  get nodes(): NodeStatus[] {
    return this.#roster.map(({ id, name }) => ({ id, name, self: id === this.node, holds: this.#holds.of(id) }));
  }

  isAlive(): boolean {
    const { steady, wall } = this.#renewed;
    return Math.max(performance.now() - steady, Date.now() - wall) < LEASE_MS - MARGIN_MS;
  }

  exclusively(name: string, signal: AbortSignal, work: (hold: Hold) => Promise<void>): Promise<void> {
    return this.#holds.run(name, signal, work);
  }

  noteOn(name: string): Json {
    return this.#holds.noteOn(name);
  }

  tell<Topic extends keyof Tidings>(topic: Topic, tiding: Tidings[Topic], key?: string): void {
    if (this.hasPeers || topic === "roster") this.#line.send([topic, tiding], key);
  }

  hear<Topic extends keyof Tidings>(
    topic: Topic,
    listener: (tiding: Tidings[Topic], from: string) => void,
  ): () => void {
    this.#emitter.on(`heard ${topic}`, listener);
    return () => void this.#emitter.off(`heard ${topic}`, listener);
  }

  on(finding: Finding, listener: () => void): void {
    this.#emitter.on(finding, listener);
  }

  async leave(): Promise<void> {
    this.#leaving = true;
    this.#hurry.resolve();
    await this.#beating;
    clearTimeout(this.#lapseTimer);
    await this.#line.query("DELETE FROM nodes WHERE id = ?", this.node).catch(() => {});
    this.tell("roster", {});
    await this.#line.close();
  }

  async #keepBeating(): Promise<void> {
    for (;;) {
      await atMost(BEAT_MS, this.#hurry.promise);
      if (this.#leaving) return;
      this.#hurry = deferred();
      await this.#beat().catch((error) => {
        this.#reapFrom = Number.POSITIVE_INFINITY;
        // A server that has gone silent closes nothing, and the queries that wait for it would never end.
        if (!this.isAlive()) this.engine.dropConnections();
        if (!this.db.noteOutage(error)) this.log.error(`a heartbeat failed: ${errorMessage(error)}`);
      });
    }
  }

  async #beat(): Promise<void> {
    const sent = { steady: performance.now(), wall: Date.now() };
    const expiry = `${NOW} + ${LEASE_MS}`;
    const renewal = `UPDATE nodes SET expires_at = ${expiry}, backend = pg_backend_pid() WHERE id = ? RETURNING id`;
    const isMember = (await this.#line.query(renewal, this.node)).length > 0;
    if (!isMember || !this.isAlive()) this.#holds.loseAll();
    if (!isMember) {
      if (this.#beating) this.log.warn("the other nodes took this one for dead, and took over its work. Joining again");
      this.#emitter.emit("expelled");
      const entry = `INSERT INTO nodes (id, name, backend, expires_at) VALUES (?, ?, pg_backend_pid(), ${expiry})`;
      await this.#line.query(entry, this.node, this.name);
      this.tell("roster", {});
    }
    this.#renewed = sent;
    clearTimeout(this.#lapseTimer);
    this.#lapseTimer = setTimeout(() => this.#holds.loseAll(), sent.steady + LEASE_MS - MARGIN_MS - performance.now());
    this.#reapFrom = Math.min(this.#reapFrom, performance.now() + LEASE_MS / 2);
    await this.#readRoster();
    await this.#holds.refresh();
    this.#emitter.emit("beat");
  }

  async #readRoster(): Promise<void> {
    const asked = Date.now();
    this.#roster = await this.#line.query<NodeRow>(
      `SELECT id, name, expires_at, ${NOW} AS now,
         EXISTS (SELECT 1 FROM lanes WHERE done < tail AND owner > '' AND owner NOT IN (SELECT id FROM nodes)) AS orphans
       FROM nodes ORDER BY id`,
    );
    this.hasPeers = this.#roster.length > 1;
    const [first] = this.#roster;
    if (!first) return;
    this.#setClock(first.now, asked, Date.now());
    if (first.orphans) this.#emitter.emit("orphans");
    if (this.#roster.some(({ expires_at, now }) => expires_at < now)) void this.#reap();
  }

  /** The database read its clock at some time between these two of ours. */
  #setClock(now: number, asked: number, answered: number): void {
    const [least, most] = [now - answered, now - asked];
    if (this.skewMs > least - SKEW_STEP_MS && this.skewMs < most + SKEW_STEP_MS) return;
    this.skewMs = Math.round((least + most) / 2);
    if (Math.abs(this.skewMs) < SKEW_WARNING_MS) return;
    const by = duration(Math.abs(this.skewMs));
    this.log.warn(
      `this machine's clock is ${by} from PostgreSQL's, so reminders and expiries are off by that. Run NTP`,
    );
  }

  /** It uses the pool, since it may have to wait for the locks of a node that froze in a transaction. */
  async #reap(): Promise<void> {
    if (this.#reaping || performance.now() < this.#reapFrom) return;
    this.#reaping = true;
    try {
      const dead = await this.db.all<{ name: string }>(`DELETE FROM nodes WHERE expires_at < ${NOW} RETURNING name`);
      for (const { name } of dead) this.log.warn(`the node ${name} has stopped answering, so its work moves`);
      this.tell("roster", {});
      this.#hurry.resolve();
    } catch (error) {
      if (!(error instanceof StoreUnavailableError)) this.log.error(`a dead node stays listed: ${errorMessage(error)}`);
    } finally {
      this.#reaping = false;
    }
  }
}
