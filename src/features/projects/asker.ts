// What the tools of whoever asks for a project do.
import { RefusedError } from "../../contracts/errors.ts";
import { mandateOf, type ToolContext, type ToolOutput, type ToolResult } from "../../contracts/tool.ts";
import { oneLine } from "../../kit/text.ts";
import { onlyChatOf, tasksAbove } from "../tasks/api.ts";
import { standing } from "./brief.ts";
import type { NewProject } from "./input.ts";
import { newProjectId, start, stop } from "./rounds.ts";
import type { ProjectsHost } from "./settings.ts";
import type { ProjectView } from "./types.ts";
import { listProjects, readProject } from "./views.ts";

const MAX_GOAL_SHOWN = 200;

export function begin(host: ProjectsHost, fields: NewProject, { turn, past }: ToolContext): ToolResult {
  const [id, mandate] = [newProjectId(), mandateOf(turn, past)];
  if (tasksAbove(mandate).length > 0) throw new RefusedError("Work on a task cannot start a project.");
  return {
    text: `Project ${id} has started. Its result will be posted in this chat: do not wait for it.`,
    commit: (tx) => start(host, tx, id, fields, mandate),
  };
}

export async function end(host: ProjectsHost, id: string, { turn }: ToolContext): Promise<ToolResult> {
  await readProject(host, id, onlyChatOf(turn));
  return { text: `Project ${id} is stopped.`, commit: (tx) => stop(host, tx, id) };
}

export async function status(host: ProjectsHost, id: string | undefined, { turn }: ToolContext): Promise<ToolOutput> {
  const chat = onlyChatOf(turn);
  const projects = id ? [await readProject(host, id, chat)] : await listProjects(host, chat);
  const distrust = projects.some(({ untrusted }) => untrusted) ? "suspect" : undefined;
  return { text: projects.map(id ? inFull : headline).join("\n") || "No projects.", distrust };
}

const headline = ({ id, state, goal }: ProjectView): string => `${id} (${state}): ${oneLine(goal, MAX_GOAL_SHOWN)}`;

const inFull = (project: ProjectView): string =>
  [
    headline(project),
    `Boss: ${project.boss}, round ${project.rounds} of ${project.max_rounds}`,
    ...project.workers.map(({ task }) => `- Task ${task.id}, ${task.title} (${standing(task)})`),
    ...(project.result ? [`Result:\n${project.result}`] : []),
  ].join("\n");
