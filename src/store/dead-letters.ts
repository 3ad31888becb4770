import type { DeadLetter } from "../contracts/events.ts";
import type { InboundMessage, OutboundMessage } from "../contracts/message.ts";
import type { Reader, Tx } from "../contracts/store.ts";
import { storable } from "../kit/text.ts";

/**
 * A reply is in doubt if an attempt got no answer. One that the platform took and then gave up on is sent again from
 * its start, so with several parts it is in doubt too.
 */
const LETTERS = `(
  SELECT id, 'reply' AS kind, conversation, message AS content, error, finished_at AS at,
    CASE WHEN sending_at IS NOT NULL OR repeated_part = parts_sent OR (parts IS NULL AND parts_sent > 1) THEN 1 ELSE 0 END AS doubt
  FROM outbox WHERE state = 'dead'
  UNION ALL
  SELECT id, kind, lane, COALESCE(job, (SELECT message FROM inbox WHERE inbox.id = given_up.id)), error, at, 0 FROM given_up
) AS letters`;

type Row = Omit<DeadLetter, "text" | "in_doubt"> & { content: string; doubt: number };

function toLetter({ content, doubt, ...row }: Row): DeadLetter {
  const message: Partial<InboundMessage & OutboundMessage> =
    row.kind === "job" ? { text: content } : JSON.parse(content);
  return { ...row, text: message.markdown ?? message.text ?? "", in_doubt: doubt === 1 };
}

export async function countDead(reader: Reader): Promise<number> {
  const sql = "SELECT (SELECT COUNT(*) FROM outbox WHERE state = 'dead') + (SELECT COUNT(*) FROM given_up) AS dead";
  return (await reader.get<{ dead: number }>(sql))?.dead ?? 0;
}

export async function newestDead(reader: Reader, limit: number, before?: string): Promise<DeadLetter[]> {
  const sql = `SELECT * FROM ${LETTERS} ${before ? "WHERE id < ?" : ""} ORDER BY id DESC LIMIT ?`;
  return (await reader.all<Row>(sql, ...(before ? [storable(before)] : []), limit)).map(toLetter);
}

export async function findDead(reader: Reader, id: string): Promise<DeadLetter | undefined> {
  const row = await reader.get<Row>(`SELECT * FROM ${LETTERS} WHERE id = ?`, storable(id));
  return row && toLetter(row);
}

/** A message goes by its id in the inbox, which keeps its content. */
export async function recordGivenUp(
  tx: Tx,
  { id, lane, error, job }: { id: string; lane: string; error: string; job?: { name: string; payload: string } },
): Promise<void> {
  await tx.run(
    "INSERT INTO given_up (id, kind, lane, job, payload, error, at) VALUES (?, ?, ?, ?, ?, ?, ?)",
    ...[id, job ? "job" : "message", lane, job?.name ?? null, job?.payload ?? null, storable(error), Date.now()],
  );
}
