import type { Erasure } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import type { Reader, Tx } from "../../contracts/store.ts";
import { fingerprint } from "../../kit/secret.ts";
import type { Approval, ApprovalList, Rule } from "./types.ts";

export const migrations = [
  `CREATE TABLE approvals (
     code TEXT PRIMARY KEY,
     wait TEXT NOT NULL,
     caller TEXT NOT NULL,
     approval TEXT NOT NULL,
     expires_at BIGINT NOT NULL
   );
   CREATE TABLE approval_rules (
     id TEXT PRIMARY KEY,
     code TEXT NOT NULL,
     agent TEXT NOT NULL,
     caller TEXT NOT NULL,
     tool TEXT NOT NULL,
     scope TEXT NOT NULL,
     created_at BIGINT NOT NULL
   );`,
];

type Covered = Omit<Rule, "code" | "created_at">;

/** A scope can be longer than an index allows. */
const ruleId = ({ agent, caller, tool, scope }: Covered): string =>
  fingerprint(JSON.stringify([agent, caller, tool, scope]));

export async function saveApproval(tx: Tx, wait: string, approval: Approval): Promise<void> {
  await prune(tx);
  const sql = "INSERT INTO approvals (code, wait, caller, approval, expires_at) VALUES (?, ?, ?, ?, ?)";
  await tx.run(sql, approval.code, wait, approval.caller, JSON.stringify(approval), approval.expires_at);
}

export async function findApproval(reader: Reader, code: string): Promise<(Approval & { wait: string }) | undefined> {
  const row = await reader.get<{ wait: string; approval: string }>(
    "SELECT wait, approval FROM approvals WHERE code = ?",
    code,
  );
  return row && { ...JSON.parse(row.approval), wait: row.wait };
}

export async function listApprovals({ isWaiting }: Host, reader: Reader): Promise<ApprovalList> {
  const rows = await reader.all<{ wait: string; approval: string }>(
    "SELECT wait, approval FROM approvals WHERE expires_at > ? ORDER BY expires_at",
    Date.now(),
  );
  const pending: Approval[] = [];
  for (const { wait, approval } of rows) if (await isWaiting(reader, wait)) pending.push(JSON.parse(approval));
  const sql = "SELECT code, agent, caller, tool, scope, created_at FROM approval_rules ORDER BY created_at DESC";
  return { pending, rules: await reader.all<Rule>(sql) };
}

export async function saveRule(tx: Tx, code: string, covered: Covered): Promise<void> {
  const { agent, caller, tool, scope } = covered;
  await tx.run(
    `INSERT INTO approval_rules (id, code, agent, caller, tool, scope, created_at) VALUES (?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT (id) DO UPDATE SET code = excluded.code`,
    ...[ruleId(covered), code, agent, caller, tool, scope, Date.now()],
  );
}

export const hasRule = async (reader: Reader, covered: Covered): Promise<boolean> =>
  (await reader.get("SELECT code FROM approval_rules WHERE id = ?", ruleId(covered))) !== undefined;

export const dropRule = (tx: Tx, code: string): Promise<Rule | undefined> =>
  tx.get<Rule>(
    "DELETE FROM approval_rules WHERE code = ? RETURNING code, agent, caller, tool, scope, created_at",
    code,
  );

export async function prune(tx: Tx): Promise<void> {
  await tx.run("DELETE FROM approvals WHERE expires_at < ?", Date.now());
}

export async function erasePerson(tx: Tx, { user }: Erasure): Promise<void> {
  await tx.run("DELETE FROM approval_rules WHERE caller = ?", user);
  await tx.run("DELETE FROM approvals WHERE caller = ?", user);
}
