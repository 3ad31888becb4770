import type { IncomingMessage, RequestListener } from "node:http";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import type { HookCall } from "../contracts/adapter.ts";
import { HttpError, RefusedError, StoreUnavailableError } from "../contracts/errors.ts";
import { bearerToken, type HttpRoute } from "../contracts/http.ts";
import type { Log } from "../contracts/log.ts";
import { errorMessage } from "../kit/errors.ts";
import { readAtMost, TooLargeError } from "../kit/response.ts";
import { SECOND } from "../kit/time.ts";
import { clientAddress, isOwnHost, isOwnOrigin, type Site } from "./origin.ts";

const MAX_BODY_BYTES = 1024 * 1024;

/** How often the token of an open stream or socket is checked again. */
export const RECHECK_MS = 2 * SECOND;

export interface AppOptions {
  server: Site;
  routes: HttpRoute[];
  isOwner(token: string): Promise<boolean>;
  hook(channel: string, call: HookCall): Promise<Response>;
  redact(text: string): string;
  log: Log;
}

type Exchange = Context<{ Bindings: HttpBindings }>;

/** Mounts the features' routes and the channels' hooks, behind the checks that they all share. */
export function createApp(options: AppOptions): RequestListener {
  const { server } = options;
  const app = new Hono<{ Bindings: HttpBindings }>();
  const addressOf = ({ env, req }: Exchange): string =>
    clientAddress(server, env.incoming.socket.remoteAddress ?? "", req.raw.headers);

  for (const route of options.routes) {
    app.on(route.method, route.path, async (exchange) => {
      await authorise(options, route, exchange.req.raw);
      const response = await route.handle({
        request: await buffered(exchange),
        params: exchange.req.param(),
        address: addressOf(exchange),
      });
      if (route.access === "owner" && isEventStream(response)) dropWhenRevoked(options, exchange);
      return droppedIfStalled(exchange, response);
    });
  }
  app.all("/hooks/:channel/*", async (exchange) => {
    const response = await options.hook(exchange.req.param("channel"), {
      request: await buffered(exchange),
      path: exchange.req.path.replace(/^\/hooks\/[^/]+/, ""),
      address: addressOf(exchange),
      sameOrigin: isOwnOrigin(server, exchange.req.raw.headers),
    });
    return droppedIfStalled(exchange, response);
  });
  app.notFound(() => errorResponse(options, new HttpError(404, "Not found.")));
  app.onError((error) => errorResponse(options, error));

  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  return (request, response) => {
    response.setHeader("x-content-type-options", "nosniff").setHeader("cache-control", "no-store");
    void listener(request, response);
  };
}

export async function authorise(
  { server, isOwner }: AppOptions,
  { access }: HttpRoute,
  request: Request,
): Promise<void> {
  if (access === "public") return;
  if (!isOwnHost(server, request.headers.get("host"))) {
    throw new HttpError(403, "paw does not know this host name. If it is yours, set public_url under [server].");
  }
  if (!isOwnOrigin(server, request.headers)) throw new HttpError(403, "Requests from other sites are refused.");
  if (access === "same-origin") return;
  const token = bearerToken(request);
  if (token === undefined || !(await isOwner(token))) {
    throw new HttpError(401, "Send the server's token in the header Authorization: Bearer TOKEN.");
  }
}

const isEventStream = ({ headers }: Response): boolean => headers.get("content-type") === "text/event-stream";

/** A stream must not outlive the token that opened it. One that cannot be checked ends too, and its client comes back. */
function dropWhenRevoked({ isOwner }: AppOptions, { req, env: { outgoing } }: Exchange): void {
  const token = bearerToken(req.raw) ?? "";
  const timer = setInterval(async () => {
    if (!outgoing.destroyed && (await isOwner(token).catch(() => false))) return;
    clearInterval(timer);
    outgoing.destroy();
  }, RECHECK_MS);
  outgoing.once("close", () => clearInterval(timer));
}

/** An event stream writes every 20 s, so a link on which nothing moves for longer has a client that does not read. */
function droppedIfStalled({ env }: Exchange, response: Response): Response {
  if (isEventStream(response)) env.outgoing.setTimeout(45 * SECOND);
  return response;
}

/** The request with its whole body in memory, so that no handler can be made to read without end. */
async function buffered({ req, env }: Exchange): Promise<Request> {
  const { url, method, headers, signal } = req.raw;
  const body = method === "GET" || method === "HEAD" ? undefined : await readBytes(env.incoming);
  return new Request(url, { method, headers, signal, body });
}

async function readBytes(incoming: IncomingMessage): Promise<Uint8Array<ArrayBuffer>> {
  try {
    return new Uint8Array(await readAtMost(incoming.iterator({ destroyOnReturn: false }), MAX_BODY_BYTES));
  } catch (error) {
    throw error instanceof TooLargeError
      ? new HttpError(413, "The body is larger than 1 MiB.")
      : new HttpError(400, "The body was cut off.");
  }
}

export function errorResponse({ redact, log }: AppOptions, error: unknown): Response {
  if (error instanceof HttpError || error instanceof RefusedError) {
    const headers: HeadersInit = error.status === 401 ? { "www-authenticate": "Bearer" } : {};
    return Response.json({ error: redact(error.message) }, { status: error.status, headers });
  }
  if (error instanceof StoreUnavailableError) {
    const message =
      "paw cannot store anything right now: its disk or queue is full, or its database is down. Try again.";
    return Response.json({ error: message }, { status: 503, headers: { "retry-after": "5" } });
  }
  log.error(`an HTTP request failed: ${errorMessage(error)}`);
  return Response.json({ error: "Something went wrong inside paw. Its log has the details." }, { status: 500 });
}
