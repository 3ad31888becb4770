// Who has asked to talk to paw, and what the owner decided. People named in the config are not stored here.
import type { Erasure } from "../../contracts/feature.ts";
import type { Address } from "../../contracts/message.ts";
import type { Reader, Tx } from "../../contracts/store.ts";

export const migrations = [
  `CREATE TABLE people (
     id TEXT PRIMARY KEY,
     name TEXT NOT NULL,
     status TEXT NOT NULL,
     private_chat TEXT,
     changed_at BIGINT NOT NULL
   );
   CREATE INDEX people_by_status ON people (status, changed_at);
   CREATE TABLE owner_code (one INTEGER PRIMARY KEY CHECK (one = 1), code TEXT NOT NULL);`,
];

export const MAX_PENDING = 100;

export type Standing = "owner" | "member" | "pending" | "denied";

export interface PersonRow {
  id: string;
  name: string;
  status: Standing;
  /** The `Address` that they wrote from, as JSON, if it was private. */
  private_chat: string | null;
  changed_at: number;
}

export const findPerson = (reader: Reader, user: string): Promise<PersonRow | undefined> =>
  reader.get("SELECT * FROM people WHERE id = ?", user);

export const allPeople = (reader: Reader): Promise<PersonRow[]> =>
  reader.all("SELECT * FROM people ORDER BY changed_at DESC");

/** A request never replaces a decision, which may have been made since the gate looked. */
export async function savePerson(
  tx: Tx,
  user: string,
  status: Standing,
  seen: { name?: string; privateChat?: Address } = {},
): Promise<void> {
  await tx.run(
    `INSERT INTO people (id, name, status, private_chat, changed_at) VALUES (?, ?, ?, ?, ?)
     ON CONFLICT (id) DO UPDATE SET status = excluded.status, changed_at = excluded.changed_at,
       name = CASE WHEN excluded.name = '' THEN people.name ELSE excluded.name END,
       private_chat = COALESCE(excluded.private_chat, people.private_chat)
     WHERE excluded.status <> 'pending' OR people.status = 'pending'`,
    user,
    seen.name ?? "",
    status,
    seen.privateChat ? JSON.stringify(seen.privateChat) : null,
    Date.now(),
  );
  if (status !== "pending") return;
  await tx.run(
    `DELETE FROM people WHERE status = 'pending' AND id NOT IN (
       SELECT id FROM people WHERE status = 'pending' ORDER BY changed_at DESC LIMIT ${MAX_PENDING})`,
  );
}

export const removePerson = async (tx: Tx, user: string): Promise<boolean> =>
  (await tx.run("DELETE FROM people WHERE id = ?", user)) > 0;

export async function pruneRequests(tx: Tx, before: number): Promise<void> {
  await tx.run("DELETE FROM people WHERE status = 'pending' AND changed_at < ?", before);
}

/** A denial stays, without the name, or erasing someone would let them back in. */
export async function erasePerson(tx: Tx, { user }: Erasure): Promise<void> {
  await tx.run("DELETE FROM people WHERE id = ? AND status <> 'denied'", user);
  await tx.run("UPDATE people SET name = '', private_chat = NULL WHERE id = ?", user);
}
