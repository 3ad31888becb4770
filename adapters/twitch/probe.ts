import type { Identity, ProbeContext } from "../../src/contracts/probe.ts";
import { Chat, LoginRefused } from "./chat.ts";
import type { Settings } from "./settings.ts";
import { accessTokenOf, refusedToken } from "./tokens.ts";

/** It logs in and leaves, joining nothing. It never renews the token, since a refresh token may work only once. */
export async function probe(settings: Settings, { network, signal, conceal }: ProbeContext): Promise<Identity> {
  const { username, url, client_id, refresh_token } = settings;
  const identity = `@${username}`;
  const token = accessTokenOf(settings);
  conceal(token);
  const welcomed = new AbortController();
  try {
    await new Chat(username, token).hold(network, url, {
      signal: AbortSignal.any([signal, welcomed.signal]),
      onLine: async ({ command }) => (command === "001" ? welcomed.abort() : undefined),
      onPong: () => {},
    });
    signal.throwIfAborted();
    return { identity };
  } catch (error) {
    if (!(error instanceof LoginRefused)) throw error;
    if (!client_id || !refresh_token) throw refusedToken(error.message, false);
    return {
      identity,
      warnings: ["token is no longer valid, so paw renews it. `paw status` shows whether that works"],
    };
  }
}
