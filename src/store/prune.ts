import { OWN_CONVERSATION } from "../contracts/errand.ts";
import { REDELIVERY_MS, type Store, type Tx } from "../contracts/store.ts";
import { idAt } from "../kit/id.ts";
import { conversations } from "./conversations.ts";
import { replaceMessage, withoutContent } from "./inbox.ts";
import { saveState, scopedState } from "./state.ts";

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
  // The inbox is also what recognises a repeat, so under a short retention its rows are emptied first, and go later.
  const forgotten = Math.min(before, Date.now() - REDELIVERY_MS);
  if (forgotten < before) await emptyInbox(store, before, signal);
  for (const { table, id, when } of PRUNABLE) {
    const limit = idAt(table === "inbox" ? forgotten : before);
    const sql = `DELETE FROM ${table} WHERE ${id} IN (SELECT ${id} FROM ${table} WHERE ${id} < ? AND ${when} LIMIT ${BATCH})`;
    let deleted = BATCH;
    while (deleted === BATCH && !signal.aborted) deleted = await store.write((tx) => tx.run(sql, limit));
  }
  for (let more = true; more && !signal.aborted; ) more = await store.write((tx) => pruneErrandHistory(tx, before));
  await store.write((tx) => tx.run("DELETE FROM channel_spells WHERE seen_at < ?", before));
  await store.write((tx) => tx.run("DELETE FROM lanes WHERE done = tail AND due_at < ?", before));
}

/** Goes on from where it last ended, or from the oldest message that was unfinished then. */
async function emptyInbox(store: Store, before: number, signal: AbortSignal): Promise<void> {
  let after = String((await scopedState(store, "core").get("emptied")) ?? "");
  let finishedSoFar = true;
  for (let more = true; more && !signal.aborted; ) {
    const rows = await store.write(async (tx) => {
      const batch = await tx.all<{ id: string; message: string; outcome: string | null }>(
        `SELECT id, message, outcome FROM inbox WHERE id > ? AND id < ? ORDER BY id LIMIT ${BATCH}`,
        after,
        idAt(before),
      );
      for (const { id, message, outcome } of batch) {
        finishedSoFar &&= outcome !== null;
        if (outcome !== null) await replaceMessage(tx, id, withoutContent(JSON.parse(message)));
        if (finishedSoFar) await saveState(tx, "core", "emptied", id);
      }
      return batch;
    });
    after = rows.at(-1)?.id ?? after;
    more = rows.length === BATCH;
  }
}

/** An errand's own history goes once all of its messages are finished and old. Resolves to whether there was one. */
async function pruneErrandHistory(tx: Tx, before: number): Promise<boolean> {
  const idle = await tx.all<{ id: string; transcript: string }>(
    `SELECT id, transcript FROM conversations
     WHERE id LIKE ? AND NOT EXISTS (
       SELECT 1 FROM inbox WHERE conversation = conversations.id AND (inbox.id >= ? OR outcome IS NULL)) LIMIT 50`,
    `${OWN_CONVERSATION}%`,
    idAt(before),
  );
  for (const { id, transcript } of idle) {
    await conversations.erase(tx, id, transcript);
    await tx.run("DELETE FROM conversations WHERE id = ?", id);
  }
  return idle.length > 0;
}
