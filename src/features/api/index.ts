import * as z from "zod";
import { HttpError } from "../../contracts/errors.ts";
import type { Health, TimedEvent } from "../../contracts/events.ts";
import { defineFeature } from "../../contracts/feature.ts";
import { checked, readQuery } from "../../contracts/http.ts";
import { chatName } from "../../contracts/mailbox.ts";
import { eventStream } from "../../kit/sse.ts";
import { API_OWNER } from "../access/api.ts";
import { Activity } from "./activity.ts";
import { type Hub, OWNER } from "./hub.ts";

const isReady = ({ store, channels }: Health): boolean =>
  store.state === "ok" && Object.values(channels).every(({ state }) => state === "connected");

/** Health checks, status, activity and the owner's chat, over HTTP and the NDJSON protocol. */
export const api = defineFeature({
  name: "api",
  setup(host) {
    const hub = host.lasting<Hub>(() => ({ host, activity: new Activity() }));
    const { activity } = hub;
    host.onEvent((event) => activity.add(event));
    const mailbox = host.mailbox(API_OWNER.channel);
    return {
      // Not during setup, since a reload that fails must leave open sockets as they are.
      async service() {
        hub.host = host;
      },
      routes: [
        { method: "GET", path: "/healthz", access: "public", handle: () => new Response("ok\n") },
        {
          method: "GET",
          path: "/readyz",
          access: "public",
          handle: () =>
            isReady(host.health()) ? new Response("ready\n") : new Response("not ready\n", { status: 503 }),
        },
        {
          method: "GET",
          path: "/api/v1/status",
          access: "owner",
          handle: async () => Response.json(await host.status()),
        },
        {
          method: "GET",
          path: "/api/v1/events",
          access: "owner",
          handle({ request }) {
            const { recent } = readQuery(request, z.object({ recent: z.stringbool().default(false) }));
            return eventStream<TimedEvent>((send) => {
              if (recent) for (const { event } of activity.recent()) send(event);
              return activity.listen(({ event }) => send(event));
            });
          },
        },
        {
          method: "POST",
          path: "/api/v1/messages",
          access: "owner",
          handle: ({ request }) => mailbox.post(request, () => OWNER),
        },
        {
          method: "GET",
          path: "/api/v1/chats/:chat",
          access: "owner",
          handle: ({ params }) => mailbox.follow(checked(z.object({ chat: chatName }), params).chat),
        },
        {
          method: "GET",
          path: "/api/v1/attachments/:ref",
          access: "owner",
          async handle({ params: { ref = "" } }) {
            const bytes = /^\w+$/.test(ref) && (await host.files.read(ref));
            if (!bytes) throw new HttpError(404, "That file is no longer kept.");
            // An agent made it, so a browser must never show it as a page of paw's.
            const headers = { "content-type": "application/octet-stream", "content-disposition": "attachment" };
            return new Response(new Uint8Array(bytes), { headers });
          },
        },
        {
          method: "GET",
          path: "/api/v1/openapi.json",
          access: "owner",
          handle: async () => Response.json((await import("./openapi.ts")).openApi(host.routes())),
        },
        {
          method: "GET",
          path: "/ws",
          access: "owner",
          handle() {
            throw new HttpError(426, "This is a WebSocket. If a proxy is in between, let it pass upgrades on.");
          },
          async connect(peer) {
            const session = new (await import("./session.ts")).Session(hub, peer);
            return (text) => session.receive(text);
          },
        },
      ],
    };
  },
});
