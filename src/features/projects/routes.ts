import { type HttpCall, type HttpRoute, readBody } from "../../contracts/http.ts";
import { OWNER } from "../tasks/api.ts";
import { newProject, projectId } from "./input.ts";
import { newProjectId, start, stop } from "./rounds.ts";
import type { ProjectsHost } from "./settings.ts";
import { PROJECTS_PATH } from "./types.ts";
import { listProjects, readProject } from "./views.ts";

const idIn = ({ params }: HttpCall): string => projectId.safeParse(params.id).data ?? "";

const route = (method: HttpRoute["method"], path: string, answer: (call: HttpCall) => Promise<object>): HttpRoute => ({
  method,
  path: PROJECTS_PATH + path,
  access: "owner",
  handle: async (call) => Response.json(await answer(call)),
});

export const routes = (host: ProjectsHost): HttpRoute[] => [
  route("GET", "", async () => ({ projects: await listProjects(host) })),
  route("GET", "/:id", (call) => readProject(host, idIn(call))),
  route("POST", "", async ({ request }) => {
    const [id, fields] = [newProjectId(), await readBody(request, newProject)];
    await host.store.write((tx) => start(host, tx, id, fields, OWNER.mandate));
    return readProject(host, id);
  }),
  route("POST", "/:id/stop", async (call) => {
    await host.store.write((tx) => stop(host, tx, idIn(call)));
    return readProject(host, idIn(call));
  }),
];
