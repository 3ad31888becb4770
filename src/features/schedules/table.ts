import type { Mandate } from "../../contracts/errand.ts";
import type { Erasure } from "../../contracts/feature.ts";
import { conversationId } from "../../contracts/message.ts";
import { type Param, REDELIVERY_MS, type Reader, type Tx } from "../../contracts/store.ts";
import { idAt, newId } from "../../kit/id.ts";
import type { Action, RunOutcome, RunView, State, Timing, Trigger } from "./types.ts";

export const migrations = [
  `-- due_at is its next time, and NULL unless it is active. asked_at is set while a run by hand waits for a daemon.
   -- parent is the schedule whose run made it, and token the fingerprint of its webhook's.
   -- failures counts the runs that failed in a row, and undelivered the results that were given up in a row.
   CREATE TABLE schedules (
     id TEXT PRIMARY KEY,
     caller TEXT NOT NULL,
     chat TEXT NOT NULL,
     mandate TEXT NOT NULL,
     agent TEXT NOT NULL,
     action TEXT NOT NULL,
     timing TEXT NOT NULL,
     timezone TEXT NOT NULL,
     skip_missed INTEGER NOT NULL,
     parent TEXT,
     state TEXT NOT NULL,
     reason TEXT,
     due_at BIGINT,
     asked_at BIGINT,
     failures INTEGER NOT NULL DEFAULT 0,
     undelivered INTEGER NOT NULL DEFAULT 0,
     token TEXT,
     created_at BIGINT NOT NULL
   );
   CREATE INDEX schedules_due ON schedules (due_at) WHERE due_at IS NOT NULL;
   CREATE INDEX schedules_asked ON schedules (asked_at) WHERE asked_at IS NOT NULL;
   CREATE INDEX schedules_by_caller ON schedules (caller, state);

   -- key and body are a webhook's. told is '' until a turn in the chat has been given the result, then that turn.
   -- sending is the run's own turn, until it is known what became of its result.
   CREATE TABLE schedule_runs (
     id TEXT PRIMARY KEY,
     schedule TEXT NOT NULL,
     caller TEXT NOT NULL,
     chat TEXT NOT NULL,
     cause TEXT NOT NULL,
     outcome TEXT NOT NULL,
     detail TEXT NOT NULL,
     key TEXT,
     body TEXT,
     untrusted INTEGER NOT NULL DEFAULT 0,
     told TEXT,
     sending TEXT,
     started_at BIGINT NOT NULL,
     finished_at BIGINT,
     UNIQUE (schedule, key)
   );
   CREATE INDEX schedule_runs_by_schedule ON schedule_runs (schedule, id);
   CREATE UNIQUE INDEX schedule_runs_running ON schedule_runs (schedule) WHERE outcome = 'running';
   CREATE INDEX schedule_runs_sending ON schedule_runs (schedule, id) WHERE sending IS NOT NULL;
   CREATE INDEX schedule_runs_told ON schedule_runs (chat, told) WHERE told IS NOT NULL;`,
];

export interface Schedule {
  id: string;
  mandate: Mandate;
  agent: string;
  action: Action;
  timing: Timing;
  timezone: string;
  skip_missed: 0 | 1;
  parent: string | null;
  state: State;
  reason: string | null;
  due_at: number | null;
  asked_at: number | null;
  failures: number;
  undelivered: number;
  token: string | null;
  created_at: number;
}

type Encoded = "mandate" | "action" | "timing";
type Row = Omit<Schedule, Encoded> & Record<Encoded, string>;

const decode = (row: Row): Schedule => ({
  ...row,
  mandate: JSON.parse(row.mandate),
  action: JSON.parse(row.action),
  timing: JSON.parse(row.timing),
});

/** `rest` follows WHERE. */
export const select = async (reader: Reader, rest: string, ...params: Param[]): Promise<Schedule[]> =>
  (await reader.all<Row>(`SELECT * FROM schedules WHERE ${rest}`, ...params)).map(decode);

export const count = async (reader: Reader, rest: string, ...params: Param[]): Promise<number> =>
  (await reader.get<{ n: number }>(`SELECT COUNT(*) AS n FROM ${rest}`, ...params))?.n ?? 0;

/** Reads a schedule and holds its row to the end of the transaction, so that two daemons never both act on it. */
export async function lock(tx: Tx, id: string): Promise<Schedule | undefined> {
  const row = await tx.get<Row>("UPDATE schedules SET failures = failures WHERE id = ? RETURNING *", id);
  return row && decode(row);
}

export async function insert(tx: Tx, { mandate, action, timing, ...plain }: Schedule): Promise<void> {
  await insertRow(tx, "schedules", {
    ...plain,
    caller: mandate.caller.id,
    chat: conversationId(mandate.from),
    mandate: JSON.stringify(mandate),
    action: JSON.stringify(action),
    timing: JSON.stringify(timing),
  });
}

/** Stores the fields that can change. The row must have been read with `lock`. */
export async function save(tx: Tx, schedule: Schedule): Promise<void> {
  const { id, state, reason, due_at, asked_at, failures, undelivered, token } = schedule;
  await tx.run(
    `UPDATE schedules SET state = ?, reason = ?, due_at = ?, asked_at = ?, failures = ?, undelivered = ?, token = ?
     WHERE id = ?`,
    ...[state, reason, due_at, asked_at, failures, undelivered, token, id],
  );
}

export const paused = (schedule: Schedule, reason: string | null): Schedule => ({
  ...schedule,
  state: "paused",
  reason,
  due_at: null,
  asked_at: null,
});

export interface NewRun {
  cause: Trigger;
  outcome: RunOutcome;
  detail?: string;
  key?: string;
  body?: string;
}

/** Resolves to the run's id. */
export async function insertRun(tx: Tx, { id: schedule, mandate }: Schedule, run: NewRun): Promise<string> {
  const { cause, outcome, detail = "", key = null, body = null } = run;
  const [id, started_at] = [newId(), Date.now()];
  const whose = { schedule, caller: mandate.caller.id, chat: conversationId(mandate.from) };
  const finished_at = outcome === "running" ? null : started_at;
  await insertRow(tx, "schedule_runs", { id, ...whose, cause, outcome, detail, key, body, started_at, finished_at });
  return id;
}

function insertRow(tx: Tx, table: string, row: Record<string, Param>): Promise<number> {
  const names = Object.keys(row);
  const sql = `INSERT INTO ${table} (${names.join(", ")}) VALUES (${names.map(() => "?").join(", ")})`;
  return tx.run(sql, ...Object.values(row));
}

/** Newest first, of one schedule or of all. */
export function newestRuns(reader: Reader, schedule: string | undefined, limit: number): Promise<RunView[]> {
  const from = "SELECT id, schedule, cause, outcome, detail, started_at, finished_at FROM schedule_runs";
  return schedule === undefined
    ? reader.all(`${from} ORDER BY id DESC LIMIT ?`, limit)
    : reader.all(`${from} WHERE schedule = ? ORDER BY id DESC LIMIT ?`, schedule, limit);
}

/** A run with a key loses only its text while a repeat may come. A schedule that is done goes with its last run. */
export async function prune(tx: Tx, before: number): Promise<void> {
  await tx.run(
    "DELETE FROM schedule_runs WHERE id < ? AND outcome <> 'running' AND (key IS NULL OR id < ?)",
    idAt(before),
    idAt(Date.now() - REDELIVERY_MS),
  );
  await tx.run("UPDATE schedule_runs SET detail = '', told = NULL WHERE id < ? AND detail <> ''", idAt(before));
  await tx.run(
    `DELETE FROM schedules WHERE state = 'done' AND asked_at IS NULL
     AND NOT EXISTS (SELECT 1 FROM schedule_runs WHERE schedule = schedules.id)`,
  );
}

export async function erasePerson(tx: Tx, { user }: Erasure): Promise<void> {
  for (const table of ["schedules", "schedule_runs"]) await tx.run(`DELETE FROM ${table} WHERE caller = ?`, user);
}
