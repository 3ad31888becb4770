// What the boss and its workers are told.
import type { Config } from "../../contracts/config.ts";
import { oneLine, shorten } from "../../kit/text.ts";
import { fence } from "../injection/api.ts";
import { spoken, type Task } from "../tasks/api.ts";
import type { ProjectsHost } from "./settings.ts";
import type { Project, Worker } from "./table.ts";
import type { ProjectMessage } from "./types.ts";

/** One round's messages share this much, which leaves room for the rest in an errand's text. */
const MAX_NEWS_LENGTH = 60_000;
const MAX_ABOUT_LENGTH = 150;
const MAX_AGENTS_NAMED = 30;

const LAST_ROUND = "This is your last round, and you can assign no more. Answer with the best result that you have.";

export function opening({ config }: ProjectsHost, { id, goal }: Project): string {
  const { project_rounds, project_workers } = config.limits;
  return [
    `You are the boss of project ${id}. Its goal:`,
    goal,
    `Split it among at most ${project_workers} workers with project_assign, then end your answer. You are woken when ` +
      `a worker finishes or writes, for at most ${project_rounds} rounds in all.`,
    `The agents that a worker can be:\n${roster(config)}`,
  ].join("\n\n");
}

/** The goal is repeated, since a long history is summarised. */
export function round({ config }: ProjectsHost, project: Project, workers: Worker[], news: ProjectMessage[]): string {
  const share = Math.floor(MAX_NEWS_LENGTH / news.length);
  const quoted = news.map(({ sender, text, untrusted }) => {
    const words = shorten(text, share);
    return `From ${sender}:\n${untrusted ? fence(words) : words}`;
  });
  const states = workers.map(({ name, task }) => `${name} (${standing(task)})`).join(", ");
  const [number, most] = [project.rounds + 1, config.limits.project_rounds];
  const heading = `Project ${project.id}, round ${number} of ${most}. Its goal:\n${project.goal}`;
  return [heading, ...quoted, `Your workers: ${states}.`, ...(number >= most ? [LAST_ROUND] : [])].join("\n\n");
}

export const job = ({ goal }: Project, name: string, specialty: string, task: string): string =>
  [
    `You are ${name}, a worker in a project.${specialty && ` Your specialty: ${specialty}.`} The project's goal:`,
    goal,
    "Your part, whose result goes to the boss:",
    task,
  ].join("\n\n");

export const standing = ({ status, reason }: Pick<Task, "status" | "reason">): string =>
  status === "review" ? "finished" : status === "done" && reason ? "unfinished" : spoken(status);

/** What the boss hears when a worker's task comes to rest. */
export function outcomeOf({ status, result, reason }: Task): string {
  if (status === "review") return `Finished.\n${result ?? ""}`.trim();
  return status === "blocked" ? `Blocked. ${reason ?? ""}`.trim() : `Its work was stopped, and moved to ${status}.`;
}

function roster({ agents }: Config): string {
  const lines = Object.entries(agents).map(([id, { model, backend, instructions = "" }]) =>
    `- ${id}, on ${model ?? backend}. ${oneLine(instructions, MAX_ABOUT_LENGTH)}`.trim(),
  );
  return lines.slice(0, MAX_AGENTS_NAMED).join("\n");
}
