import type { Log } from "../contracts/log.ts";
import type { Reader, Tx } from "../contracts/store.ts";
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
  ) {}

  run(kind: string, worker: Worker): LaneRunner {
    const runner = new LaneRunner(this.db, kind, worker, this.log);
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
      Math.ceil(dueAt),
    );
    if (!row) throw new Error("the lane was not stored");
    await insert(row.tail);
    if (row.tail === row.done + 1) await this.#runners.get(lane.kind)?.offer(tx);
  }

  /** Moves the time at which the lane is next claimed, earlier or later. It holds for an empty lane too. */
  async reschedule(tx: Tx, lane: Lane, dueAt: number): Promise<void> {
    await tx.run(
      `INSERT INTO lanes (kind, id, tail, due_at) VALUES (?, ?, 0, ?)
       ON CONFLICT (kind, id) DO UPDATE SET due_at = excluded.due_at`,
      lane.kind,
      lane.id,
      Math.ceil(dueAt),
    );
    await this.#runners.get(lane.kind)?.offer(tx);
  }

  /**
   * Finishes item `seq` from outside, if it is the lane's first. Its worker is aborted and can write no more.
   * `record` runs before the next item is claimed.
   */
  async skip(tx: Tx, lane: Lane, seq: number, record: () => Promise<void>): Promise<boolean> {
    const row = await tx.get<{ epoch: number }>(
      `UPDATE lanes SET done = done + 1, owner = '', epoch = epoch + 1, attempts = 0, due_at = ?
       WHERE kind = ? AND id = ? AND done = ? AND done < tail RETURNING epoch`,
      Date.now(),
      lane.kind,
      lane.id,
      seq - 1,
    );
    if (!row) return false;
    await record();
    const runner = this.#runners.get(lane.kind);
    tx.afterCommit(() => runner?.revoke(lane.id, row.epoch));
    await runner?.offer(tx);
    return true;
  }

  /** Finishes all of a lane's items from outside. Its worker is aborted and can write no more. */
  async clear(tx: Tx, lane: Lane): Promise<void> {
    const row = await tx.get<{ epoch: number }>(
      `UPDATE lanes SET done = tail, owner = '', epoch = epoch + 1, attempts = 0, due_at = ?
       WHERE kind = ? AND id = ? AND done < tail RETURNING epoch`,
      Date.now(),
      lane.kind,
      lane.id,
    );
    if (row) tx.afterCommit(() => this.#runners.get(lane.kind)?.revoke(lane.id, row.epoch));
  }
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
