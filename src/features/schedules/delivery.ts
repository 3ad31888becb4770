// A result that reaches nobody is a failure too. That is known only later, so it is looked up before the next run.
import { conversationId } from "../../contracts/message.ts";
import type { Tx } from "../../contracts/store.ts";
import { escapeMarkdown, oneLine, storable } from "../../kit/text.ts";
import { ownerChats } from "../access/api.ts";
import { MAX_FAILURES, MAX_REASON, tellOwner } from "./conclude.ts";
import type { SchedulesHost } from "./settings.ts";
import { paused, type Schedule, save } from "./table.ts";

/** A chat that is down holds a day of results, so there can be many. The rest wait for the run after. */
const BATCH = 100;

/** Resolves to why it was paused, if it was. `schedule` must be locked. */
export async function pauseIfUnheard(host: SchedulesHost, tx: Tx, schedule: Schedule): Promise<string | undefined> {
  const { caller, direct, from } = schedule.mandate;
  const reason = Object.hasOwn(host.config.channels, from.channel)
    ? await countUndelivered(host, tx, schedule)
    : `Its channel ${from.channel} is not in the config.`;
  if (reason === undefined) return undefined;
  await save(tx, paused(schedule, reason));
  // Results that still wait must not pause it again once it is resumed.
  await tx.run("UPDATE schedule_runs SET sending = NULL WHERE schedule = ? AND sending IS NOT NULL", schedule.id);
  const owners = await ownerChats(tx, host.config);
  const elsewhere = owners.find(({ user }) => user !== conversationId(from) && !(direct && user === caller.id));
  const owner = elsewhere ?? owners[0];
  if (owner) await tellOwner(host, tx, owner.to, schedule, escapeMarkdown(reason));
  return reason;
}

/** Marks the runs whose results were given up as failed. Resolves to a reason to pause, after too many in a row. */
async function countUndelivered(host: SchedulesHost, tx: Tx, schedule: Schedule): Promise<string | undefined> {
  const runs = await tx.all<{ id: string; chat: string; sending: string }>(
    `SELECT id, chat, sending FROM schedule_runs WHERE schedule = ? AND sending IS NOT NULL ORDER BY id LIMIT ${BATCH}`,
    schedule.id,
  );
  let { undelivered } = schedule;
  let error = "";
  for (const { id, chat, sending } of runs) {
    const [reply] = await host.queues.repliesTo(tx, { id: sending, conversation: chat });
    // A chat's replies go out in order, so the later ones wait too.
    if (reply?.state === "queued") break;
    await tx.run("UPDATE schedule_runs SET sending = NULL WHERE id = ?", id);
    if (!reply || reply.state === "sent") {
      undelivered = 0;
      continue;
    }
    undelivered++;
    error = storable(oneLine(host.redact(reply.error ?? "it was dropped"), MAX_REASON)).replace(/\.?$/, ".");
    const failed = "UPDATE schedule_runs SET outcome = 'failed', detail = ?, told = NULL WHERE id = ?";
    await tx.run(failed, `Its result was not delivered: ${error}`, id);
  }
  if (undelivered >= MAX_FAILURES) return `Its results were not delivered ${undelivered} times in a row: ${error}`;
  if (undelivered !== schedule.undelivered) await save(tx, { ...schedule, undelivered });
  return undefined;
}
