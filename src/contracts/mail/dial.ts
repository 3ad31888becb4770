import type { Socket } from "node:net";
import { NetworkError } from "../../kit/network.ts";
import { onAbort } from "../../kit/time.ts";
import { authorityOf, openStream } from "../../kit/tunnel.ts";
import type { ProbeContext } from "../probe.ts";
import type { Server } from "./account.ts";

/** The connection lasts no longer than `signal`. */
export type Line = Pick<ProbeContext, "network" | "signal">;

export async function dial({ host, port, loopback, security }: Server, { network, signal }: Line): Promise<Socket> {
  const to = { host, port, tls: security === "tls" };
  // Loopback is spared TLS because it stays on this machine, so it must not go by way of a proxy.
  const socket = await (loopback
    ? openStream(to, "", {}, signal).catch((error) => Promise.reject(new NetworkError(authorityOf(to), false, error)))
    : network.connect(to, signal));
  // The mail library adds listeners of its own a moment later.
  socket.on("error", () => {});
  socket.once(
    "close",
    onAbort(signal, () => socket.destroy()),
  );
  return socket;
}

export const WRONG_PASSWORD = "refused the username or password. Many providers need an app password";
export const NO_TLS = "does not offer TLS on this port, so paw kept the password. Use its TLS port";
