import { once } from "node:events";
import { WebSocket } from "ws";
import { CommandError } from "../contracts/errors.ts";
import { readContact } from "../http/credentials.ts";
import { errorMessage } from "../kit/errors.ts";
import { SECOND } from "../kit/time.ts";
import { notRunningOn } from "./call-daemon.ts";

/** A socket to the daemon that runs on this home. Its address and token are read anew, since a restart changes them. */
export function dialDaemon(home: string): WebSocket {
  const contact = readContact(home);
  if (!contact) throw notRunningOn(home);
  const headers = { authorization: `Bearer ${contact.token}` };
  return new WebSocket(`${contact.url.replace("http", "ws")}/ws`, { headers, handshakeTimeout: 10 * SECOND });
}

/** Resolves once the socket is open, or says why it cannot be. */
export async function reachDaemon(home: string): Promise<WebSocket> {
  const socket = dialDaemon(home);
  await once(socket, "open").catch((error: unknown) => {
    const why = errorMessage(error);
    if (/ECONNREFUSED|: 401/.test(why)) throw notRunningOn(home);
    if (why.includes(": 429")) throw new CommandError("paw has too many sockets open. Close a client, and try again.");
    throw new CommandError(`paw does not answer at ${socket.url} (${why}).`);
  });
  return socket;
}
