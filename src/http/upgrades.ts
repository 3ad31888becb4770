import { IncomingMessage, type Server } from "node:http";
import { errorMessage } from "../kit/errors.ts";
import type { AppOptions } from "./app.ts";
import type { Sockets } from "./sockets.ts";

/**
 * A server that listens for upgrades gets every request that offers one, such as the `h2c` of Java's client and of
 * `curl --http2`. Node asks this property, so those stay ordinary requests.
 */
export class SocketAwareRequest extends IncomingMessage {
  declare private offered: boolean;

  get upgrade(): boolean {
    return this.offered && (this.method === "CONNECT" || this.headers.upgrade?.toLowerCase() === "websocket");
  }

  set upgrade(offered: boolean) {
    this.offered = offered;
  }
}

/** `ws` loads with the first socket. The server forgets those that are upgraded, so they are closed from here. */
export function acceptUpgrades(server: Server, options: () => AppOptions): Pick<Sockets, "goodbye" | "terminate"> {
  let sockets: Sockets | undefined;
  server.on("upgrade", async (incoming, link, head) => {
    link.on("error", () => link.destroy());
    try {
      const { Sockets } = await import("./sockets.ts");
      sockets ??= new Sockets(options);
      await sockets.upgrade(incoming, link, head);
    } catch (error) {
      options().log.error(`a socket cannot be opened: ${errorMessage(error)}`);
      link.destroy();
    }
  });
  return { goodbye: () => sockets?.goodbye(), terminate: () => sockets?.terminate() };
}
