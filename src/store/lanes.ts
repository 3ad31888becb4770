import type { Log } from "../contracts/log.ts";
import type { Reader, Tx } from "../contracts/store.ts";
import { alone, type Cluster } from "./cluster.ts";
import type { Database } from "./database.ts";
import { LaneRunner, type Worker } from "./lane-runner.ts";
import type { Lane } from "./lease.ts";

/** Lane kinds. Each channel's deliveries are a kind of their own, so a broken channel uses up nobody else's slots. */
export const TURNS = "turn";
export const JOBS = "job";
export const deliveries = (channel: string): string => `send:${channel}`;

/**
 * Ordered queues in the database. Readiness lives on the lane's row (`done < tail`) and `seq` comes from that row,
 * so an append that races the last item's finish cannot strand a message.
 */
export class Lanes {
  readonly #runners = new Map<string, LaneRunner>();

  constructor(
    private readonly db: Database,
    private readonly log: Log,
    readonly cluster: Cluster = alone,
  ) {
    const runners = this.#runners;
    cluster.hear("wake", (kind) => runners.get(kind)?.wake());
    cluster.hear("revoke", ({ lane, epoch }) => runners.get(lane.kind)?.revoke(lane.id, epoch));
    cluster.on("orphans", () => {
      for (const runner of runners.values()) runner.recover();
    });
    cluster.on("expelled", () => {
      for (const runner of runners.values()) runner.abortAll();
    });
  }

  run(kind: string, worker: Worker): LaneRunner {
    const runner = new LaneRunner(this.db, this.cluster, kind, worker, this.log);
    this.#runners.set(kind, runner);
    return runner;
  }

  runs(kind: string): boolean {
    return this.#runners.get(kind)?.isStopped === false;
  }

  /** Adds an item, which `insert` stores under the `seq` it is given. An idle lane starts on it at `dueAt`. */
  async append(tx: Tx, lane: Lane, insert: (seq: number) => Promise<unknown>, dueAt = Date.now()): Promise<void> {
    const row = await tx.get<{ tail: number; done: number }>(
      `INSERT INTO lanes (kind, id, tail, due_at) VALUES (?, ?, 1, ?)
       ON CONFLICT (kind, id) DO UPDATE SET tail = lanes.tail + 1,
         due_at = CASE WHEN lanes.done < lanes.tail OR lanes.due_at > excluded.due_at THEN lanes.due_at ELSE excluded.due_at END
       RETURNING tail, done`,
      lane.kind,
      lane.id,
      this.#stored(dueAt),
    );
    if (!row) throw new Error("the lane was not stored");
    await insert(row.tail);
    if (row.tail === row.done + 1) await this.#offer(tx, lane);
  }

  /** Moves the time at which the lane is next claimed, earlier or later. It holds for an empty lane too. */
  async reschedule(tx: Tx, lane: Lane, dueAt: number): Promise<void> {
    await tx.run(
      `INSERT INTO lanes (kind, id, tail, due_at) VALUES (?, ?, 0, ?)
       ON CONFLICT (kind, id) DO UPDATE SET due_at = excluded.due_at`,
      lane.kind,
      lane.id,
      this.#stored(dueAt),
    );
    await this.#offer(tx, lane);
  }

  /**
   * Finishes item `seq` from outside, if it is the lane's first. Its worker is aborted and can write no more.
   * `record` runs before the next item is claimed.
   */
  async skip(tx: Tx, lane: Lane, seq: number, record: () => Promise<void>): Promise<boolean> {
    const row = await tx.get<{ epoch: number }>(
      `UPDATE lanes SET done = done + 1, owner = '', epoch = epoch + 1, attempts = 0, due_at = ?
       WHERE kind = ? AND id = ? AND done = ? AND done < tail RETURNING epoch`,
      this.#stored(Date.now()),
      lane.kind,
      lane.id,
      seq - 1,
    );
    if (!row) return false;
    await record();
    this.#revoke(tx, lane, row.epoch);
    await this.#offer(tx, lane);
    return true;
  }

  /** Finishes all of a lane's items from outside. Its worker is aborted and can write no more. */
  async clear(tx: Tx, lane: Lane): Promise<void> {
    const row = await tx.get<{ epoch: number }>(
      `UPDATE lanes SET done = tail, owner = '', epoch = epoch + 1, attempts = 0, due_at = ?
       WHERE kind = ? AND id = ? AND done < tail RETURNING epoch`,
      this.#stored(Date.now()),
      lane.kind,
      lane.id,
    );
    if (row) this.#revoke(tx, lane, row.epoch);
  }

  isAhead({ due_at }: LaneState): boolean {
    return due_at > this.#stored(Date.now());
  }

  /** `due_at` is kept by the database's clock, so that nodes whose clocks differ agree on it. */
  #stored(time: number): number {
    return Math.ceil(time) + this.cluster.skewMs;
  }

  async #offer(tx: Tx, { kind }: Lane): Promise<void> {
    if (await this.#runners.get(kind)?.offer(tx)) return;
    tx.afterCommit(() => this.cluster.tell("wake", kind, `wake ${kind}`));
  }

  #revoke(tx: Tx, lane: Lane, epoch: number): void {
    tx.afterCommit(() => {
      this.#runners.get(lane.kind)?.revoke(lane.id, epoch);
      this.cluster.tell("revoke", { lane, epoch });
    });
  }
}

/** Waits for a write that the lane's worker has begun, and keeps its next one waiting until `tx` ends. */
export async function holdLane(tx: Tx, { kind, id }: Lane): Promise<void> {
  await tx.run("UPDATE lanes SET done = done WHERE kind = ? AND id = ?", kind, id);
}

export interface LaneState {
  backlog: number;
  due_at: number;
}

export async function laneState(reader: Reader, { kind, id }: Lane): Promise<LaneState> {
  const sql = "SELECT tail - done AS backlog, due_at FROM lanes WHERE kind = ? AND id = ?";
  return (await reader.get<LaneState>(sql, kind, id)) ?? { backlog: 0, due_at: 0 };
}

/** Unfinished turns and deliveries, over all lanes. */
export async function backlogs(reader: Reader): Promise<{ inbound: number; outbound: number }> {
  const rows = await reader.all<{ kind: string; items: number }>(
    "SELECT kind, SUM(tail - done) AS items FROM lanes WHERE done < tail GROUP BY kind",
  );
  const total = (prefix: string): number =>
    rows.reduce((sum, { kind, items }) => sum + (kind.startsWith(prefix) ? items : 0), 0);
  return { inbound: total(TURNS), outbound: total(deliveries("")) };
}
