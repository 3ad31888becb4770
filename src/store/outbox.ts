import type { OutboundMessage } from "../contracts/message.ts";
import type { Reader, Tx } from "../contracts/store.ts";
import type { SendStep, Timed } from "../contracts/trace.ts";
import { storable } from "../kit/text.ts";

export interface Posted {
  id: string;
  conversation: string;
  message: OutboundMessage;
  queuedAt: number;
}

/** How far a message's delivery has come. */
export interface Progress {
  /** Fixed at the first attempt, so that a restart or an upgrade never splits the rest differently. */
  parts: unknown[] | null;
  partsSent: number;
  /** When the earliest attempt at the next part began whose outcome is unknown. Committed before the attempt. */
  sendingAt: number | null;
  /** How many parts were sent again although they may have arrived, and the last of them. */
  repeats: number;
  repeatedPart: number | null;
  /** Failed attempts at the next part. */
  failures: number;
  error: string | null;
  steps: Timed<SendStep>[];
}

export type Outgoing = Posted & Progress;

type Stored<T> = Omit<T, "message" | "parts" | "steps"> & { message: string; parts: string | null; steps: string };

const POSTED = `id, conversation, message, queued_at AS "queuedAt"`;

export function insertPosted(tx: Tx, posted: Posted, seq: number | null): Promise<number> {
  const { id, conversation, message, queuedAt } = posted;
  return tx.run(
    "INSERT INTO outbox (id, conversation, seq, turn, message, state, queued_at) VALUES (?, ?, ?, ?, ?, 'queued', ?)",
    id,
    conversation,
    seq,
    message.turn ?? null,
    JSON.stringify(message),
    queuedAt,
  );
}

export async function outgoing(reader: Reader, conversation: string, seq: number): Promise<Outgoing> {
  const row = await reader.get<Stored<Outgoing>>(
    `SELECT ${POSTED}, parts, parts_sent AS "partsSent", sending_at AS "sendingAt", repeats,
       repeated_part AS "repeatedPart", failures, error, steps
     FROM outbox WHERE conversation = ? AND seq = ?`,
    conversation,
    seq,
  );
  if (!row) throw new Error(`the outbox has no message ${seq} for ${conversation}`);
  const parts = row.parts === null ? null : JSON.parse(row.parts);
  return { ...row, message: JSON.parse(row.message), parts, steps: JSON.parse(row.steps) };
}

export async function saveProgress(tx: Tx, item: Outgoing): Promise<void> {
  await tx.run(
    `UPDATE outbox SET parts = ?, parts_sent = ?, sending_at = ?, repeats = ?, repeated_part = ?, failures = ?,
       error = CASE WHEN state = 'dead' THEN error ELSE ? END, steps = ?
     WHERE id = ?`,
    item.parts && JSON.stringify(item.parts),
    item.partsSent,
    item.sendingAt,
    item.repeats,
    item.repeatedPart,
    item.failures,
    item.error && storable(item.error),
    JSON.stringify(item.steps),
    item.id,
  );
}

export async function recordSent(tx: Tx, id: string, partsSent: number, steps: Progress["steps"] = []): Promise<void> {
  await tx.run(
    `UPDATE outbox SET state = CASE WHEN state = 'dead' THEN state ELSE 'sent' END,
       seq = NULL, parts = NULL, parts_sent = ?, sending_at = NULL, finished_at = ?, steps = ?
     WHERE id = ?`,
    partsSent,
    Date.now(),
    JSON.stringify(steps),
    id,
  );
}

export async function recordDead(tx: Tx, id: string, error: string): Promise<void> {
  const sql = "UPDATE outbox SET state = 'dead', seq = NULL, error = ?, finished_at = ? WHERE id = ?";
  await tx.run(sql, storable(error), Date.now(), id);
}

/** The news can overtake the send's own outcome. So the row keeps its place in its lane, and progress leaves it dead. */
export async function recordUndelivered(tx: Tx, id: string, error: string): Promise<Posted | undefined> {
  const sql = `UPDATE outbox SET state = 'dead', error = ?, finished_at = ? WHERE id = ? RETURNING ${POSTED}`;
  const row = await tx.get<Stored<Posted>>(sql, storable(error), Date.now(), storable(id));
  return row && toPosted(row);
}

const toPosted = (row: Stored<Posted>): Posted => ({ ...row, message: JSON.parse(row.message) });

export async function newestPosted(
  reader: Reader,
  conversation: string,
  limit: number,
  fromId = "",
): Promise<Posted[]> {
  const sql = `SELECT ${POSTED} FROM outbox WHERE conversation = ? AND id >= ? ORDER BY id DESC LIMIT ?`;
  return (await reader.all<Stored<Posted>>(sql, conversation, fromId, limit)).map(toPosted);
}

export async function repliesTo(reader: Reader, conversation: string, turn: string): Promise<Posted[]> {
  const sql = `SELECT ${POSTED} FROM outbox WHERE conversation = ? AND turn = ? ORDER BY id`;
  return (await reader.all<Stored<Posted>>(sql, conversation, turn)).map(toPosted);
}

export async function savePreview(tx: Tx, turn: string, ref: string): Promise<void> {
  await tx.run(
    "INSERT INTO previews (turn, ref) VALUES (?, ?) ON CONFLICT (turn) DO UPDATE SET ref = excluded.ref",
    turn,
    ref,
  );
}

export async function previewOf(reader: Reader, turn: string): Promise<string | undefined> {
  return (await reader.get<{ ref: string }>("SELECT ref FROM previews WHERE turn = ?", turn))?.ref;
}

export async function dropPreview(tx: Tx, turn: string): Promise<void> {
  await tx.run("DELETE FROM previews WHERE turn = ?", turn);
}
