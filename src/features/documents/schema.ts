import type { Erasure } from "../../contracts/feature.ts";
import { holdLock, type Tx } from "../../contracts/store.ts";

export const migrations = [
  `CREATE TABLE documents (id TEXT PRIMARY KEY, version INTEGER NOT NULL, creator TEXT NOT NULL, folded TEXT NOT NULL);
   CREATE TABLE document_versions (
     id TEXT NOT NULL,
     version INTEGER NOT NULL,
     title TEXT NOT NULL,
     agent TEXT,
     turn TEXT,
     caller TEXT NOT NULL,
     untrusted INTEGER NOT NULL,
     at BIGINT NOT NULL,
     content TEXT NOT NULL,
     PRIMARY KEY (id, version)
   );`,
];

export const lock = (tx: Tx): Promise<void> => holdLock(tx, "documents");

/** What they changed in another's document stays in its current text, without their name. */
export async function erasePerson(tx: Tx, { user }: Erasure): Promise<void> {
  await lock(tx);
  await tx.run("DELETE FROM document_versions WHERE id IN (SELECT id FROM documents WHERE creator = ?)", user);
  await tx.run("DELETE FROM documents WHERE creator = ?", user);
  const current = "SELECT version FROM documents WHERE documents.id = document_versions.id";
  await tx.run(`DELETE FROM document_versions WHERE caller = ? AND version < (${current})`, user);
  await tx.run("UPDATE document_versions SET caller = '' WHERE caller = ?", user);
}
