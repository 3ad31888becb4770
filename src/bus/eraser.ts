import { CommandError } from "../contracts/errors.ts";
import type { Feature } from "../contracts/feature.ts";
import type { InboundMessage, OutboundMessage } from "../contracts/message.ts";
import type { Tx } from "../contracts/store.ts";
import { conversations } from "../store/conversations.ts";
import { eraseMessage, queued } from "../store/inbox.ts";
import { deliveries, TURNS } from "../store/lanes.ts";
import { eraseTranscriptState } from "../store/state.ts";
import type { Entry } from "../store/transcript.ts";
import type { MessageBus } from "./message-bus.ts";

const NOBODY = { id: "", name: "", isBot: false };
/** Entries are not indexed by turn, so each statement reads the whole transcript. */
const TURNS_AT_ONCE = 200;

/** Whether a column's text holds the parameter. Unlike LIKE, it gives no character a meaning. */
const holds = (column: string): string => `replace(${column}, ?, '') <> ${column}`;

interface Arrival {
  id: string;
  conversation: string;
  message: InboundMessage;
  unfinished: boolean;
}

/** Deletes a transcript or a person for good, in the core's tables and in every feature's. */
export class Eraser {
  constructor(
    private readonly bus: MessageBus,
    private readonly features: Pick<Feature, "erasePerson" | "eraseTranscript">[],
  ) {}

  async transcript(tx: Tx, conversation: string, transcript: string): Promise<void> {
    for (const { eraseTranscript } of this.features) await eraseTranscript?.(tx, transcript);
    await eraseDeadJobs(tx, transcript);
    await conversations.erase(tx, conversation, transcript);
  }

  async person(tx: Tx, user: string): Promise<void> {
    const arrivals = await arrivalsFrom(tx, user);
    const opened = await tx.all<{ id: string }>("SELECT id FROM conversations WHERE person = ?", user);
    // A stranger's or a queued message has opened no conversation yet.
    const written = arrivals.filter(({ message }) => message.direct).map(({ conversation }) => conversation);
    const own = [...new Set([...opened.map(({ id }) => id), ...written])];
    const busy = arrivals.find(({ unfinished, conversation }) => unfinished && !own.includes(conversation));
    if (busy) {
      throw new CommandError(
        `A message from ${user} is still being handled in ${busy.conversation}. Send /stop there, or wait, and try again.`,
      );
    }
    for (const conversation of own) await this.#conversation(tx, conversation);
    await eraseFromGroups(tx, user);
    await eraseDeadJobs(tx, user);
    for (const { id, conversation, message } of arrivals) {
      await eraseMessage(tx, id, { ...message, sender: NOBODY, choice: undefined });
      await tx.run("UPDATE inbox SET caller = NULL WHERE id = ?", id);
      if (own.includes(conversation)) continue;
      await tx.run("DELETE FROM outbox WHERE conversation = ? AND turn = ? AND state <> 'queued'", conversation, id);
    }
    for (const { erasePerson } of this.features) await erasePerson?.(tx, { user, conversations: own });
  }

  async #conversation(tx: Tx, id: string): Promise<void> {
    await this.bus.lanes.clear(tx, { kind: TURNS, id });
    for (let item = await queued(tx, id, "first"); item; item = await queued(tx, id, "first")) {
      await this.bus.conclude(tx, item, { outcome: "ignored", reason: "erased" });
    }
    await this.bus.lanes.clear(tx, { kind: deliveries(id.slice(0, id.indexOf(":"))), id });
    const sent = await tx.all<{ message: string }>("DELETE FROM outbox WHERE conversation = ? RETURNING message", id);
    for (const { message } of sent) {
      const { attachments }: OutboundMessage = JSON.parse(message);
      for (const { ref } of attachments) await tx.run("DELETE FROM files WHERE id = ?", ref);
    }
    const transcripts = await tx.all<{ id: string }>("SELECT id FROM transcripts WHERE conversation = ?", id);
    for (const transcript of transcripts) await this.transcript(tx, id, transcript.id);
    await tx.run("DELETE FROM waits WHERE conversation = ?", id);
    await tx.run("DELETE FROM conversations WHERE id = ?", id);
  }
}

/** A job's payload may quote whatever it names, and may be JSON within JSON. */
const eraseDeadJobs = (tx: Tx, named: string): Promise<number> =>
  tx.run(`DELETE FROM given_up WHERE ${holds("payload")} OR ${holds("payload")}`, `"${named}"`, `"${named}\\"`);

async function arrivalsFrom(tx: Tx, user: string): Promise<Arrival[]> {
  const sender = `"id":${JSON.stringify(user.slice(user.indexOf(":") + 1))}`;
  const rows = await tx.all<{ id: string; conversation: string; message: string; seq: number | null }>(
    `SELECT id, conversation, message, seq FROM inbox WHERE ${holds("message")}`,
    sender,
  );
  return rows
    .map(({ seq, message, ...row }): Arrival => ({ ...row, message: JSON.parse(message), unfinished: seq !== null }))
    .filter(({ message }) => `${message.from.channel}:${message.sender.id}` === user);
}

/** Removes their turns, answers included, and the summaries and sessions that may retell them. The others' turns stay. */
async function eraseFromGroups(tx: Tx, user: string): Promise<void> {
  const rows = await tx.all<{ transcript: string; turn: string; entry: string }>(
    `SELECT transcript, turn, entry FROM entries WHERE ${holds("entry")} AND transcript IN (
       SELECT transcripts.id FROM transcripts JOIN conversations ON conversations.id = conversation WHERE person IS NULL)`,
    `"user":${JSON.stringify(user)}`,
  );
  const turns = new Map<string, string[]>();
  for (const { transcript, turn, entry: json } of rows) {
    const entry: Entry = JSON.parse(json);
    if (entry.type !== "user" || entry.user !== user) continue;
    for (const { ref } of entry.images) await tx.run("DELETE FROM files WHERE id = ?", ref);
    turns.get(transcript)?.push(turn) ?? turns.set(transcript, [turn]);
  }
  for (const [transcript, theirs] of turns) {
    for (let at = 0; at < theirs.length; at += TURNS_AT_ONCE) {
      const some = Array.from({ length: TURNS_AT_ONCE }, (_, index) => theirs[at + index] ?? "");
      const sql = `DELETE FROM entries WHERE transcript = ? AND turn IN (${some.map(() => "?").join(", ")})`;
      await tx.run(sql, transcript, ...some);
    }
    await tx.run(`DELETE FROM entries WHERE transcript = ? AND entry LIKE '{"type":"summary"%'`, transcript);
    await tx.run("UPDATE transcripts SET summarised = 0 WHERE id = ?", transcript);
    await eraseTranscriptState(tx, transcript);
  }
}
