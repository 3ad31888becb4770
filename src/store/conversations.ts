import { OWN_CONVERSATION } from "../contracts/errand.ts";
import type { Conversations, Transcript } from "../contracts/host.ts";
import type { OutboundMessage } from "../contracts/message.ts";
import type { Tx } from "../contracts/store.ts";
import type { Input, Preferences } from "../contracts/turn.ts";
import { newId } from "../kit/id.ts";
import { storable } from "../kit/text.ts";
import { eraseMessage, unfinished } from "./inbox.ts";
import { eraseTranscriptState } from "./state.ts";
import { appendEntry, said, saidIn } from "./transcript.ts";

/** A conversation's current transcript and preferences. Its first message creates it. */
export async function openConversation(
  tx: Tx,
  id: string,
  person: string | null = null,
): Promise<{ transcript: string; preferences: Preferences }> {
  const sql = "SELECT transcript, preferences, person FROM conversations WHERE id = ?";
  const row = await tx.get<{ transcript: string; preferences: string; person: string | null }>(sql, id);
  if (person && row?.person === null) await tx.run("UPDATE conversations SET person = ? WHERE id = ?", person, id);
  if (row) return { transcript: row.transcript, preferences: JSON.parse(row.preferences) };
  const transcript = newId();
  const created = await tx.run(
    "INSERT INTO conversations (id, transcript, preferences, person) VALUES (?, ?, '{}', ?) ON CONFLICT (id) DO NOTHING",
    id,
    transcript,
    person,
  );
  if (created === 0) return openConversation(tx, id, person);
  await insertTranscript(tx, id, transcript);
  return { transcript, preferences: {} };
}

function insertTranscript(tx: Tx, conversation: string, id: string): Promise<number> {
  return tx.run(
    `INSERT INTO transcripts (id, conversation, number, created_at)
     VALUES (?, ?, (SELECT COALESCE(MAX(number), 0) + 1 FROM transcripts WHERE conversation = ?), ?)`,
    id,
    conversation,
    conversation,
    Date.now(),
  );
}

export const conversations: Conversations = {
  said,
  saidIn,
  unfinished,

  privateTo: (reader, user) =>
    reader.all(
      `SELECT transcripts.id, (SELECT COALESCE(MAX(seq), 0) FROM entries WHERE transcript = transcripts.id) AS last
       FROM conversations JOIN transcripts ON transcripts.conversation = conversations.id
       WHERE person = ? AND conversations.id NOT LIKE '${OWN_CONVERSATION}%' ORDER BY transcripts.id DESC`,
      user,
    ),

  async startAfresh(tx, conversation) {
    const transcript = newId();
    await insertTranscript(tx, conversation, transcript);
    await conversations.resume(tx, conversation, transcript);
  },

  note: (tx, turn, text) => appendEntry(tx, turn, { type: "note", text }),

  async resume(tx, conversation, transcript) {
    await tx.run("UPDATE conversations SET transcript = ? WHERE id = ?", transcript, conversation);
  },

  async transcripts(reader, conversation, upTo, limit) {
    const rows = await reader.all<Omit<Transcript, "opening"> & { first: string | null }>(
      `SELECT id, number, title, created_at AS "createdAt",
         (SELECT entry FROM entries WHERE transcript = transcripts.id AND seq = 1) AS first
       FROM transcripts WHERE conversation = ? AND number <= ? ORDER BY number DESC LIMIT ?`,
      conversation,
      upTo,
      limit,
    );
    return rows.map(({ first, ...rest }) => ({ ...rest, opening: first === null ? null : JSON.parse(first).text }));
  },

  async rename(tx, transcript, title) {
    await tx.run("UPDATE transcripts SET title = ? WHERE id = ?", storable(title), transcript);
  },

  async erase(tx, conversation, transcript) {
    const turns = "SELECT turn FROM entries WHERE transcript = ?";
    const sent = `DELETE FROM outbox WHERE conversation = ? AND state <> 'queued' AND turn IN (${turns})`;
    for (const { message } of await tx.all<{ message: string }>(
      `${sent} RETURNING message`,
      conversation,
      transcript,
    )) {
      const { attachments }: OutboundMessage = JSON.parse(message);
      for (const { ref } of attachments) await tx.run("DELETE FROM files WHERE id = ?", ref);
    }
    const received = `SELECT id, message FROM inbox WHERE id IN (${turns})`;
    for (const { id, message } of await tx.all<{ id: string; message: string }>(received, transcript)) {
      await eraseMessage(tx, id, JSON.parse(message));
    }
    const pictured = `SELECT entry FROM entries WHERE transcript = ? AND entry LIKE '%"images":[{%'`;
    for (const { entry } of await tx.all<{ entry: string }>(pictured, transcript)) {
      const { images = [] }: Partial<Input> = JSON.parse(entry);
      for (const { ref } of images) await tx.run("DELETE FROM files WHERE id = ?", ref);
    }
    await tx.run("DELETE FROM entries WHERE transcript = ?", transcript);
    await eraseTranscriptState(tx, transcript);
    await tx.run("DELETE FROM transcripts WHERE id = ?", transcript);
  },

  async setPreferences(tx, conversation, preferences) {
    await tx.run("UPDATE conversations SET preferences = ? WHERE id = ?", JSON.stringify(preferences), conversation);
  },
};
