import type { Host } from "../../contracts/host.ts";
import type { HttpCall, HttpRoute } from "../../contracts/http.ts";
import { oneAtATime } from "../../kit/time.ts";
import { AGENTS_PATH, CHANNELS_PATH, CONFIG_PATH } from "./types.ts";

type Handler = (host: Host, call: HttpCall) => Promise<unknown>;

/** What the dashboard's own pages ask for. types.ts gives the bodies. */
export function routes(host: Host): HttpRoute[] {
  // A change first checks that nothing else came between, so two must not overlap.
  const inOrder = host.lasting(oneAtATime);
  const agents = (): Promise<typeof import("./agents.ts")> => import("./agents.ts");
  const config = (): Promise<typeof import("./config-file.ts")> => import("./config-file.ts");
  const route = (method: HttpRoute["method"], path: string, load: () => Promise<Handler>): HttpRoute => ({
    method,
    path,
    access: "owner",
    async handle(call) {
      const handler = await load();
      if (method === "GET") return Response.json(await handler(host, call));
      const body = await inOrder(() => handler(host, call));
      host.changed();
      return Response.json(body);
    },
  });
  return [
    route("GET", "/api/v1/features", async () => async () => ({ unused: await host.unusedFeatures() })),
    route("POST", AGENTS_PATH, async () => (await agents()).add),
    route("GET", `${AGENTS_PATH}/:name`, async () => (await agents()).read),
    route("POST", `${AGENTS_PATH}/:name`, async () => (await agents()).edit),
    route("POST", `${AGENTS_PATH}/:name/files/:file`, async () => (await agents()).editFile),
    route("GET", CONFIG_PATH, async () => (await config()).read),
    route("POST", CONFIG_PATH, async () => (await config()).save),
    route("POST", `${CHANNELS_PATH}/:name`, async () => (await import("./channels.ts")).switchChannel),
  ];
}
