import type { Mandate } from "../../contracts/errand.ts";
import { RefusedError } from "../../contracts/errors.ts";
import { conversationId } from "../../contracts/message.ts";
import type { Param, Reader, Tx } from "../../contracts/store.ts";
import { findTask, lockBoard, type Task } from "../tasks/api.ts";
import type { ProjectMessage, ProjectView } from "./types.ts";

export interface Project
  extends Pick<ProjectView, "id" | "goal" | "state" | "boss" | "model" | "result" | "rounds" | "created_at"> {
  mandate: Mandate;
  /** The boss's errand, during a round. */
  turn: string | null;
  /** The `seq` of the last message that the boss was given. */
  read_up_to: number;
}

/** A worker is one task on the board, which is sent back when there is more to do. */
export interface Worker {
  name: string;
  specialty: string;
  task: Task;
  /** The task's `moves` when it was last seen at rest. */
  heard: number;
}

export const noSuchProject = (): Error => new RefusedError("There is no such project.", 404);

/** Active ones first, then the newest. */
export async function projectsWhere(
  reader: Reader,
  where: string,
  limit: number,
  ...params: Param[]
): Promise<Project[]> {
  const rows = await reader.all<Omit<Project, "mandate"> & { mandate: string }>(
    `SELECT id, goal, state, boss, model, result, mandate, turn, rounds, read_up_to, created_at FROM projects
     WHERE ${where} ORDER BY CASE WHEN state = 'active' THEN 0 ELSE 1 END, created_at DESC LIMIT ?`,
    ...params,
    limit,
  );
  return rows.map((row) => ({ ...row, mandate: JSON.parse(row.mandate) }));
}

export const findProject = async (reader: Reader, id: string): Promise<Project | undefined> =>
  (await projectsWhere(reader, "id = ?", 1, id))[0];

/** A project changes together with its tasks, so one lock serves both. */
export async function lockProject(tx: Tx, id: string): Promise<Project | undefined> {
  await lockBoard(tx);
  return findProject(tx, id);
}

export async function lockActive(tx: Tx, id: string): Promise<Project> {
  const project = await lockProject(tx, id);
  if (!project) throw noSuchProject();
  if (project.state !== "active") throw new RefusedError(`Project ${id} is already ${project.state}.`);
  return project;
}

export async function saveProject(tx: Tx, project: Project): Promise<void> {
  const { id, goal, state, boss, model, result, mandate, turn, rounds, read_up_to, created_at } = project;
  await tx.run(
    `INSERT INTO projects
       (id, goal, state, boss, model, result, caller, chat, mandate, turn, rounds, read_up_to, created_at, finished_at)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT (id) DO UPDATE SET state = excluded.state, result = excluded.result, mandate = excluded.mandate,
       turn = excluded.turn, rounds = excluded.rounds, read_up_to = excluded.read_up_to, finished_at = excluded.finished_at`,
    ...[id, goal, state, boss, model, result, mandate.caller.id, conversationId(mandate.from), JSON.stringify(mandate)],
    ...[turn, rounds, read_up_to, created_at, state === "active" ? null : Date.now()],
  );
}

/** In the order of their hiring. Once a project has closed, its tasks can be removed, and their workers with them. */
export async function workersOf(reader: Reader, project: string): Promise<Worker[]> {
  const sql = "SELECT name, specialty, task, heard FROM project_workers WHERE project = ? ORDER BY task";
  const workers: Worker[] = [];
  for (const row of await reader.all<Omit<Worker, "task"> & { task: number }>(sql, project)) {
    const task = await findTask(reader, row.task);
    if (task) workers.push({ ...row, task });
  }
  return workers;
}

export const workerOn = (reader: Reader, task: number): Promise<{ project: string; name: string } | undefined> =>
  reader.get("SELECT project, name FROM project_workers WHERE task = ?", task);

export async function post(tx: Tx, project: string, message: Omit<ProjectMessage, "seq" | "at">): Promise<void> {
  const { sender, recipient, text, untrusted } = message;
  await tx.run(
    `INSERT INTO project_messages (project, seq, at, sender, recipient, text, untrusted)
     VALUES (?, (SELECT COALESCE(MAX(seq), 0) + 1 FROM project_messages WHERE project = ?), ?, ?, ?, ?, ?)`,
    ...[project, project, Date.now(), sender, recipient, text, Number(untrusted)],
  );
}

/** Oldest first. */
export async function messagesOf(reader: Reader, project: string, after = 0): Promise<ProjectMessage[]> {
  const rows = await reader.all<Omit<ProjectMessage, "untrusted"> & { untrusted: number }>(
    "SELECT seq, at, sender, recipient, text, untrusted FROM project_messages WHERE project = ? AND seq > ? ORDER BY seq",
    project,
    after,
  );
  return rows.map((row) => ({ ...row, untrusted: row.untrusted === 1 }));
}
