import type { Host } from "../../contracts/host.ts";
import type { HttpRoute } from "../../contracts/http.ts";
import { TASKS_PATH } from "./types.ts";

/** Has the daemon act on what the command line changed. */
export const NUDGE_PATH = `${TASKS_PATH}/dispatch`;

export function routes(host: Host): HttpRoute[] {
  const route = (method: HttpRoute["method"], path: string, name: keyof typeof import("./handlers.ts")): HttpRoute => ({
    method,
    path,
    access: "owner",
    handle: async (call) => Response.json(await (await import("./handlers.ts"))[name](host, call)),
  });
  return [
    route("GET", TASKS_PATH, "list"),
    route("POST", TASKS_PATH, "add"),
    route("POST", NUDGE_PATH, "catchUp"),
    route("GET", `${TASKS_PATH}/:id`, "show"),
    route("POST", `${TASKS_PATH}/:id`, "edit"),
    route("DELETE", `${TASKS_PATH}/:id`, "remove"),
  ];
}
