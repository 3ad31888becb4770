// The end of a run: its record, its result, and what becomes of a schedule that keeps failing.
import type { Report } from "../../contracts/errand.ts";
import { type Address, conversationId, finalMessage } from "../../contracts/message.ts";
import type { Tx } from "../../contracts/store.ts";
import { clip, escapeMarkdown, oneLine, shorten, storable } from "../../kit/text.ts";
import { HOUR } from "../../kit/time.ts";
import { ownerChats } from "../access/api.ts";
import { readRef } from "./lineage.ts";
import type { SchedulesHost } from "./settings.ts";
import { lock, paused, type Schedule, save } from "./table.ts";
import { summaryOf } from "./types.ts";

export const MAX_FAILURES = 3;
const MAX_KEPT_RESULT = 4000;
export const MAX_REASON = 400;

export async function conclude(host: SchedulesHost, report: Report, tx: Tx): Promise<void> {
  const { errand, turn, reply = "" } = report;
  const ref = readRef(errand.ref);
  const schedule = await lock(tx, ref.schedule);
  const answered = report.outcome === "answered";
  const speaks = answered && reply.trim() !== "";
  const known = await tx.run(
    `UPDATE schedule_runs SET outcome = ?, detail = ?, told = ?, sending = ?, finished_at = ?, body = NULL,
       untrusted = CASE WHEN untrusted = 1 THEN 1 ELSE ? END WHERE id = ?`,
    report.outcome === "ignored" ? "stopped" : report.outcome,
    storable(answered ? shorten(reply, MAX_KEPT_RESULT) : clip(report.reason, MAX_REASON)),
    speaks ? "" : null,
    speaks ? turn : null,
    Date.now(),
    report.tainted ? 1 : 0,
    ref.run,
  );
  host.changed(tx);
  // A run that removed its own schedule still has its say. One whose maker was erased has not.
  if (speaks && known) await host.send(tx, finalMessage(errand.mandate.from, reply, { turn }));
  if (schedule && answered && schedule.failures > 0) await save(tx, { ...schedule, failures: 0 });
  if (schedule && report.outcome === "failed") await fail(host, tx, schedule, reply);
}

/** `notice` is the core's, and so is fit for whoever reads the schedule's chat. */
async function fail(host: SchedulesHost, tx: Tx, before: Schedule, notice: string): Promise<void> {
  const schedule = { ...before, failures: before.failures + 1 };
  const { state, failures, due_at, mandate } = schedule;
  if (state === "active" && failures >= MAX_FAILURES) {
    return pauseAndTell(host, tx, schedule, `It failed ${failures} times in a row.`, notice);
  }
  await save(tx, schedule);
  // One that tries again soon either recovers or is paused soon. Any other would be missed in silence.
  const soon = due_at !== null && due_at - Date.now() <= HOUR;
  if (state === "active" && (soon || failures > 1)) return;
  await host.send(tx, finalMessage(mandate.from, `${titleOf(schedule)} failed.\n\n${notice}`.trim()));
}

/** Tells its chat, and an owner too when it is a member's. */
export async function pauseAndTell(
  host: SchedulesHost,
  tx: Tx,
  schedule: Schedule,
  reason: string,
  notice = "",
): Promise<void> {
  const { mandate } = schedule;
  await save(tx, paused(schedule, reason));
  host.changed(tx);
  const why = [escapeMarkdown(reason), notice].filter(Boolean).join(" ");
  await host.send(
    tx,
    finalMessage(mandate.from, `${titleOf(schedule)} is paused. ${why}\n\nAsk me to resume it once that is fixed.`),
  );
  const [owner] = mandate.caller.role === "owner" ? [] : await ownerChats(tx, host.config);
  if (owner) await tellOwner(host, tx, owner.to, schedule, why);
}

/** `why` is Markdown. */
export function tellOwner(
  host: SchedulesHost,
  tx: Tx,
  to: Address,
  { id, mandate }: Schedule,
  why: string,
): Promise<void> {
  const whose = escapeMarkdown(`${mandate.caller.id} in ${conversationId(mandate.from)}`);
  const text = `Schedule ${id} of ${whose} is paused. ${why}\n\n\`paw schedule runs ${id}\` has the details.`;
  return host.send(tx, finalMessage(to, text));
}

/** Outside a private chat the prompt is left out, since those who read there may never have seen it. */
const titleOf = ({ id, action, mandate }: Schedule): string =>
  mandate.direct ? `Schedule ${id} (${escapeMarkdown(oneLine(summaryOf(action), 200))})` : `Schedule ${id}`;
