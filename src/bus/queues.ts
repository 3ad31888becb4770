import type { Config } from "../contracts/config.ts";
import { HttpError } from "../contracts/errors.ts";
import type { DeadLetter } from "../contracts/events.ts";
import type { InboundMessage } from "../contracts/message.ts";
import type { Tx } from "../contracts/store.ts";
import type { Queues, Retry, SendStep } from "../contracts/trace.ts";
import { newId } from "../kit/id.ts";
import { findDead, newestDead } from "../store/dead-letters.ts";
import { recordArrival } from "../store/inbox.ts";
import { deliveries } from "../store/lanes.ts";
import { withStep } from "../store/steps.ts";
import { traces } from "../store/traces.ts";
import { queueJob } from "./jobs.ts";
import type { MessageBus } from "./message-bus.ts";

const gone = (): HttpError => new HttpError(404, "There is no such dead letter. It may be retried or dropped already.");

export function queuesOf(bus: MessageBus, config: Pick<Config, "channels">): Queues {
  return {
    ...traces,
    deadLetters: newestDead,

    async retry(tx, id, how) {
      const letter = await existing(tx, id);
      const [channel = ""] = letter.conversation.split(":");
      if (letter.kind !== "job" && !Object.hasOwn(config.channels, channel)) {
        throw new HttpError(409, `The channel ${channel} is not in the config. Add it again, or drop this.`);
      }
      if (letter.in_doubt && !how.force) {
        throw new HttpError(
          409,
          "It may have arrived already. Look in the chat, and if it is missing, retry with --force.",
        );
      }
      if (letter.kind === "reply") await resend(tx, bus, channel, letter, how.by);
      else if (letter.kind === "message") await receiveAgain(tx, bus, letter, how);
      else {
        const { job, payload } = await takeGivenUp(tx, id);
        await queueJob(tx, bus, { name: job, lane: letter.conversation, payload: JSON.parse(payload) });
      }
      return letter;
    },

    async drop(tx, id, by) {
      const letter = await existing(tx, id);
      if (letter.kind === "reply") await leaveDead(tx, id, "dropped", { type: "dropped", by, after: letter.error });
      else await takeGivenUp(tx, id);
      return letter;
    },
  };
}

async function existing(tx: Tx, id: string): Promise<DeadLetter> {
  const letter = await findDead(tx, id);
  if (!letter) throw gone();
  return letter;
}

/** Of two owners who act at once, only one finds the row. The same holds for `leaveDead`. */
async function takeGivenUp(tx: Tx, id: string): Promise<{ job: string; payload: string }> {
  const row = await tx.get<{ job: string; payload: string }>(
    "DELETE FROM given_up WHERE id = ? RETURNING job, payload",
    id,
  );
  if (!row) throw gone();
  return row;
}

async function leaveDead(tx: Tx, id: string, state: "queued" | "dropped", step: SendStep): Promise<void> {
  const sql = "UPDATE outbox SET state = ? WHERE id = ? AND state = 'dead' RETURNING seq, steps";
  const row = await tx.get<{ seq: number | null; steps: string }>(sql, state, id);
  if (!row) throw gone();
  if (row.seq !== null) throw new HttpError(409, "Its last attempt is still under way. Try again in a moment.");
  const { steps } = withStep({ steps: JSON.parse(row.steps) }, step);
  await tx.run("UPDATE outbox SET steps = ? WHERE id = ?", JSON.stringify(steps), id);
}

/** The row keeps its id, its sent parts and its doubt, so the courier avoids a repeat as far as the platform allows. */
async function resend(tx: Tx, bus: MessageBus, channel: string, letter: DeadLetter, by: string): Promise<void> {
  await leaveDead(tx, letter.id, "queued", { type: "retried", by, after: letter.error });
  await bus.lanes.append(tx, { kind: deliveries(channel), id: letter.conversation }, (seq) =>
    tx.run(
      `UPDATE outbox SET seq = ?, queued_at = ?, finished_at = NULL, error = NULL, failures = 0, repeated_part = NULL,
         parts_sent = CASE WHEN parts IS NULL THEN 0 ELSE parts_sent END
       WHERE id = ?`,
      ...[seq, Date.now(), letter.id],
    ),
  );
}

/** A message has one outcome, so its second try is a message of its own. */
async function receiveAgain(tx: Tx, bus: MessageBus, { id, conversation }: DeadLetter, how: Retry): Promise<void> {
  await takeGivenUp(tx, id);
  const row = await tx.get<{ message: string; caller: string }>("SELECT message, caller FROM inbox WHERE id = ?", id);
  if (!row) throw gone();
  const message: InboundMessage = { ...JSON.parse(row.message), key: `again:${id}` };
  const caller = await how.callerNow(JSON.parse(row.caller), message.from);
  if (!caller) throw new HttpError(409, "Its sender is no longer let in. Let them in again, or drop this.");
  const accepted = { id: newId(), conversation, message, caller, receivedAt: Date.now() };
  await recordArrival(tx, accepted);
  await bus.publishInbound(tx, accepted);
}
