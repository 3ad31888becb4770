// The tables of runs and of their steps.
import { conversationOf, type Mandate } from "../../contracts/errand.ts";
import type { Erasure } from "../../contracts/feature.ts";
import type { Reader, Tx } from "../../contracts/store.ts";
import type { Program } from "./executor.ts";
import type { Stored } from "./ledger.ts";
import { FEATURE, type RunSummary } from "./types.ts";

export const migrations = [
  `CREATE TABLE flow_runs (
     id TEXT PRIMARY KEY, flow TEXT NOT NULL, state TEXT NOT NULL, caller TEXT NOT NULL, commission TEXT NOT NULL,
     result TEXT, model_calls INTEGER NOT NULL DEFAULT 0, started_at BIGINT NOT NULL, finished_at BIGINT);
   CREATE INDEX flow_runs_by_flow ON flow_runs (flow, id);
   CREATE INDEX flow_runs_by_end ON flow_runs (finished_at);
   CREATE TABLE flow_steps (
     run TEXT NOT NULL, key TEXT NOT NULL, state TEXT NOT NULL, attempt INTEGER NOT NULL DEFAULT 0,
     task TEXT, effects TEXT, result TEXT, PRIMARY KEY (run, key))`,
];

/** All that is fixed when a run begins, so that editing a flow changes no run of it. */
export interface Commission extends Program {
  mandate: Mandate;
  /** For the nodes that name none. */
  agent: string;
  /** The wait of the turn that started it. */
  wait?: string;
}

export type RunRow = RunSummary & { commission: string; result: string | null };

export interface StepRow {
  /** "resting": between two attempts. "late": its time is up, and its errand is being stopped. */
  state: "running" | "resting" | "late" | "over";
  task: string;
  /**
   * Null until a tool starts. "open": it may have changed something, and has not plainly failed. "delegated": work
   * that it handed on may have, however the step itself ends.
   */
  effects: "open" | "closed" | "delegated" | null;
}

/** One attempt at one step. It has a conversation of its own, so no attempt sees another's history. */
export type Attempt = { run: string; attempt: number; key: string };

export const refOf = ({ run, attempt, key }: Attempt): string => `${run}:${attempt}:${key}`;

export function attemptOf(ref: string): Attempt {
  const [run = "", attempt, ...key] = ref.split(":");
  return { run, attempt: Number(attempt), key: key.join(":") };
}

const PREFIX = conversationOf({ feature: FEATURE, ref: "" });

/** The steps that this work was handed on from, the outermost first. */
export const attemptsAbove = ({ conversations }: Mandate): Attempt[] =>
  conversations.filter((id) => id.startsWith(PREFIX)).map((id) => attemptOf(id.slice(PREFIX.length)));

/** Holds a run that is still going until the transaction ends, so that its steps conclude one at a time. */
export async function lockRun(tx: Tx, id: string): Promise<Commission | undefined> {
  const sql = "UPDATE flow_runs SET state = state WHERE id = ? AND state = 'running' RETURNING commission";
  const row = await tx.get<Pick<RunRow, "commission">>(sql, id);
  return row && JSON.parse(row.commission);
}

/** `change` is SQL. Resolves to the step as it then is, if it is at this attempt and `when` holds. */
export function changeStep(
  tx: Tx,
  { run, key, attempt }: Attempt,
  change: string,
  when = "TRUE",
): Promise<StepRow | undefined> {
  const sql = `UPDATE flow_steps SET ${change} WHERE run = ? AND key = ? AND attempt = ? AND state <> 'over' AND ${when}`;
  return tx.get(`${sql} RETURNING state, task, effects`, run, key, attempt);
}

export async function storedOf(reader: Reader, run: string): Promise<Stored> {
  const rows = await reader.all<{ key: string; result: string | null }>(
    "SELECT key, result FROM flow_steps WHERE run = ?",
    run,
  );
  return new Map(rows.map(({ key, result }) => [key, result === null ? "running" : JSON.parse(result)]));
}

async function remove(tx: Tx, where: string, value: string | number): Promise<void> {
  await tx.run(`DELETE FROM flow_steps WHERE run IN (SELECT id FROM flow_runs WHERE ${where})`, value);
  await tx.run(`DELETE FROM flow_runs WHERE ${where}`, value);
}

export const prune = (tx: Tx, before: number): Promise<void> => remove(tx, "finished_at < ?", before);

export const erasePerson = (tx: Tx, { user }: Erasure): Promise<void> => remove(tx, "caller = ?", user);
