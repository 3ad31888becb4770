// How a refresh ends. This runs in a transaction, which cannot wait for an import, so it is always loaded.
import type { Report } from "../../contracts/errand.ts";
import type { Host } from "../../contracts/host.ts";
import { finalMessage } from "../../contracts/message.ts";
import type { Reader, Tx } from "../../contracts/store.ts";
import { oneLine } from "../../kit/text.ts";
import { ownerChats } from "../access/api.ts";
import { record } from "../audit/api.ts";

const MAX_FAILURES = 3;

export interface Row {
  skill: string;
  agent: string;
  every_ms: number;
  due_at: number | null;
  errand: string | null;
  filled: number;
  failures: number;
  problem: string | null;
}

export const rowOf = (reader: Reader, skill: string): Promise<Row | undefined> =>
  reader.get("SELECT * FROM skill_refreshes WHERE skill = ?", skill);

export async function conclude(host: Host, tx: Tx, report: Report): Promise<void> {
  const row = await rowOf(tx, report.errand.ref);
  if (row?.errand !== report.turn) return;
  const why =
    report.outcome === "answered" ? `The agent showed nothing. It said: ${report.reply ?? ""}` : report.reason;
  await settle(host, tx, row, row.filled ? null : oneLine(host.redact(why), 500));
}

export async function settle(
  host: Host,
  tx: Tx,
  { skill, failures: before }: Row,
  problem: string | null,
): Promise<void> {
  const failures = problem === null ? 0 : before + 1;
  await tx.run(
    "UPDATE skill_refreshes SET errand = NULL, failures = ?, problem = ? WHERE skill = ?",
    failures,
    problem,
    skill,
  );
  host.changed(tx);
  if (failures < MAX_FAILURES) return;
  await tx.run("UPDATE skill_refreshes SET due_at = NULL WHERE skill = ?", skill);
  await record(tx, { kind: "skill", action: "paused", subject: skill, actor: "paw", detail: problem ?? "" });
  const markdown = `The widget of \`${skill}\` failed to refresh ${MAX_FAILURES} times in a row, and is paused. The Skills page says why.`;
  for (const { to } of await ownerChats(tx, host.config)) {
    await host.send(tx, finalMessage(to, markdown));
  }
}
