import type { Errand } from "../contracts/errand.ts";
import type { Caller, InboundMessage, Outcome } from "../contracts/message.ts";
import type { Reader, Tx } from "../contracts/store.ts";
import { storable } from "../kit/text.ts";

/** A message that has been let in. Its id is its turn's. */
export interface Accepted {
  id: string;
  conversation: string;
  message: InboundMessage;
  caller: Caller;
  errand?: Errand;
  receivedAt: number;
}

export type Queued = Accepted & { seq: number };

interface QueuedRow {
  id: string;
  conversation: string;
  seq: number;
  message: string;
  caller: string;
  errand: string | null;
  received_at: number;
}

const QUEUED = "SELECT id, conversation, seq, message, caller, errand, received_at FROM inbox WHERE seq IS NOT NULL";

const toQueued = ({ message, caller, errand, received_at, ...rest }: QueuedRow): Queued => ({
  ...rest,
  message: JSON.parse(message),
  caller: JSON.parse(caller),
  errand: errand === null ? undefined : JSON.parse(errand),
  receivedAt: received_at,
});

/** Stores a message, and resolves to false when its key has been seen before. */
export async function recordArrival(tx: Tx, arrival: Omit<Accepted, "caller">): Promise<boolean> {
  const { id, conversation, message, receivedAt } = arrival;
  const stored = await tx.run(
    `INSERT INTO inbox (id, conversation, key, message, received_at) VALUES (?, ?, ?, ?, ?)
     ON CONFLICT (conversation, key) DO NOTHING`,
    id,
    conversation,
    message.key,
    JSON.stringify(message),
    receivedAt,
  );
  return stored > 0;
}

export async function idOfKey(reader: Reader, conversation: string, key: string): Promise<string | undefined> {
  const sql = "SELECT id FROM inbox WHERE conversation = ? AND key = ?";
  return (await reader.get<{ id: string }>(sql, conversation, key))?.id;
}

export function recordQueued(tx: Tx, { id, caller, errand }: Accepted, seq: number): Promise<number> {
  const sql = "UPDATE inbox SET seq = ?, caller = ?, errand = ? WHERE id = ?";
  return tx.run(sql, seq, JSON.stringify(caller), errand ? JSON.stringify(errand) : null, id);
}

export const withoutContent = (message: InboundMessage): InboundMessage => ({
  ...message,
  text: "",
  attachments: [],
  quoted: undefined,
});

export async function replaceMessage(tx: Tx, id: string, message: InboundMessage): Promise<void> {
  await tx.run("UPDATE inbox SET message = ? WHERE id = ?", JSON.stringify(message), id);
}

/** The row stays, because it is what recognises a redelivery. Its errors go, since they may quote the message. */
export async function eraseMessage(tx: Tx, id: string, message: InboundMessage): Promise<void> {
  await tx.run(
    `UPDATE inbox SET message = ?, steps = '', reason = CASE outcome WHEN 'failed' THEN 'erased' ELSE reason END
     WHERE id = ?`,
    JSON.stringify(withoutContent(message)),
    id,
  );
  await tx.run("DELETE FROM given_up WHERE id = ?", id);
  for (const { ref, stored } of message.attachments) if (stored) await tx.run("DELETE FROM files WHERE id = ?", ref);
}

export async function recordOutcome(tx: Tx, id: string, outcome: Outcome): Promise<void> {
  await tx.run(
    "UPDATE inbox SET seq = NULL, errand = NULL, outcome = ?, reason = ?, finished_at = ? WHERE id = ?",
    outcome.outcome,
    outcome.outcome === "answered" ? null : storable(outcome.reason),
    Date.now(),
    id,
  );
}

/** The first or last of a conversation's unfinished messages. */
export async function queued(reader: Reader, conversation: string, end: "first" | "last"): Promise<Queued | undefined> {
  const order = end === "first" ? "ASC" : "DESC";
  const row = await reader.get<QueuedRow>(`${QUEUED} AND conversation = ? ORDER BY seq ${order} LIMIT 1`, conversation);
  return row && toQueued(row);
}

export async function unfinished(reader: Reader, conversation: string): Promise<{ turn: string; isErrand: boolean }[]> {
  const sql = "SELECT id, errand FROM inbox WHERE seq IS NOT NULL AND conversation = ? ORDER BY seq";
  const rows = await reader.all<Pick<QueuedRow, "id" | "errand">>(sql, conversation);
  return rows.map(({ id, errand }) => ({ turn: id, isErrand: errand !== null }));
}

/** Oldest first. */
export async function unfinishedErrands(reader: Reader): Promise<Queued[]> {
  return (await reader.all<QueuedRow>(`${QUEUED} AND errand IS NOT NULL ORDER BY id`)).map(toQueued);
}

/** `undefined` while the message is still to be handled. */
export async function outcomeOf(
  reader: Reader,
  id: string,
): Promise<{ outcome: Outcome["outcome"]; reason: string | null } | undefined> {
  return reader.get("SELECT outcome, reason FROM inbox WHERE id = ? AND outcome IS NOT NULL", id);
}

export interface Received {
  id: string;
  message: InboundMessage;
  receivedAt: number;
}

export async function newestReceived(
  reader: Reader,
  conversation: string,
  limit: number,
  fromId = "",
): Promise<Received[]> {
  const rows = await reader.all<{ id: string; message: string; received_at: number }>(
    "SELECT id, message, received_at FROM inbox WHERE conversation = ? AND id >= ? ORDER BY id DESC LIMIT ?",
    conversation,
    fromId,
    limit,
  );
  return rows.map(({ id, message, received_at }) => ({
    id,
    message: JSON.parse(message),
    receivedAt: received_at,
  }));
}
