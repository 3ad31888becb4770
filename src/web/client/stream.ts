import { createParser } from "eventsource-parser";
import { SECOND, sleep, withDeadline } from "../../kit/time.ts";
import { type Client, retryDelay } from "./request.ts";
import { whileVisible } from "./visible.ts";

/** paw sends a comment every 20 s, so this much silence is a dead link. */
const SILENCE_MS = 45 * SECOND;

export interface Follower<T> {
  event(event: T): void;
  lost(error: unknown): void;
}

/** Follows server-sent events, reconnecting, until the returned function is called. A stream starts with a replay. */
export const follow = <T>(client: Client, path: string, follower: Follower<T>): (() => void) =>
  whileVisible((signal) => keepReading(client, path, follower, signal));

async function keepReading<T>(client: Client, path: string, follower: Follower<T>, stop: AbortSignal): Promise<void> {
  let failures = 0;
  while (!stop.aborted) {
    const error = await withDeadline(SILENCE_MS, stop, async (signal, extend) => {
      const reader = (await client(path, { signal })).body?.pipeThrough(new TextDecoderStream()).getReader();
      const parser = createParser({ onEvent: ({ data }) => follower.event(JSON.parse(data)) });
      for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
        failures = 0;
        extend(SILENCE_MS);
        parser.feed(chunk.value);
      }
    }).catch((error: unknown) => error);
    if (!stop.aborted) follower.lost(error);
    await sleep(retryDelay(error, ++failures), stop);
  }
}
