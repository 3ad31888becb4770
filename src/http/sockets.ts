import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { HttpError } from "../contracts/errors.ts";
import { bearerToken, type HttpRoute } from "../contracts/http.ts";
import { CLOSED, SUBPROTOCOL, TOKEN_SUBPROTOCOL } from "../contracts/socket.ts";
import { errorMessage } from "../kit/errors.ts";
import { SECOND } from "../kit/time.ts";
import { type AppOptions, authorise, errorResponse, RECHECK_MS } from "./app.ts";

const MAX_SOCKETS = 100;
const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;
const MAX_UNREAD_BYTES = 4 * 1024 * 1024;
const PING_MS = 30 * SECOND;
/** A client that does not answer a goodbye is cut off after this long. */
const GOODBYE_MS = 5 * SECOND;

type Connect = NonNullable<HttpRoute["connect"]>;

/** The routes' WebSockets, behind the same checks as their requests. `options` gives those in force at the moment. */
export class Sockets {
  readonly #server = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_MESSAGE_BYTES,
    // Never the one that holds the token, which the answer would repeat.
    handleProtocols: (offered) => offered.has(SUBPROTOCOL) && SUBPROTOCOL,
  });

  constructor(private readonly options: () => AppOptions) {}

  async upgrade(incoming: IncomingMessage, link: Duplex, head: Buffer): Promise<void> {
    try {
      const route = this.options().routes.find(({ path }) => path === incoming.url?.split("?")[0]);
      const connect = route?.connect;
      if (!connect) throw new HttpError(404, "There is no WebSocket at this address.");
      const request = new Request("http://paw", { headers: headersOf(incoming) });
      await authorise(this.options(), route, request);
      if (this.#server.clients.size >= MAX_SOCKETS) {
        throw new HttpError(429, `${MAX_SOCKETS} sockets are open already. Close one, and try again.`);
      }
      const allowed = async (): Promise<boolean> =>
        route.access !== "owner" || this.options().isOwner(bearerToken(request) ?? "");
      this.#server.handleUpgrade(incoming, link, head, (socket) => this.#hold(socket, connect, allowed));
    } catch (error) {
      await refuse(link, errorResponse(this.options(), error));
    }
  }

  goodbye(): void {
    for (const socket of this.#server.clients) socket.close(CLOSED.stopping, "paw is stopping.");
  }

  terminate(): void {
    for (const socket of this.#server.clients) socket.terminate();
  }

  #hold(socket: WebSocket, connect: Connect, allowed: () => Promise<boolean>): void {
    const ended = new AbortController();
    const close = (code: number, reason: string): void => {
      if (ended.signal.aborted) return;
      ended.abort();
      socket.close(code, reason);
      setTimeout(() => socket.terminate(), GOODBYE_MS).unref();
    };
    const fail = (error: unknown): void => {
      if (!ended.signal.aborted) this.options().log.warn(`a socket was closed: ${errorMessage(error)}`);
      close(CLOSED.failed, "paw cannot serve this socket right now. Connect again.");
    };
    const recheck = async (): Promise<void> => {
      if (!(await allowed())) close(CLOSED.revoked, "This token is no longer valid. Sign in again.");
    };
    const receiver = connect({
      signal: ended.signal,
      close: () => close(CLOSED.done, ""),
      send(text) {
        if (socket.bufferedAmount > MAX_UNREAD_BYTES) close(CLOSED.slow, "This client fell 4 MiB behind.");
        if (!ended.signal.aborted) socket.send(text);
      },
    });

    // Reading stops while there is work, so a client that writes faster than paw acts fills only its own buffer.
    let handled: Promise<unknown> = receiver.catch(fail);
    let waiting = 0;
    socket.on("message", (data) => {
      if (waiting++ === 0) socket.pause();
      handled = handled
        .then(recheck)
        .then(async () => ended.signal.aborted || (await receiver)(data.toString()))
        .catch(fail)
        .finally(() => --waiting === 0 && socket.resume());
    });

    let heard = true;
    socket.on("pong", () => (heard = true));
    const timers = [
      setInterval(() => recheck().catch(fail), RECHECK_MS),
      setInterval(() => {
        if (!heard && waiting === 0) return socket.terminate();
        heard = false;
        socket.ping();
      }, PING_MS),
    ];
    // `ws` has told the client what it did wrong, and closes the socket.
    socket.on("error", () => ended.abort());
    socket.on("close", () => {
      ended.abort();
      for (const timer of timers) clearInterval(timer);
    });
  }
}

/** A browser can set no header but the list of subprotocols, so a token there stands for `Authorization`. */
function headersOf({ headers: sent }: IncomingMessage): Headers {
  const headers = new Headers(Object.entries(sent).map(([name, value]): [string, string] => [name, String(value)]));
  const offered = sent["sec-websocket-protocol"]?.split(/\s*,\s*/).find((name) => name.startsWith(TOKEN_SUBPROTOCOL));
  const token = offered && Buffer.from(offered.slice(TOKEN_SUBPROTOCOL.length), "base64url").toString("latin1");
  if (token && !/[\0\r\n]/.test(token)) headers.set("authorization", `Bearer ${token}`);
  return headers;
}

async function refuse(link: Duplex, response: Response): Promise<void> {
  const body = await response.text();
  const headers = [...response.headers, ["content-length", Buffer.byteLength(body)], ["connection", "close"]];
  const lines = [`HTTP/1.1 ${response.status} ${STATUS_CODES[response.status]}`, ...headers.map((h) => h.join(": "))];
  link.end(`${lines.join("\r\n")}\r\n\r\n${body}`, () => link.destroy());
}
