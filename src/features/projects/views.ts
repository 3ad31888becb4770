import { conversationId } from "../../contracts/message.ts";
import { cardOf } from "../tasks/api.ts";
import type { ProjectsHost } from "./settings.ts";
import { findProject, messagesOf, noSuchProject, type Project, projectsWhere, workersOf } from "./table.ts";
import type { ProjectDetail, ProjectView } from "./types.ts";

const MAX_LISTED = 20;

/** `chat` keeps to those that were asked for there. */
export async function listProjects(host: ProjectsHost, chat?: string): Promise<ProjectView[]> {
  const projects = await (chat
    ? projectsWhere(host.store, "chat = ?", MAX_LISTED, chat)
    : projectsWhere(host.store, "1 = 1", MAX_LISTED));
  return Promise.all(projects.map((project) => viewOf(host, project)));
}

export async function readProject(host: ProjectsHost, id: string, chat?: string): Promise<ProjectDetail> {
  const project = await findProject(host.store, id);
  if (!project || (chat && chat !== conversationId(project.mandate.from))) throw noSuchProject();
  return { ...(await viewOf(host, project)), messages: await messagesOf(host.store, id) };
}

async function viewOf({ store, config }: ProjectsHost, project: Project): Promise<ProjectView> {
  const { mandate, turn, read_up_to: _seq, ...shown } = project;
  const workers = await workersOf(store, project.id);
  return {
    ...shown,
    thinking: turn !== null,
    max_rounds: config.limits.project_rounds,
    chat: conversationId(mandate.from),
    untrusted: mandate.tainted || workers.some(({ task }) => task.mandate.tainted),
    workers: workers.map(({ name, specialty, task }) => ({ name, specialty, task: cardOf(task) })),
  };
}
