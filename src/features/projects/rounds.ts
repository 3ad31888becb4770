// A project's life. The boss works in rounds, each an errand; between them it is only a row, and holds nothing.

import { conversationOf, type Mandate, type Report } from "../../contracts/errand.ts";
import { RefusedError } from "../../contracts/errors.ts";
import { finalMessage } from "../../contracts/message.ts";
import type { Tx } from "../../contracts/store.ts";
import { randomCode } from "../../kit/secret.ts";
import { escapeMarkdown, oneLine, shorten } from "../../kit/text.ts";
import { renewMandate } from "../access/api.ts";
import { checkStaff, clean, dispatch, isActive, lockBoard, releaseTask, STOPPED } from "../tasks/api.ts";
import { opening, outcomeOf, round } from "./brief.ts";
import type { NewProject } from "./input.ts";
import type { ProjectsHost } from "./settings.ts";
import {
  lockActive,
  lockProject,
  messagesOf,
  type Project,
  post,
  projectsWhere,
  saveProject,
  type Worker,
  workerOn,
  workersOf,
} from "./table.ts";
import { BOSS, FEATURE, type ProjectMessage, type State } from "./types.ts";

const MAX_ACTIVE = 10;
const MAX_REPLY_LENGTH = 20_000;
const MAX_HEADING_LENGTH = 80;
const ID_LENGTH = 8;

export const newProjectId = (): string => randomCode(ID_LENGTH);

export async function start(
  host: ProjectsHost,
  tx: Tx,
  id: string,
  fields: NewProject,
  mandate: Mandate,
): Promise<void> {
  const [boss, model] = [fields.boss || (mandate.agents.at(-1) ?? "default"), fields.model || null];
  checkStaff(host.config, [boss], model);
  await lockBoard(tx);
  if ((await projectsWhere(tx, "state = 'active'", MAX_ACTIVE)).length >= MAX_ACTIVE) {
    throw new RefusedError(`${MAX_ACTIVE} projects are under way, which is the most. Wait for one, or stop it.`);
  }
  const fresh = { state: "active", result: null, turn: null, rounds: 0, read_up_to: 0 } as const;
  const project = { ...fresh, id, goal: clean(host, fields.goal), boss, model, mandate, created_at: Date.now() };
  await wake(host, tx, project, opening(host, project));
}

export async function stop(host: ProjectsHost, tx: Tx, id: string): Promise<void> {
  await close(host, tx, await lockActive(tx, id), "stopped", null);
}

export async function workerMoved(host: ProjectsHost, task: number): Promise<void> {
  await host.store.write(async (tx) => {
    const worker = await workerOn(tx, task);
    const project = worker && (await lockProject(tx, worker.project));
    if (project?.state === "active") await advance(host, tx, project);
  });
}

/** Ends a round. */
export async function conclude(host: ProjectsHost, report: Report, tx: Tx): Promise<void> {
  const found = await lockProject(tx, report.errand.ref);
  if (found?.state !== "active" || found.turn !== report.turn) return;
  // The project is about to be erased too.
  if (report.outcome === "ignored" && report.reason === "erased") return;
  const project = { ...exposed(found, report.tainted), turn: null };
  if (report.outcome === "ignored") return close(host, tx, project, "stopped", null);
  const reply = shorten(clean(host, report.reply ?? ""), MAX_REPLY_LENGTH);
  if (report.outcome === "failed") return close(host, tx, project, "failed", reply);
  await saveProject(tx, project);
  await advance(host, tx, project, reply);
}

/** Wakes the boss if there is news for it. `reply` ended its round just now, and is the result if nothing is to come. */
export async function advance(host: ProjectsHost, tx: Tx, project: Project, reply?: string): Promise<void> {
  host.changed(tx);
  const workers = await hear(tx, project);
  if (workers.some(({ task }) => task.reason === STOPPED)) return close(host, tx, project, "stopped", null);
  if (project.turn) return;
  const news = await newsFor(tx, project);
  const busy = workers.some(({ task }) => isActive(task));
  const left = host.config.limits.project_rounds - project.rounds;
  if (reply !== undefined && (left <= 0 || (!busy && news.length === 0)))
    return close(host, tx, project, "done", reply);
  if (reply)
    await post(tx, project.id, { sender: BOSS, recipient: null, text: reply, untrusted: project.mandate.tainted });
  const last = news.at(-1);
  // The last round is kept until every worker has finished, so that their work is not lost.
  if (!last || (busy && left <= 1)) return;
  const tainted = news.some(({ untrusted }) => untrusted);
  await wake(host, tx, { ...exposed(project, tainted), read_up_to: last.seq }, round(host, project, workers, news));
}

/** Posts the outcome of each worker that has come to rest since it was last heard. Resolves to all the workers. */
export async function hear(tx: Tx, { id }: Project): Promise<Worker[]> {
  const workers = await workersOf(tx, id);
  for (const { name, task, heard } of workers.filter(({ task, heard }) => !isActive(task) && task.moves > heard)) {
    await tx.run("UPDATE project_workers SET heard = ? WHERE task = ?", task.moves, task.id);
    // Work takes a move to start and another to end. A single one, such as from review to done, is no news.
    if (task.moves === heard + 1) continue;
    await post(tx, id, { sender: name, recipient: BOSS, text: outcomeOf(task), untrusted: task.mandate.tainted });
  }
  return workers;
}

/** Ends the workers, and tells whoever asked. A boss that closes the project itself is left to finish its round. */
export async function close(
  host: ProjectsHost,
  tx: Tx,
  project: Project,
  state: Exclude<State, "active">,
  result: string | null,
): Promise<void> {
  const { id, goal, mandate } = project;
  await saveProject(tx, { ...project, state, result, turn: null });
  for (const { task } of await workersOf(tx, id)) await releaseTask(tx, task.id, `Its project is ${state}.`);
  if (state === "stopped") await host.stopTurn(tx, conversationOf({ feature: FEATURE, ref: id }), () => true);
  await dispatch(host, tx);
  host.changed(tx);
  if ((await renewMandate(tx, host.config, mandate))?.caller.role !== "owner") return;
  const verdict = { done: "is done", failed: "has failed", stopped: "was stopped" }[state];
  const heading = `Project ${id}, "${escapeMarkdown(oneLine(goal, MAX_HEADING_LENGTH))}", ${verdict}.`;
  await host.send(tx, finalMessage(mandate.from, result ? `${heading}\n\n${result}` : heading));
}

/** The boss's history keeps what it has read, so once it is untrusted it stays so. */
export const exposed = (project: Project, tainted: boolean): Project =>
  tainted ? { ...project, mandate: { ...project.mandate, tainted } } : project;

const newsFor = async (tx: Tx, { id, read_up_to }: Project): Promise<ProjectMessage[]> =>
  (await messagesOf(tx, id, read_up_to)).filter(({ recipient }) => recipient === BOSS);

async function wake(host: ProjectsHost, tx: Tx, project: Project, text: string): Promise<void> {
  const { id, boss, model } = project;
  const mandate = await renewMandate(tx, host.config, project.mandate);
  if (mandate?.caller.role !== "owner") {
    return close(host, tx, project, "failed", `${project.mandate.caller.id}, who asked for it, is no longer an owner.`);
  }
  const errand = { feature: FEATURE, ref: id, label: `project ${id}`, agent: boss, model: model ?? undefined };
  const turn = await host.queueTurn(tx, { ...errand, mandate, text });
  await saveProject(tx, { ...project, turn, rounds: project.rounds + 1 });
  host.changed(tx);
}
