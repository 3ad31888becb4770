import type { Erasure } from "../../contracts/feature.ts";
import type { Param, Tx } from "../../contracts/store.ts";

export const migrations = [
  `CREATE TABLE projects (
     id TEXT PRIMARY KEY,
     goal TEXT NOT NULL,
     state TEXT NOT NULL,
     boss TEXT NOT NULL,
     model TEXT,
     result TEXT,
     caller TEXT NOT NULL,
     chat TEXT NOT NULL,
     mandate TEXT NOT NULL,
     turn TEXT,
     rounds INTEGER NOT NULL,
     read_up_to INTEGER NOT NULL,
     created_at BIGINT NOT NULL,
     finished_at BIGINT
   );
   CREATE TABLE project_workers (
     task BIGINT PRIMARY KEY,
     project TEXT NOT NULL,
     name TEXT NOT NULL,
     specialty TEXT NOT NULL,
     heard INTEGER NOT NULL,
     UNIQUE (project, name)
   );
   CREATE TABLE project_messages (
     project TEXT NOT NULL,
     seq INTEGER NOT NULL,
     at BIGINT NOT NULL,
     sender TEXT NOT NULL,
     recipient TEXT,
     text TEXT NOT NULL,
     untrusted INTEGER NOT NULL,
     PRIMARY KEY (project, seq)
   );`,
];

/** The workers' tasks are the board's to remove. */
async function remove(tx: Tx, where: string, value: Param): Promise<void> {
  for (const table of ["project_workers", "project_messages"]) {
    await tx.run(`DELETE FROM ${table} WHERE project IN (SELECT id FROM projects WHERE ${where})`, value);
  }
  await tx.run(`DELETE FROM projects WHERE ${where}`, value);
}

export const prune = (tx: Tx, before: number): Promise<void> => remove(tx, "finished_at < ?", before);

export const erasePerson = (tx: Tx, { user }: Erasure): Promise<void> => remove(tx, "caller = ?", user);
