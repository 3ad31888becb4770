// Changes to the board. They touch only its tables, so they need no daemon; `dispatch` then acts on them.

import { resolveModel } from "../../contracts/backend.ts";
import type { Config } from "../../contracts/config.ts";
import type { Mandate } from "../../contracts/errand.ts";
import { RefusedError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import { suggestion } from "../../contracts/settings.ts";
import type { Tx } from "../../contracts/store.ts";
import { oneLine, storable } from "../../kit/text.ts";
import { type Author, note, PAW } from "./activity.ts";
import { type NewTask, noSuchTask, type TaskChange } from "./input.ts";
import { countWhere, findTask, lockBoard, reserveId, saveTask, type Task } from "./table.ts";
import { isActive, MAX_TITLE_LENGTH, type Status, spoken } from "./types.ts";

export const MAX_OPEN_TASKS = 1000;
const MAX_REASON_LENGTH = 500;
const DEFAULT_AGENT = "default";

const STAFFING = ["lead", "collaborators", "model"] as const;
const EDITABLE = ["title", "description", "priority", ...STAFFING] as const;

/** What the daemon and the command line both have. */
export type Desk = Pick<Host, "config" | "redact">;

/** A person, whose mandate names no agents, or an agent that acts for one. */
export interface Actor {
  name: string;
  mandate: Mandate;
}

const authorOf = ({ name, mandate }: Actor): Author => ({ name, caller: mandate.caller.id, tainted: mandate.tainted });

/** Throws unless the agents and the model are configured. */
export function checkStaff(config: Config, agents: string[], model: string | null | undefined): void {
  const known = Object.keys(config.agents);
  const unknown = agents.find((agent) => !known.includes(agent));
  if (unknown !== undefined) throw new RefusedError(`There is no agent "${unknown}". ${suggestion(unknown, known)}`);
  if (!model || (resolveModel(config, model) && !/[\s\p{Cc}]/u.test(model))) return;
  const providers = Object.keys(config.providers).join(", ") || "none";
  throw new RefusedError(`Write the model as PROVIDER/MODEL. The providers that are set up: ${providers}.`);
}

export async function createTask(
  desk: Desk,
  tx: Tx,
  actor: Actor,
  fields: NewTask,
  { id, watcher }: { id?: number; watcher?: string } = {},
): Promise<Task> {
  await lockBoard(tx);
  if ((await countWhere(tx, "status <> 'done'")) >= MAX_OPEN_TASKS) {
    throw new RefusedError(`The board holds ${MAX_OPEN_TASKS} unfinished tasks. Finish or remove some first.`);
  }
  const now = Date.now();
  const blank: Task = {
    id: id ?? (await reserveId(tx)),
    title: "",
    description: "",
    status: "inbox",
    priority: "normal",
    lead: null,
    collaborators: [],
    model: null,
    result: null,
    reason: null,
    mandate: actor.mandate,
    turn: null,
    working: null,
    again: false,
    spawned: 0,
    watcher: watcher ?? null,
    moves: 0,
    created_at: now,
    moved_at: now,
  };
  await note(tx, blank.id, authorOf(actor), "change", "created it");
  return place(tx, actor, blank, edited(desk, blank, fields), fields);
}

export async function changeTask(desk: Desk, tx: Tx, actor: Actor, id: number, change: TaskChange): Promise<Task> {
  const before = await lockTask(tx, id);
  const task = { ...edited(desk, before, change), mandate: narrowed(before.mandate, actor.mandate) };
  const fields = differences(before, task, EDITABLE);
  if (fields.length > 0) await note(tx, id, authorOf(actor), "change", `changed its ${fields.join(", ")}`);
  const comment = change.comment && clean(desk, change.comment);
  if (comment) await note(tx, id, authorOf(actor), "comment", comment);
  return place(tx, actor, before, task, { ...change, comment });
}

export async function removeTask(tx: Tx, id: number): Promise<void> {
  const task = await lockTask(tx, id);
  if (task.watcher) throw new RefusedError(`Task ${id} is part of work that is under way. Stop that first.`);
  if (task.turn) throw new RefusedError(`An agent is at work on task ${id}. Move it to the inbox first.`);
  await tx.run("DELETE FROM task_activity WHERE task = ?", id);
  await tx.run("DELETE FROM tasks WHERE id = ?", id);
}

/** Ends a watch, and with it the task, unless that was set aside. One that is cut short keeps a `reason` to say so. */
export async function releaseTask(tx: Tx, id: number, reason: string): Promise<void> {
  const task = { ...(await lockTask(tx, id)), watcher: null };
  if (task.status === "inbox" || task.status === "done") return saveTask(tx, task);
  const done = await move(tx, PAW, task, "done");
  if (task.status !== "review") await saveTask(tx, { ...done, reason: task.reason ?? reason });
}

/** Stores `task` in another column. The board must be locked. */
export async function move(tx: Tx, by: Author, task: Task, status: Status, why?: string): Promise<Task> {
  const reason = status === "blocked" && why ? oneLine(why, MAX_REASON_LENGTH) : null;
  const moved = { ...task, status, reason, again: false, moves: task.moves + 1, moved_at: Date.now() };
  await note(tx, task.id, by, "change", `moved it to ${spoken(status)}${reason ? `: ${reason}` : ""}`);
  await saveTask(tx, moved);
  return moved;
}

export async function lockTask(tx: Tx, id: number): Promise<Task> {
  await lockBoard(tx);
  const task = await findTask(tx, id);
  if (!task) throw noSuchTask(id);
  return task;
}

export const clean = ({ redact }: Desk, text: string): string => redact(storable(text));

/** Words that an agent put into a task are never acted on with more rights than that agent has. */
const narrowed = (held: Mandate, { agents, tainted }: Mandate): Mandate => ({
  ...held,
  agents: [...new Set([...held.agents, ...agents])],
  tainted: held.tainted || tainted,
});

const differences = (before: Task, after: Task, fields: readonly (keyof Task)[]): string[] =>
  fields.filter((field) => String(before[field]) !== String(after[field]));

function edited(desk: Desk, task: Task, change: TaskChange): Task {
  const { title = task.title, description = task.description, priority = task.priority } = change;
  const { lead = task.lead, model = task.model, collaborators = task.collaborators } = change;
  checkStaff(desk.config, [change.lead || [], change.collaborators ?? []].flat(), change.model);
  const line = oneLine(clean(desk, title), MAX_TITLE_LENGTH);
  if (!line) throw new RefusedError("A task needs a title.");
  return {
    ...task,
    title: line,
    description: clean(desk, description),
    priority,
    lead: lead || null,
    model: model || null,
    collaborators: [...new Set(collaborators)],
  };
}

/** Where a change leaves a task. Only the dispatcher puts one in progress, so asking for that assigns it. */
function destination(before: Task, after: Task, { status, send_back }: TaskChange): Status {
  if (status && !isActive({ status })) {
    if (send_back) throw new RefusedError(`A task cannot be both sent back and moved to ${status}.`);
    return status;
  }
  if (!isActive(before)) {
    const staffed = before.status === "inbox" && !before.lead && after.lead;
    return status || send_back || staffed ? "assigned" : before.status;
  }
  if (!after.lead && !status) return "inbox";
  return status === "assigned" || differences(before, after, STAFFING).length > 0 ? "assigned" : before.status;
}

async function place(tx: Tx, actor: Actor, before: Task, after: Task, change: TaskChange): Promise<Task> {
  const status = destination(before, after, change);
  const task = { ...after, again: status === "in_progress" && (after.again || Boolean(change.send_back)) };
  if (status === "assigned") task.lead ??= DEFAULT_AGENT;
  if (status === "assigned" && actor.mandate.agents.length === 0) task.spawned = 0;
  if (status !== before.status) return move(tx, authorOf(actor), task, status, change.comment);
  await saveTask(tx, task);
  return task;
}
