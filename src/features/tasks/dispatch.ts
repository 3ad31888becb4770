// Makes the errands match the board. It goes only by the tables, so it may run at any time and any number of times.
import * as z from "zod";
import { conversationOf } from "../../contracts/errand.ts";
import type { Host } from "../../contracts/host.ts";
import { finalMessage } from "../../contracts/message.ts";
import type { Tx } from "../../contracts/store.ts";
import { escapeMarkdown } from "../../kit/text.ts";
import { renewMandate } from "../access/api.ts";
import { type Author, activityOf, PAW } from "./activity.ts";
import { MAX_OPEN_TASKS, move } from "./board.ts";
import { briefFor } from "./brief.ts";
import { refOf, tasksAbove } from "./lineage.ts";
import { UNANNOUNCED, UNWANTED, WAITING } from "./schema.ts";
import { settings } from "./settings.ts";
import { countWhere, firstWhere, lockBoard, saveTask, type Task, tasksWhere } from "./table.ts";
import { FEATURE } from "./types.ts";

/** The reason of a task that was stopped from outside the board. */
export const STOPPED = "It was stopped, along with the work that it came from.";

/** Collaborators go first, one after another, so that the lead has what they found. */
export const crewOf = ({ lead, collaborators }: Task): string[] => [
  ...collaborators.filter((agent) => agent !== lead),
  ...(lead ? [lead] : []),
];

export async function dispatch(host: Host, tx: Tx): Promise<void> {
  await lockBoard(tx);
  // Stopping an errand ends those below it, which dispatch in turn. So no list is kept from one step to the next.
  for (let task = await firstWhere(tx, UNWANTED); task; task = await firstWhere(tx, UNWANTED)) {
    await saveTask(tx, { ...task, turn: null, working: null });
    const conversation = conversationOf({ feature: FEATURE, ref: refOf(task.id, task.working ?? "") });
    await stopWaiting(tx, conversation);
    await host.stopTurn(tx, conversation, () => true);
  }
  const { concurrent_tasks } = z.object(settings.limits).parse(host.config.limits);
  while ((await countWhere(tx, "status = 'in_progress'")) < concurrent_tasks) {
    const task = await firstWhere(tx, WAITING);
    if (!task) break;
    await handTo(host, tx, await move(tx, PAW, task, "in_progress"), crewOf(task)[0] ?? "");
  }
  const sql = `UPDATE tasks SET announced = moves WHERE ${UNANNOUNCED} RETURNING id, watcher`;
  for (const { id, watcher } of await tx.all<{ id: number; watcher: string }>(sql)) {
    await host.queueJob(tx, { name: watcher, lane: watcher, payload: id });
  }
  host.changed(tx);
}

/** Blocks the tasks that came through a conversation and still wait, or stopping it would only make room for them. */
export async function stopWaiting(tx: Tx, conversation: string | undefined): Promise<void> {
  if (conversation === undefined) return;
  for (const task of await tasksWhere(tx, WAITING, MAX_OPEN_TASKS)) {
    if (task.mandate.conversations.includes(conversation)) await move(tx, PAW, task, "blocked", STOPPED);
  }
}

/** Queues one agent's errand for a task that is in progress, or blocks the task if that cannot be. */
export async function handTo(host: Host, tx: Tx, task: Task, agent: string): Promise<void> {
  const mandate = await renewMandate(tx, host.config, task.mandate);
  if (mandate?.caller.role !== "owner") {
    return finish(host, tx, PAW, task, `${task.mandate.caller.id}, who asked for it, is no longer an owner.`);
  }
  if (!Object.hasOwn(host.config.agents, agent)) {
    return finish(host, tx, PAW, task, `There is no agent "${agent}" any more. Choose another.`);
  }
  const turn = await host.queueTurn(tx, {
    feature: FEATURE,
    ref: refOf(task.id, agent),
    label: `task ${task.id}`,
    mandate,
    agent,
    model: task.model ?? undefined,
    text: briefFor(task, agent, await activityOf(tx, task.id)),
  });
  await saveTask(tx, { ...task, turn, working: agent });
}

/** Ends the work in review, or blocked if there is a `problem`. A chat that asked for the task hears of it. */
export async function finish(host: Host, tx: Tx, by: Author, task: Task, problem?: string): Promise<void> {
  const { id, title, result, reason, mandate } = await move(tx, by, task, problem ? "blocked" : "review", problem);
  if (task.watcher || mandate.conversations.length === 0 || tasksAbove(mandate).length > 0) return;
  if ((await renewMandate(tx, host.config, mandate))?.caller.role !== "owner") return;
  const news = reason ? `is blocked: ${escapeMarkdown(reason)}` : `is ready for review.\n\n${result}`;
  await host.send(tx, finalMessage(mandate.from, `Task ${id}, "${escapeMarkdown(title)}", ${news}`));
}
