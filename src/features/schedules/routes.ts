import * as z from "zod";
import { type HttpCall, type HttpRoute, readBody } from "../../contracts/http.ts";
import type { SchedulesHost } from "./settings.ts";
import { CHANGES } from "./types.ts";

const MAX_LISTED = 100;

type Handler = (owner: typeof import("./owner.ts"), call: HttpCall) => Promise<unknown>;

const query = ({ request }: HttpCall, name: string): string | undefined =>
  new URL(request.url).searchParams.get(name) || undefined;

export function routes(host: SchedulesHost): HttpRoute[] {
  const route = (method: HttpRoute["method"], path: string, handle: Handler): HttpRoute => ({
    method,
    path: `/api/v1/schedules${path}`,
    access: "owner",
    async handle(call) {
      const answer = await handle(await import("./owner.ts"), call);
      if (method === "POST") host.changed();
      const redacted = (_key: string, value: unknown): unknown =>
        typeof value === "string" ? host.redact(value) : value;
      return new Response(JSON.stringify(answer, redacted), { headers: { "content-type": "application/json" } });
    },
  });
  return [
    route("GET", "", ({ list }, call) => list(host, query(call, "search") ?? "", MAX_LISTED)),
    route("GET", "/runs", async ({ runs }, call) => ({ runs: await runs(host, query(call, "schedule")) })),
    route("POST", "", async ({ add }, { request }) => add(host, await readBody(request, z.unknown()))),
    route("POST", "/:id", async ({ change }, { request, params: { id = "" } }) => {
      const { action } = await readBody(request, z.object({ action: z.enum(CHANGES) }));
      return change(host, id, action);
    }),
    {
      method: "POST",
      path: "/hooks/schedules/:id",
      access: "public",
      handle: async (call) => (await import("./webhook.ts")).receive(host, call),
    },
  ];
}
