import type { Host } from "../../contracts/host.ts";
import type { Tx } from "../../contracts/store.ts";
import { type Actor, record } from "../audit/api.ts";
import type { Assessment } from "./scanner.ts";

/** Puts findings in the audit and in the activity feed, without the text. `source` is a sender, a tool or the like. */
export async function report(host: Host, tx: Tx, source: string, found: Assessment, by: Actor): Promise<void> {
  const reason = `${found.grade}: ${found.findings.join(", ")}`;
  await record(tx, { kind: "injection", action: "flagged", subject: source, detail: reason, ...by });
  const { conversation, turn } = by;
  if (conversation) tx.afterCommit(() => host.emit({ type: "flagged", conversation, turn, source, reason }));
}
