import type { WebSocket } from "ws";
import { homeOf } from "../../config/locate.ts";
import { CommandError } from "../contracts/errors.ts";
import { type Frame, LINE_TOO_LONG, MAX_LINE_BYTES } from "../contracts/protocol.ts";
import { CLOSED } from "../contracts/socket.ts";
import { errorMessage } from "../kit/errors.ts";
import { boundedLines } from "../kit/lines.ts";
import { deferred } from "../kit/time.ts";
import { reachDaemon } from "./dial-daemon.ts";

const print = (frame: Frame): void => void process.stdout.write(`${JSON.stringify(frame)}\n`);

/** Joins standard input and output to the running daemon's socket. A failure is a last frame, and exit code 1. */
export async function rpc(): Promise<undefined> {
  try {
    await relay(await reachDaemon(homeOf(process.env)));
  } catch (error) {
    print({ type: "error", code: "unavailable", message: errorMessage(error) });
    throw error;
  }
}

function relay(socket: WebSocket): Promise<void> {
  const { promise, resolve, reject } = deferred();
  socket.on("message", (data) => {
    // A reader that falls behind holds up the socket, and the daemon then drops it.
    if (!process.stdout.write(data.toString())) socket.pause();
  });
  process.stdout.on("drain", () => socket.resume());
  process.stdout.on("error", () => resolve());
  socket.on("error", () => {});
  socket.on("close", (code, reason) => {
    if (code === CLOSED.done) resolve();
    else reject(new CommandError(reason.toString() || "The connection to paw was lost."));
  });
  forwardInput(socket).catch(reject);
  return promise;
}

async function forwardInput(socket: WebSocket): Promise<void> {
  const send = (line: string): Promise<unknown> => new Promise((sent) => socket.send(line, sent));
  for await (const line of boundedLines(process.stdin, MAX_LINE_BYTES)) {
    if (line === undefined) print({ type: "error", code: "limit", message: LINE_TOO_LONG });
    else await send(line);
  }
  await send(JSON.stringify({ type: "end" }));
}
