// What the tools do. All work that one task sets off draws on that task's allowance, so every chain of tasks ends.

import type { Mandate } from "../../contracts/errand.ts";
import { RefusedError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import { conversationId } from "../../contracts/message.ts";
import type { Reader, Tx } from "../../contracts/store.ts";
import { type Effects, mandateOf, type ToolContext, type ToolOutput, type ToolResult } from "../../contracts/tool.ts";
import type { Turn } from "../../contracts/turn.ts";
import { shorten } from "../../kit/text.ts";
import { activityOf } from "./activity.ts";
import { type Actor, changeTask, createTask, lockTask } from "./board.ts";
import { dispatch } from "./dispatch.ts";
import { type NewTask, noSuchTask, type TaskChange, type TaskFilter } from "./input.ts";
import { onlyChatOf, tasksAbove } from "./lineage.ts";
import { findTask, reserveId, searchTasks, type Task } from "./table.ts";
import { isActive, spoken } from "./types.ts";

const MAX_DEPTH = 3;
const MAX_SPAWNED = 20;
const MAX_MADE_IN_A_TURN = 20;
const MAX_LISTED = 50;
const MAX_ENTRIES_SHOWN = 10;
const MAX_ENTRY_LENGTH = 1000;

const OWN_TASK =
  "You are working for this task, so you can only comment on it. It moves when its lead answers: to review, or to " +
  'blocked if the answer starts with "BLOCKED:".';

const actorOf = ({ turn, past }: ToolContext): Actor => ({ name: turn.agent, mandate: mandateOf(turn, past) });

export async function create(host: Host, fields: NewTask, context: ToolContext): Promise<ToolResult> {
  const actor = actorOf(context);
  if (context.past.calls.filter(({ name, failed }) => name === "task_create" && !failed).length >= MAX_MADE_IN_A_TURN) {
    throw new RefusedError(`One turn may create ${MAX_MADE_IN_A_TURN} tasks.`);
  }
  if (tasksAbove(actor.mandate).length >= MAX_DEPTH) {
    throw new RefusedError(`Tasks go only ${MAX_DEPTH} deep. Do this part yourself.`);
  }
  const id = await host.store.write(reserveId);
  const starts = fields.status ? isActive({ status: fields.status }) : Boolean(fields.lead);
  return {
    text: `Created task ${id}. ${starts ? "It runs in the background: do not wait for it." : "It is not assigned."}`,
    async commit(tx) {
      await charge(tx, actor.mandate);
      await createTask(host, tx, actor, fields, { id });
      await dispatch(host, tx);
    },
  };
}

/** A group's task is read and reported there, so to write into it from elsewhere is to write to that group. */
export async function assess({ store }: Host, id: number, change: TaskChange, turn: Turn): Promise<Partial<Effects>> {
  const { from, direct } = (await visible(store, id, turn)).mandate;
  const elsewhere = !direct && conversationId(from) !== conversationId(turn.message.from);
  const writes = change.title || change.description || change.comment || change.model;
  return elsewhere && writes ? { risk: "external", outward: true, scope: conversationId(from) } : {};
}

export async function update(host: Host, id: number, change: TaskChange, context: ToolContext): Promise<ToolResult> {
  const actor = actorOf(context);
  await visible(host.store, id, context.turn);
  const { comment, ...rest } = change;
  if (tasksAbove(actor.mandate).includes(id) && Object.values(rest).some(Boolean)) throw new RefusedError(OWN_TASK);
  if (change.status === "blocked" && !comment) throw new RefusedError("Say in `comment` why it is blocked.");
  return {
    text: `Updated task ${id}.`,
    async commit(tx) {
      const before = await lockTask(tx, id);
      const task = await changeTask(host, tx, actor, id, change);
      if (isActive(task) && (task.moves > before.moves || change.send_back)) await charge(tx, actor.mandate);
      await dispatch(host, tx);
    },
  };
}

export async function list({ store, config }: Host, filter: TaskFilter, { turn }: ToolContext): Promise<ToolOutput> {
  const found = await searchTasks(store, { ...filter, chat: onlyChatOf(turn) }, MAX_LISTED + 1);
  const tasks = found.slice(0, MAX_LISTED);
  const more = found.length > tasks.length ? ["There are more. Search, or name a status."] : [];
  const lines = tasks.length > 0 ? tasks.map(headline) : ["No tasks."];
  return shown(tasks, [...lines, ...more, `Agents: ${Object.keys(config.agents).join(", ")}`]);
}

export async function show({ store }: Host, id: number, { turn }: ToolContext): Promise<ToolOutput> {
  const task = await visible(store, id, turn);
  const entries = (await activityOf(store, id)).slice(-MAX_ENTRIES_SHOWN);
  const feed = entries.map(({ actor, text }) => `- ${actor}: ${shorten(text, MAX_ENTRY_LENGTH)}`);
  return shown([task], [headline(task), task.description, task.result ? `Result:\n${task.result}` : "", ...feed]);
}

const shown = (tasks: Task[], lines: string[]): ToolOutput => ({
  text: lines.filter(Boolean).join("\n"),
  distrust: tasks.some(({ mandate }) => mandate.tainted) ? "suspect" : undefined,
});

function headline({ id, title, status, priority, lead, collaborators, model, reason }: Task): string {
  const helpers = collaborators.length > 0 && `with ${collaborators.join(" and ")}`;
  const facts = [spoken(status), priority, lead && `lead ${lead}`, helpers, model, reason].filter(Boolean);
  return `Task ${id}: ${title} (${facts.join(", ")})`;
}

async function visible(reader: Reader, id: number, turn: Turn): Promise<Task> {
  const [task, chat] = [await findTask(reader, id), onlyChatOf(turn)];
  if (!task || (chat && chat !== conversationId(task.mandate.from))) throw noSuchTask(id);
  return task;
}

async function charge(tx: Tx, mandate: Mandate): Promise<void> {
  const [root] = tasksAbove(mandate);
  if (root === undefined) return;
  await lockTask(tx, root);
  if (await tx.run("UPDATE tasks SET spawned = spawned + 1 WHERE id = ? AND spawned < ?", root, MAX_SPAWNED)) return;
  throw new RefusedError(
    `Task ${root} has already led to ${MAX_SPAWNED} others, which is the most. Finish with those.`,
  );
}
