import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { Config } from "../contracts/config.ts";
import { CommandError } from "../contracts/errors.ts";
import { errorCode, errorMessage } from "../kit/errors.ts";
import { atMost, SECOND } from "../kit/time.ts";
import type { AppOptions } from "./app.ts";
import { acceptUpgrades, SocketAwareRequest } from "./upgrades.ts";

const TIMEOUTS = { requestTimeout: 60 * SECOND, keepAliveTimeout: 65 * SECOND };

export interface HttpServer {
  /** Later requests go to these routes. Those under way, and open streams, go on as they began. */
  mount(options: AppOptions): void;
  close(): Promise<void>;
}

/** Listens at once. The router and the web's Request and Response classes load with the first request. */
export async function startServer(first: AppOptions): Promise<HttpServer> {
  let options = first;
  let app: Promise<RequestListener> | undefined;
  const server = createServer({ ...TIMEOUTS, IncomingMessage: SocketAwareRequest }, (request, response) => {
    app ??= import("./app.ts").then(({ createApp }) => createApp(options));
    app.then(
      (listener) => listener(request, response),
      (error) => {
        options.log.error(`the HTTP routes cannot load: ${errorMessage(error)}`);
        response.writeHead(500).end();
      },
    );
  });
  const sockets = acceptUpgrades(server, () => options);
  await once(server.listen(options.server.port, options.server.host), "listening").catch((error) => {
    throw new CommandError(listenFailure(options.server, error));
  });
  return {
    mount(next) {
      options = next;
      app = undefined;
    },
    async close() {
      sockets.goodbye();
      // Event streams never end by themselves, so ordinary requests get only a moment to finish.
      await atMost(SECOND / 4, new Promise((closed) => server.close(closed)));
      server.closeAllConnections();
      sockets.terminate();
    },
  };
}

export function listenFailure({ host, port }: Config["server"], error: unknown): string {
  if (errorCode(error) === "EADDRINUSE")
    return `Port ${port} is already in use. Stop what uses it, or set port under [server].`;
  return `Cannot listen on ${host}:${port} (${errorMessage(error)}). Check host and port under [server].`;
}
