import { StoreUnavailableError } from "../contracts/errors.ts";
import type { Log } from "../contracts/log.ts";
import type { Tx } from "../contracts/store.ts";
import { errorMessage } from "../kit/errors.ts";
import { atMost, backoff, SECOND, sleep } from "../kit/time.ts";
import type { Cluster } from "./cluster.ts";
import type { Database } from "./database.ts";
import { type Claim, Lease, LeaseLostError } from "./lease.ts";

/** The work on one item. It ends by committing `advance` or `defer`. */
export type Work = () => Promise<void>;

export interface Worker {
  /** How many lanes it works on at once. */
  slots: number;
  /** One node at a time runs its kind, so a lane that any other owns is free to take. */
  sole?: true;
  /** Runs in the claim's transaction, which is usually the one that queued the item. The work starts after it. */
  begin(tx: Tx, lease: Lease): Promise<Work>;
  /** Records as failed an item that has ended `MAX_ATTEMPTS` attempts without progress. */
  giveUp(tx: Tx, lease: Lease): Promise<void>;
}

/** Enough that a message outlives a daemon that keeps being killed for other reasons. */
export const MAX_ATTEMPTS = 30;
/** From here on, recovery spreads lanes out in time, so that one deadly message does not take the others with it. */
const SUSPECT_ATTEMPTS = 5;
const SUSPECT_SPREAD_MS = 3 * SECOND;
/** Covers what no wake-up announces: a lost one, or a write by another process. */
const POLL_MS = SECOND;

/** Claims the ready lanes of one kind, oldest first, and runs a worker on each. */
export class LaneRunner {
  readonly #running = new Map<Lease, Promise<void> | undefined>();
  /** Slots promised to a claim whose query is still under way. */
  #reserved = 0;
  /** There may be lanes that have an owner but no worker: at start, and after a claim whose commit is in doubt. */
  #orphans = true;
  #stopped = false;
  #timer: NodeJS.Timeout | undefined;
  #polling = Promise.resolve();
  #pollQueued = false;

  constructor(
    private readonly db: Database,
    private readonly cluster: Cluster,
    private readonly kind: string,
    private worker: Worker,
    private readonly log: Log,
  ) {
    this.wake();
  }

  /** Looks for ready lanes soon. */
  wake(): void {
    if (this.#pollQueued || this.#stopped) return;
    this.#pollQueued = true;
    this.#polling = this.#polling.then(() => this.#poll());
  }

  /** Claims ready lanes within `tx`, as far as slots allow. That spares each item a commit, and so a sync. */
  async claim(tx: Tx): Promise<number> {
    const free = this.#freeSlots();
    if (free <= 0) return 0;
    this.#reserved += free;
    const claims = await tx
      .all<Claim>(
        `UPDATE lanes SET owner = ?, epoch = epoch + 1, attempts = attempts + 1
         WHERE kind = ? AND id IN (
           SELECT id FROM lanes WHERE kind = ? AND owner = '' AND done < tail AND due_at <= ?
           ORDER BY due_at LIMIT ? ${this.db.engine.skipLocked})
         RETURNING id, done, epoch, attempts`,
        this.cluster.node,
        this.kind,
        this.kind,
        this.#now(),
        free,
      )
      .finally(() => {
        this.#reserved -= free;
      });
    const leases = claims.map((claim) => this.#lease(tx, claim));
    for (const lease of leases) {
      const work = await this.#begin(tx, lease);
      tx.afterCommit(() => this.#running.set(lease, this.#run(lease, work)));
    }
    return claims.length;
  }

  /** Aborts the worker whose hold on this lane is older than `epoch`. */
  revoke(id: string, epoch: number): void {
    for (const lease of this.#running.keys()) if (lease.lane.id === id && lease.epoch < epoch) lease.abort();
  }

  /** Looks for lanes whose node is dead. */
  recover(): void {
    this.#orphans = true;
    this.wake();
  }

  abortAll(): void {
    for (const lease of this.#running.keys()) lease.abort();
  }

  get isStopped(): boolean {
    return this.#stopped;
  }

  /** Gives all later claims to another worker. Resolves once the earlier one has ended what it had begun. */
  async handOver(worker: Worker): Promise<void> {
    const begun = [...this.#running.keys()];
    this.worker = worker;
    this.wake();
    // A lease whose claim is not yet committed has no promise to wait for.
    for (const lease of begun) while (this.#running.has(lease)) await (this.#running.get(lease) ?? sleep(10));
  }

  /** Resolves when no worker is running, or after `ms`. */
  async drain(ms: number): Promise<void> {
    for (const end = Date.now() + ms; Date.now() < end; ) {
      await this.#polling;
      if (this.#running.size === 0) return;
      await atMost(end - Date.now(), Promise.all([...this.#running.values(), new Promise(setImmediate)]));
    }
  }

  /** Claims no more, and gives running workers `graceMs` before it aborts them and hands their lanes back. */
  async stop(graceMs: number): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    await this.drain(graceMs);
    this.abortAll();
    await this.drain(2 * SECOND);
  }

  /** By the database's clock, as `due_at` is. */
  #now(): number {
    return Date.now() + this.cluster.skewMs;
  }

  #freeSlots(): number {
    let free = this.#stopped || !this.cluster.isAlive() ? 0 : this.worker.slots - this.#reserved;
    for (const lease of this.#running.keys()) if (!lease.released) free--;
    return free;
  }

  #lease(tx: Tx, claim: Claim): Lease {
    const lease: Lease = new Lease(this.db, this.cluster, this.kind, claim, (releasing) => this.offer(releasing));
    this.#running.set(lease, undefined);
    tx.afterRollback(() => {
      this.#running.delete(lease);
      this.#orphans = true;
    });
    return lease;
  }

  /** Called when `tx` has made a lane ready or freed a slot. What cannot be claimed now is looked for afterwards. */
  async offer(tx: Tx): Promise<number> {
    const claimed = await this.claim(tx);
    tx.afterCommit(() => this.wake());
    return claimed;
  }

  async #begin(tx: Tx, lease: Lease): Promise<Work> {
    if (lease.attempts > MAX_ATTEMPTS) {
      return () =>
        lease.commit(async (last) => {
          await this.worker.giveUp(last, lease);
          await lease.advance(last);
        });
    }
    try {
      return await this.worker.begin(tx, lease);
    } catch (error) {
      // The transaction is somebody else's, so one bad item must not fail it.
      if (this.db.engine.outage(error)) throw error;
      return () => Promise.reject(error);
    }
  }

  async #run(lease: Lease, work: Work): Promise<void> {
    try {
      // The transaction that claimed the item may also have skipped it, and says so after this effect.
      await Promise.resolve();
      if (!lease.signal.aborted) await work();
    } catch (error) {
      if (!(error instanceof LeaseLostError) && !lease.signal.aborted) {
        this.log.error(`${this.kind} ${lease.lane.id}: ${errorMessage(error)}`);
      }
    }
    if (!lease.released) await this.#handBack(lease);
    this.#running.delete(lease);
    if (!lease.released) this.wake();
  }

  /** An attempt that was cut short by a shutdown does not count against the item. */
  async #handBack(lease: Lease): Promise<void> {
    const { aborted } = lease.signal;
    const dueAt = Date.now() + (aborted ? 0 : backoff(lease.attempts, SECOND / 2, 10 * SECOND));
    try {
      await lease.commit((tx) => lease.defer(tx, dueAt, lease.attempts - (aborted ? 1 : 0)));
    } catch (error) {
      if (!(error instanceof LeaseLostError)) this.#orphans = true;
    }
  }

  async #poll(): Promise<void> {
    this.#pollQueued = false;
    clearTimeout(this.#timer);
    let delay = POLL_MS;
    try {
      if (this.#orphans && !this.#stopped) {
        this.#orphans = false;
        await this.#recover().catch((error) => {
          this.#orphans = true;
          throw error;
        });
      }
      const next = await this.db.get<{ due_at: number }>(
        "SELECT due_at FROM lanes WHERE kind = ? AND owner = '' AND done < tail ORDER BY due_at LIMIT 1",
        this.kind,
      );
      const wait = next && this.#freeSlots() > 0 ? next.due_at - this.#now() : POLL_MS;
      if (wait > 0) delay = Math.min(wait, POLL_MS);
      else delay = (await this.db.write((tx) => this.claim(tx))) > 0 ? 0 : 10;
    } catch (error) {
      if (!(error instanceof StoreUnavailableError)) this.log.error(`${this.kind}: ${errorMessage(error)}`);
    }
    if (!this.#stopped) this.#timer = setTimeout(() => this.wake(), delay);
  }

  /** Frees the lanes that have an owner but no worker: this node's own, and those of nodes that are gone. */
  async #recover(): Promise<void> {
    await this.db.write(async (tx) => {
      const held = await tx.all<Claim>(
        `SELECT id, done, epoch, attempts FROM lanes WHERE kind = ? AND owner > '' AND done < tail
         AND owner NOT IN (SELECT id FROM nodes WHERE id <> ? AND ? = 0)`,
        this.kind,
        this.cluster.node,
        this.worker.sole ? 1 : 0,
      );
      // A worker with an older epoch is on its way out, and will not free the lane.
      const working = new Set([...this.#running.keys()].map(({ lane, epoch }) => `${epoch} ${lane.id}`));
      for (const { id, epoch, attempts } of held) {
        if (working.has(`${epoch} ${id}`)) continue;
        const delay = attempts < SUSPECT_ATTEMPTS ? 0 : Math.round(Math.random() * SUSPECT_SPREAD_MS);
        await tx.run(
          "UPDATE lanes SET owner = '', epoch = epoch + 1, due_at = ? WHERE kind = ? AND id = ? AND epoch = ?",
          this.#now() + delay,
          this.kind,
          id,
          epoch,
        );
      }
    });
  }
}
