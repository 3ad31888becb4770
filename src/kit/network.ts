// Every outgoing connection goes through here, so proxies and address families work the same everywhere.
import http from "node:http";
import type { LookupFunction, Socket } from "node:net";
import { Readable } from "node:stream";
import { getProxyForUrl } from "proxy-from-env";
import type { WebSocket } from "ws";
import { errorCode, errorMessage } from "./errors.ts";
import { Recent } from "./recent.ts";
import { HttpResponse } from "./response.ts";
import { onAbort, SECOND, withDeadline } from "./time.ts";
import type { Endpoint } from "./tunnel.ts";

export interface RequestOptions {
  /** Default: POST with a body, else GET. */
  method?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  /** Sent as the body, with its content type. */
  json?: unknown;
  signal?: AbortSignal;
}

/** No answer came. The message names the host only, because paths can hold tokens. */
export class NetworkError extends Error {
  constructor(
    host: string,
    /** False means that the server surely never saw the request. */
    readonly connected: boolean,
    cause: unknown,
  ) {
    const why = errorCode(cause) ?? errorMessage(cause);
    super(connected ? `the connection to ${host} broke (${why})` : `cannot reach ${host} (${why})`, { cause });
  }
}

const MAX_SOCKET_FRAME_BYTES = 16 * 1024 * 1024;

export class Network {
  readonly #agents = new Map<string, Promise<http.Agent>>();
  /** Spares each request a reading of the proxy variables. */
  readonly #agentAt = new Recent<Promise<http.Agent>>(100);
  readonly #options: http.AgentOptions;

  constructor(resolving: { family?: 4 | 6; lookup?: LookupFunction } = {}) {
    // Trying both families at once keeps a dead IPv6 route from stalling every call.
    const autoSelectFamily = resolving.family === undefined;
    this.#options = { keepAlive: true, timeout: 30 * SECOND, autoSelectFamily, ...resolving };
  }

  /** One request, with no redirects or retries. It is much lighter than `fetch`. Read or discard the body. */
  async request(address: string, { json, signal, ...options }: RequestOptions = {}): Promise<HttpResponse> {
    const url = new URL(address);
    const body = json === undefined ? options.body : JSON.stringify(json);
    const method = options.method ?? (body === undefined ? "GET" : "POST");
    const type = json === undefined ? {} : { "content-type": "application/json" };
    const length = body === undefined ? {} : { "content-length": Buffer.byteLength(body) };
    const headers = { "user-agent": "paw", ...type, ...length, ...options.headers };
    const agent = await this.agent(url.origin);
    return new Promise((resolve, reject) => {
      let connected = false;
      const request = http.request(requestOptions(url, method, headers, agent));
      request.once("socket", (socket) => {
        if (!socket.connecting) connected = true;
        else socket.once(url.protocol === "https:" ? "secureConnect" : "connect", () => (connected = true));
      });
      request.once("response", (response) => resolve(new HttpResponse(response)));
      request.on("error", (error) => reject(new NetworkError(url.host, connected, error)));
      request.end(body);
      if (!signal) return;
      const stopListening = onAbort(signal, () => {
        reject(new NetworkError(url.host, connected, signal.reason));
        request.destroy();
      });
      request.once("close", stopListening);
    });
  }

  /** `request` in the standard's clothes, for SDKs that take a `fetch`. It follows no redirects either. */
  readonly fetch = asFetch((address, options) => this.request(address, options));

  /** A WebSocket that is still connecting. Listen for "error" before anything else is awaited. */
  async socket(address: string, headers: Record<string, string> = {}): Promise<WebSocket> {
    const [{ WebSocket }, agent] = await Promise.all([import("ws"), this.agent(address)]);
    return new WebSocket(address, {
      agent,
      headers,
      handshakeTimeout: 20 * SECOND,
      maxPayload: MAX_SOCKET_FRAME_BYTES,
    });
  }

  /** A TCP or TLS connection for a protocol other than HTTP. `HTTPS_PROXY` carries it in a CONNECT tunnel. */
  async connect(to: Endpoint, signal: AbortSignal): Promise<Socket> {
    const { authorityOf, openStream } = await import("./tunnel.ts");
    const { family, lookup, autoSelectFamily } = this.#options;
    const proxy = getProxyForUrl(`https://${authorityOf(to)}`);
    return withDeadline(20 * SECOND, signal, (deadline) =>
      openStream(to, proxy, { family, lookup, autoSelectFamily }, deadline),
    ).catch((error) => {
      throw new NetworkError(authorityOf(to), false, error);
    });
  }

  /** The agent for an http, https, ws or wss address, for SDKs that take one. */
  agent(address: string): Promise<http.Agent> {
    const known = this.#agentAt.get(address);
    if (known) return known;
    const url = address.replace(/^ws/, "http");
    const secure = url.startsWith("https:");
    const proxy = getProxyForUrl(url);
    const key = `${secure} ${proxy}`;
    const agent = this.#agents.get(key) ?? this.#newAgent(secure, proxy);
    this.#agents.set(key, agent);
    this.#agentAt.set(address, agent);
    return agent;
  }

  async #newAgent(secure: boolean, proxy: string): Promise<http.Agent> {
    if (!proxy) return new (secure ? await import("node:https") : http).Agent(this.#options);
    const agent = new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, this.#options);
    return Object.defineProperty(agent, "protocol", { value: secure ? "https:" : "http:" });
  }

  async close(): Promise<void> {
    for (const agent of await Promise.allSettled(this.#agents.values())) {
      if (agent.status === "fulfilled") agent.value.destroy();
    }
  }
}

/** Node copies a request's options four times over, so it gets only those that it needs, and not a whole `URL`. */
function requestOptions(
  url: URL,
  method: string,
  headers: http.OutgoingHttpHeaders,
  agent: http.Agent,
): http.RequestOptions {
  const { protocol, hostname, port, pathname, search, username, password } = url;
  const defaultPort = protocol === "https:" ? 443 : 80;
  const auth = username || password ? decodeURIComponent(`${username}:${password}`) : undefined;
  const host = hostname.replace(/^\[|\]$/g, "");
  return { protocol, host, port, defaultPort, auth, path: pathname + search, method, headers, agent };
}

export function asFetch(
  send: Network["request"],
): (input: string | URL | Request, init?: RequestInit) => Promise<Response> {
  return async (input, init) => {
    const request = new Request(input, init);
    const response = await send(request.url, {
      method: request.method,
      headers: Object.fromEntries(request.headers),
      body: request.body ? new Uint8Array(await request.arrayBuffer()) : undefined,
      signal: init?.signal ?? (input instanceof Request ? input.signal : undefined),
    });
    const headers = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
    const empty = [204, 205, 304].includes(response.status);
    if (empty) response.discard();
    const body = empty ? null : (Readable.toWeb(response.body) as ReadableStream<Uint8Array>);
    return new Response(body, { status: response.status, headers });
  };
}
