import { OWN_CONVERSATION } from "../contracts/errand.ts";
import type { Store, Tx } from "../contracts/store.ts";
import { idAt } from "../kit/id.ts";
import { DAY } from "../kit/time.ts";
import { conversations } from "./conversations.ts";

/** Longer than any platform redelivers, since the inbox is also what recognises a repeat. */
export const RETENTION_MS = 30 * DAY;
const BATCH = 500;

/** Rows that may go once their id is old enough. Transcripts are people's history, and are never pruned. */
const PRUNABLE = [
  { table: "given_up", id: "id", when: "TRUE" },
  { table: "inbox", id: "id", when: "outcome IS NOT NULL" },
  { table: "outbox", id: "id", when: "state <> 'queued'" },
  { table: "previews", id: "turn", when: "TRUE" },
  { table: "files", id: "id", when: "TRUE" },
];

/** Deletes in small transactions, so that messages keep flowing between them. */
export async function prune(store: Store, before: number, signal: AbortSignal): Promise<void> {
  for (const { table, id, when } of PRUNABLE) {
    const sql = `DELETE FROM ${table} WHERE ${id} IN (SELECT ${id} FROM ${table} WHERE ${id} < ? AND ${when} LIMIT ${BATCH})`;
    let deleted = BATCH;
    while (deleted === BATCH && !signal.aborted) deleted = await store.write((tx) => tx.run(sql, idAt(before)));
  }
  for (let more = true; more && !signal.aborted; ) more = await store.write(pruneErrandHistory);
  await store.write((tx) => tx.run("DELETE FROM channel_spells WHERE seen_at < ?", before));
  await store.write((tx) => tx.run("DELETE FROM lanes WHERE done = tail AND due_at < ?", before));
}

/** An errand's own history goes once the last of its messages has. Resolves to whether there was one. */
async function pruneErrandHistory(tx: Tx): Promise<boolean> {
  const idle = await tx.all<{ id: string; transcript: string }>(
    `SELECT id, transcript FROM conversations
     WHERE id LIKE ? AND NOT EXISTS (SELECT 1 FROM inbox WHERE conversation = conversations.id) LIMIT 50`,
    `${OWN_CONVERSATION}%`,
  );
  for (const { id, transcript } of idle) {
    await conversations.erase(tx, id, transcript);
    await tx.run("DELETE FROM conversations WHERE id = ?", id);
  }
  return idle.length > 0;
}
