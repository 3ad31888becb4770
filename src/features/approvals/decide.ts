import type { Host } from "../../contracts/host.ts";
import type { Tx } from "../../contracts/store.ts";
import { oneLine } from "../../kit/text.ts";
import { record } from "../audit/api.ts";
import { dropRule, findApproval, saveRule } from "./records.ts";
import type { Decision, Rule } from "./types.ts";

const MAX_NOTE_LENGTH = 1000;

export interface Outcome {
  done: boolean;
  /** For the owner. */
  text: string;
}

export interface Ruling {
  /** `CHANNEL:USER` of the owner. */
  by: string;
  code: string;
  /** Why not, for the model. */
  note?: string;
}

const asStored = (code: string): string => oneLine(code, 20).toUpperCase();

const covering = ({ code, caller, scope }: Omit<Rule, "created_at">): string =>
  `${code} always, for ${caller}: ${scope}`;

/** A request takes one decision: its wait accepts only the first answer, and none after it has expired. */
export async function decide(
  host: Host,
  tx: Tx,
  decision: Decision,
  { by, code, note = "" }: Ruling,
): Promise<Outcome> {
  const approval = await findApproval(tx, asStored(code));
  const unknown = {
    done: false,
    text: "No request is waiting under that code. It may be decided, stopped or expired.",
  };
  if (!approval) return unknown;
  const { conversation, turn, agent, tool, scope } = approval;
  if (decision === "always" && scope === null) {
    return { done: false, text: `That can only be approved once at a time: /approve ${approval.code}` };
  }
  const refusal = { text: `Denied by the owner. ${oneLine(note, MAX_NOTE_LENGTH)}`.trim(), failed: true };
  if (!(await host.resolveWait(tx, approval.wait, decision === "deny" ? refusal : "proceed", by))) return unknown;
  const entry = { kind: "approval", subject: tool, actor: by, agent, conversation, turn } as const;
  const action = decision === "deny" ? "denied" : "approved";
  await record(tx, { ...entry, action, detail: host.redact(`${approval.code} ${note}`.trim()) });
  tx.afterCommit(() => {
    host.emit({ type: "approval", conversation, turn, tool, state: action });
    host.changed();
  });
  if (decision !== "always" || scope === null)
    return { done: true, text: decision === "deny" ? "Denied." : "Approved." };
  await saveRule(tx, approval.code, { ...approval, scope });
  await record(tx, { ...entry, action: "ruled", detail: covering({ ...approval, scope }) });
  return { done: true, text: `Approved, and allowed from now on. /revoke ${approval.code} takes that back.` };
}

export async function revoke(host: Host, tx: Tx, { by, code }: Ruling): Promise<Outcome> {
  const rule = await dropRule(tx, asStored(code));
  if (!rule) return { done: false, text: "No rule has that code. /approvals lists them." };
  const { tool, agent } = rule;
  await record(tx, { kind: "approval", action: "revoked", subject: tool, actor: by, agent, detail: covering(rule) });
  host.changed(tx);
  return { done: true, text: "Revoked. That call needs an approval again." };
}
