import type { Erasure, MeteredCall } from "../../contracts/feature.ts";
import type { Role } from "../../contracts/message.ts";
import type { Reader, Tx } from "../../contracts/store.ts";
import type { Turn } from "../../contracts/turn.ts";
import type { Day } from "./calendar.ts";
import type { Total } from "./types.ts";

export const migrations = [
  `-- One row a model call. cached and cache_write are parts of input, and usd is NULL where no price was known.
   CREATE TABLE usage_calls (
     ended_at BIGINT NOT NULL,
     turn TEXT NOT NULL,
     agent TEXT NOT NULL,
     caller TEXT NOT NULL,
     role TEXT NOT NULL,
     model TEXT NOT NULL,
     input BIGINT NOT NULL,
     cached BIGINT NOT NULL,
     cache_write BIGINT NOT NULL,
     output BIGINT NOT NULL,
     usd DOUBLE PRECISION,
     estimated INTEGER NOT NULL
   );
   CREATE INDEX usage_calls_by_time ON usage_calls (ended_at);
   -- What the owners have been told, by the start of the day that it was about.
   CREATE TABLE usage_notices (day_start BIGINT NOT NULL, subject TEXT NOT NULL, PRIMARY KEY (day_start, subject));
   -- In a cluster: what each running call holds of each cap.
   CREATE TABLE usage_claims (
     id TEXT NOT NULL,
     cap TEXT NOT NULL,
     amount DOUBLE PRECISION NOT NULL,
     expires_at BIGINT NOT NULL,
     PRIMARY KEY (id, cap)
   );`,
];

/** Whom a call is charged to. */
export interface Payer {
  agent: string;
  caller: string;
  role: Role;
}

export type Spending = Payer & Total & { model: string };

export const payerOf = ({ agent, caller }: Turn): Payer => ({ agent, caller: caller.id, role: caller.role });

/** An outside agent chooses its own model, so it goes by its backend's name. */
export const modelName = ({ model, backend }: Pick<MeteredCall, "model" | "backend">): string => model?.id ?? backend;

export async function saveCall(tx: Tx, call: MeteredCall, turn: Turn, usd: number | undefined): Promise<void> {
  const { input, cached, cacheWrite = 0, output } = call.usage;
  await tx.run(
    `INSERT INTO usage_calls
       (ended_at, turn, agent, caller, role, model, input, cached, cache_write, output, usd, estimated)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    Date.now(),
    turn.id,
    turn.agent,
    turn.caller.id,
    turn.caller.role,
    modelName(call),
    ...[input, cached, cacheWrite, output].map(wholeCount),
    usd ?? null,
    Number(call.estimated),
  );
}

/** The row shares the reply's commit, which a provider's nonsense must not be able to fail. */
export const wholeCount = (tokens: number): number => Math.min(Math.max(Math.round(tokens) || 0, 0), 2 ** 40);

export function spendingOn(reader: Reader, { start, end }: Day): Promise<Spending[]> {
  return reader.all(
    `SELECT agent, caller, role, model, COUNT(*) AS calls, COUNT(*) - COUNT(usd) AS unpriced,
       SUM(input + output) AS tokens, COALESCE(SUM(usd), 0) AS usd
     FROM usage_calls WHERE ended_at >= ? AND ended_at < ? GROUP BY agent, caller, role, model`,
    start,
    end,
  );
}

/** False when that day has this notice already. */
export async function saveNotice(tx: Tx, { start }: Day, subject: string): Promise<boolean> {
  const sql = "INSERT INTO usage_notices (day_start, subject) VALUES (?, ?) ON CONFLICT DO NOTHING";
  return (await tx.run(sql, start, subject)) > 0;
}

export async function noticesOn(reader: Reader, { start }: Day): Promise<string[]> {
  const rows = await reader.all<{ subject: string }>("SELECT subject FROM usage_notices WHERE day_start = ?", start);
  return rows.map(({ subject }) => subject);
}

export async function prune(tx: Tx, before: number): Promise<void> {
  await tx.run("DELETE FROM usage_calls WHERE ended_at < ?", before);
  await tx.run("DELETE FROM usage_notices WHERE day_start < ?", before);
}

/** The money was spent, so the calls stay in the totals, under nobody's name. */
export async function erasePerson(tx: Tx, { user }: Erasure): Promise<void> {
  await tx.run("UPDATE usage_calls SET caller = 'erased', turn = '' WHERE caller = ?", user);
  await tx.run("DELETE FROM usage_notices WHERE replace(subject, ?, '') <> subject", ` ${user} `);
}
