import type { Job } from "../contracts/feature.ts";
import type { Host } from "../contracts/host.ts";
import type { Tx } from "../contracts/store.ts";
import { errorMessage } from "../kit/errors.ts";
import { newId } from "../kit/id.ts";
import { backoff, MINUTE, SECOND, withDeadline } from "../kit/time.ts";
import { recordGivenUp } from "../store/dead-letters.ts";
import type { Work, Worker } from "../store/lane-runner.ts";
import { JOBS } from "../store/lanes.ts";
import type { Lease } from "../store/lease.ts";
import type { MessageBus } from "./message-bus.ts";

const MAX_FAILURES = 5;
const DEADLINE_MS = 10 * MINUTE;

interface JobRow {
  name: string;
  payload: string;
  failures: number;
}

export function queueJob(
  tx: Tx,
  bus: MessageBus,
  { name, lane, payload, dueAt }: Parameters<Host["queueJob"]>[1],
): Promise<void> {
  const sql = "INSERT INTO jobs (lane, seq, name, payload) VALUES (?, ?, ?, ?)";
  const insert = (seq: number): Promise<number> => tx.run(sql, lane, seq, name, JSON.stringify(payload ?? null));
  return bus.lanes.append(tx, { kind: JOBS, id: lane }, insert, dueAt);
}

/** Features' background work, on lanes of its own. */
export class JobQueue implements Worker {
  readonly slots = 4;

  constructor(
    private readonly bus: MessageBus,
    private readonly jobs: Job[],
  ) {}

  queue(tx: Tx, job: Parameters<Host["queueJob"]>[1]): Promise<void> {
    return queueJob(tx, this.bus, job);
  }

  async begin(tx: Tx, lease: Lease): Promise<Work> {
    const sql = "SELECT name, payload, failures FROM jobs WHERE lane = ? AND seq = ?";
    const row = await tx.get<JobRow>(sql, lease.lane.id, lease.seq);
    if (!row) throw new Error("the job is missing");
    return () => this.#run(row, lease);
  }

  giveUp(tx: Tx, lease: Lease): Promise<void> {
    return this.#remove(tx, lease, `A job in ${lease.lane.id} was given up, because paw kept stopping while it ran.`);
  }

  async #run({ name, payload, failures }: JobRow, lease: Lease): Promise<void> {
    let problem: string | undefined;
    try {
      const job = this.jobs.find((candidate) => candidate.name === name);
      if (!job) throw new Error("its feature is switched off");
      await withDeadline(DEADLINE_MS, lease.signal, (signal) => job.run(JSON.parse(payload), signal));
    } catch (error) {
      lease.signal.throwIfAborted();
      problem = `The job ${name} failed: ${errorMessage(error)}`;
    }
    await lease.commit(async (tx) => {
      if (problem && failures + 1 < MAX_FAILURES) {
        await tx.run("UPDATE jobs SET failures = failures + 1 WHERE lane = ? AND seq = ?", lease.lane.id, lease.seq);
        return lease.defer(tx, Date.now() + backoff(failures + 1, SECOND, MINUTE));
      }
      await this.#remove(tx, lease, problem);
      await lease.advance(tx);
    });
  }

  async #remove(tx: Tx, { lane, seq }: Lease, problem?: string): Promise<void> {
    const job = await tx.get<JobRow>("DELETE FROM jobs WHERE lane = ? AND seq = ? RETURNING *", lane.id, seq);
    if (!problem) return;
    if (job) await recordGivenUp(tx, { id: newId(), lane: lane.id, error: this.bus.redactor.redact(problem), job });
    tx.afterCommit(() => this.bus.emit({ type: "error", message: problem }));
  }
}
