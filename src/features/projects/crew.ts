// What the boss's and the workers' tools do.
import { RefusedError } from "../../contracts/errors.ts";
import type { Tx } from "../../contracts/store.ts";
import { mandateOf, type ToolContext, type ToolResult } from "../../contracts/tool.ts";
import { oneLine } from "../../kit/text.ts";
import { type Actor, changeTask, clean, createTask, dispatch, taskOf } from "../tasks/api.ts";
import { job } from "./brief.ts";
import type { Assignment, Closing } from "./input.ts";
import { advance, close, exposed, hear } from "./rounds.ts";
import { type ProjectsHost, WORKER_MOVED } from "./settings.ts";
import { lockActive, noSuchProject, type Project, post, workerOn } from "./table.ts";
import { BOSS } from "./types.ts";

const MAX_MESSAGES_IN_A_TURN = 3;
const MAX_TITLE_LENGTH = 80;

const projectOf = (tx: Tx, { turn }: ToolContext): Promise<Project> => lockActive(tx, turn.errand?.ref ?? "");

const titleOf = (host: ProjectsHost, { worker, task }: Assignment): string =>
  `${worker}: ${oneLine(clean(host, task), MAX_TITLE_LENGTH)}`;

export function assign(host: ProjectsHost, order: Assignment, context: ToolContext): ToolResult {
  const { worker: name, task, agent, model } = order;
  const boss = { name: BOSS, mandate: mandateOf(context.turn, context.past) };
  return {
    text: `${name} has it. You will be woken with its report, so end your answer once you have assigned all for now.`,
    async commit(tx) {
      const project = await projectOf(tx, context);
      const { project_rounds, project_workers } = host.config.limits;
      if (project.rounds >= project_rounds) throw new RefusedError("This is your last round. Answer with the result.");
      // A report that has just come in is heard first, or sending its worker back would hide it.
      const workers = await hear(tx, project);
      const known = workers.find((worker) => worker.name === name);
      if (known) {
        const change = { comment: task, send_back: true, lead: agent || undefined, model: model || undefined };
        await changeTask(host, tx, boss, known.task.id, { ...change, title: titleOf(host, order) });
      } else if (workers.length < project_workers) await hire(host, tx, project, boss, order);
      else throw new RefusedError(`You have ${project_workers} workers, which is the most. Give this to one of them.`);
      await post(tx, project.id, {
        sender: BOSS,
        recipient: name,
        text: clean(host, task),
        untrusted: boss.mandate.tainted,
      });
      await dispatch(host, tx);
      host.changed(tx);
    },
  };
}

async function hire(host: ProjectsHost, tx: Tx, project: Project, boss: Actor, order: Assignment): Promise<void> {
  const { worker: name, task, agent, model } = order;
  const specialty = clean(host, order.specialty ?? "");
  const title = titleOf(host, order);
  const fields = { title, description: job(project, name, specialty, task), lead: agent || project.boss, model };
  const { id } = await createTask(host, tx, boss, fields, { watcher: WORKER_MOVED });
  const sql = "INSERT INTO project_workers (task, project, name, specialty, heard) VALUES (?, ?, ?, ?, 0)";
  await tx.run(sql, id, project.id, name, specialty);
}

export function finish(host: ProjectsHost, { result, failed }: Closing, context: ToolContext): ToolResult {
  const { tainted } = mandateOf(context.turn, context.past);
  return {
    text: "The project is closed, and its result is sent. End your answer.",
    commit: async (tx) =>
      close(host, tx, exposed(await projectOf(tx, context), tainted), failed ? "failed" : "done", clean(host, result)),
  };
}

export function tellBoss(host: ProjectsHost, text: string, { turn, past }: ToolContext): ToolResult {
  if (past.calls.filter(({ name, failed }) => name === "project_message" && !failed).length >= MAX_MESSAGES_IN_A_TURN) {
    throw new RefusedError(`You have sent ${MAX_MESSAGES_IN_A_TURN} messages. Put the rest in your answer.`);
  }
  return {
    text: "Sent. Carry on: any reply comes after you have answered.",
    async commit(tx) {
      const worker = await workerOn(tx, taskOf(turn.errand) ?? 0);
      if (!worker) throw noSuchProject();
      const project = await lockActive(tx, worker.project);
      const untrusted = mandateOf(turn, past).tainted;
      await post(tx, project.id, { sender: worker.name, recipient: BOSS, text: clean(host, text), untrusted });
      await advance(host, tx, project);
    },
  };
}
