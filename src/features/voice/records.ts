import type { Erasure } from "../../contracts/feature.ts";
import type { Reader, Tx } from "../../contracts/store.ts";
import type { Mode } from "./settings.ts";

export const migrations = [
  `-- replies is what /voice chose. spoken is the newest turn whose speech was sent, which a job that runs again skips.
   CREATE TABLE voice_chats (conversation TEXT PRIMARY KEY, replies TEXT, spoken TEXT);`,
];

interface Chat {
  replies: Mode | null;
  spoken: string | null;
}

export const findChat = (reader: Reader, conversation: string): Promise<Chat | undefined> =>
  reader.get("SELECT replies, spoken FROM voice_chats WHERE conversation = ?", conversation);

export async function saveChat<Key extends keyof Chat>(
  tx: Tx,
  conversation: string,
  key: Key,
  value: Chat[Key],
): Promise<void> {
  await tx.run(
    `INSERT INTO voice_chats (conversation, ${key}) VALUES (?, ?)
     ON CONFLICT (conversation) DO UPDATE SET ${key} = excluded.${key}`,
    conversation,
    value,
  );
}

export async function erasePerson(tx: Tx, { conversations }: Erasure): Promise<void> {
  for (const id of conversations) await tx.run("DELETE FROM voice_chats WHERE conversation = ?", id);
}
