import type { Erasure } from "../../contracts/feature.ts";
import type { Tx } from "../../contracts/store.ts";
import { lockBoard } from "./table.ts";

export const migrations = [
  `CREATE TABLE task_board (last_id BIGINT NOT NULL);
   INSERT INTO task_board (last_id) VALUES (0);
   CREATE TABLE tasks (
     id BIGINT PRIMARY KEY,
     title TEXT NOT NULL,
     description TEXT NOT NULL,
     status TEXT NOT NULL,
     priority INTEGER NOT NULL,
     lead TEXT,
     collaborators TEXT NOT NULL,
     model TEXT,
     result TEXT,
     reason TEXT,
     caller TEXT NOT NULL,
     chat TEXT NOT NULL,
     mandate TEXT NOT NULL,
     turn TEXT,
     working TEXT,
     again INTEGER NOT NULL,
     spawned INTEGER NOT NULL,
     watcher TEXT,
     moves INTEGER NOT NULL,
     announced INTEGER NOT NULL DEFAULT 0,
     created_at BIGINT NOT NULL,
     moved_at BIGINT NOT NULL
   );
   CREATE INDEX tasks_in_order ON tasks (status, priority, moved_at);
   CREATE INDEX tasks_running ON tasks (turn) WHERE turn IS NOT NULL;
   CREATE INDEX tasks_watched ON tasks (id) WHERE watcher IS NOT NULL;
   CREATE TABLE task_activity (
     id BIGINT PRIMARY KEY,
     task BIGINT NOT NULL,
     at BIGINT NOT NULL,
     actor TEXT NOT NULL,
     caller TEXT,
     kind TEXT NOT NULL,
     text TEXT NOT NULL,
     untrusted INTEGER NOT NULL
   );
   CREATE INDEX task_activity_by_task ON task_activity (task, id);`,
];

/** Tasks that should start, should stop, or have moved without their watcher being told. */
export const WAITING = "status = 'assigned'";
export const UNWANTED = "turn IS NOT NULL AND status <> 'in_progress'";
export const UNANNOUNCED = "watcher IS NOT NULL AND announced < moves";

/** A task that is done goes once nothing has happened to it since `before`, unless its project is still going. */
export async function prune(tx: Tx, before: number): Promise<void> {
  await lockBoard(tx);
  await tx.run(
    `DELETE FROM tasks WHERE status = 'done' AND moved_at < ? AND turn IS NULL AND watcher IS NULL
     AND NOT EXISTS (SELECT 1 FROM task_activity WHERE task = tasks.id AND at >= ?)`,
    before,
    before,
  );
  await tx.run("DELETE FROM task_activity WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE tasks.id = task)");
}

export async function erasePerson(tx: Tx, { user }: Erasure): Promise<void> {
  const theirs = "SELECT id FROM tasks WHERE caller = ?";
  await tx.run(`DELETE FROM task_activity WHERE caller = ? OR task IN (${theirs})`, user, user);
  await tx.run("DELETE FROM tasks WHERE caller = ?", user);
}
