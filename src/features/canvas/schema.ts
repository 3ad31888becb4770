import type { Erasure } from "../../contracts/feature.ts";
import { holdLock, type Tx } from "../../contracts/store.ts";

export const migrations = [
  `CREATE TABLE canvas_cards (
     id TEXT PRIMARY KEY,
     seq BIGINT NOT NULL,
     version INTEGER NOT NULL,
     creator TEXT NOT NULL,
     agent TEXT,
     untrusted INTEGER NOT NULL,
     at BIGINT NOT NULL,
     x INTEGER,
     y INTEGER,
     content TEXT NOT NULL
   );
   CREATE TABLE canvas_links (
     source TEXT NOT NULL,
     target TEXT NOT NULL,
     label TEXT NOT NULL,
     creator TEXT NOT NULL,
     untrusted INTEGER NOT NULL,
     PRIMARY KEY (source, target)
   );`,
];

export const lock = (tx: Tx): Promise<void> => holdLock(tx, "canvas");

export async function erasePerson(tx: Tx, { user }: Erasure): Promise<void> {
  await lock(tx);
  const theirs = "SELECT id FROM canvas_cards WHERE creator = ?";
  const sql = `DELETE FROM canvas_links WHERE creator = ? OR source IN (${theirs}) OR target IN (${theirs})`;
  await tx.run(sql, user, user, user);
  await tx.run("DELETE FROM canvas_cards WHERE creator = ?", user);
}
