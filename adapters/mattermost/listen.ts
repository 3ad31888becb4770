import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { SetupError } from "../../src/contracts/errors.ts";
import { refusedWith } from "../../src/contracts/json-api.ts";
import { parseEach, parseJson } from "../../src/kit/parse.ts";
import { holdSocket, SocketClosedError } from "../../src/kit/socket.ts";
import type { Client } from "./client.ts";
import { Timeline } from "./timeline.ts";
import { Frame, Posted } from "./wire.ts";

const CHECK_TOKEN = "Check that the token is valid and its account active, and that a proxy passes WebSockets on";

/** Holds one link. Every new one begins by catching up over REST, so the server's short replay buffer is not used. */
export async function listen(client: Client, context: AdapterContext): Promise<void> {
  const { signal, log } = context;
  const me = await client.me(signal).catch((error) => {
    throw explained(error);
  });
  const timeline = new Timeline(client, me, context);
  let stage: "signing in" | "catching up" | "live" = "signing in";
  const alive = (): void => {
    if (stage === "live") context.health("connected", `@${me.username}`);
    if (stage === "catching up") context.health("degraded", "catching up on missed posts");
  };

  async function onMessage(text: string): Promise<void> {
    const { event, data, status } = Frame.safeParse(parseJson(text)).data ?? {};
    if (stage === "signing in") {
      if (status === "FAIL") throw new Error(`Mattermost refused the token on its WebSocket. ${CHECK_TOKEN}`);
      if (status !== "OK" && event === undefined) return;
      // Later frames wait for this, so the cursor never passes a missed post.
      stage = "catching up";
      await timeline.catchUp();
      stage = "live";
      alive();
    }
    if (event !== "posted") return;
    const [posted] = parseEach(Posted, [data], (issues) => log.warn(`skipped a malformed post: ${issues}`));
    if (posted) await timeline.take(posted.post, posted.channel_type);
  }

  const challenge = { seq: 1, action: "authentication_challenge", data: { token: client.token.reveal() } };
  await holdSocket(context.network, client.socketUrl, {
    signal,
    onOpen: (socket) => socket.send(JSON.stringify(challenge)),
    onMessage,
    onPong: alive,
  }).catch((error) => {
    // This is all that the server says about a token it does not take.
    if (stage !== "signing in" || !(error instanceof SocketClosedError)) throw explained(error);
    throw new Error(`Mattermost closed the WebSocket when it was given the token. ${CHECK_TOKEN}`);
  });
}

export function explained(error: unknown): unknown {
  if (refusedWith(error, 401)) {
    return new SetupError("Mattermost refused the token (401). Make a new one under Integrations > Bot Accounts.");
  }
  // A proxy can say this while the server behind it starts, so it is tried again soon.
  if (refusedWith(error, 301, 302, 307, 308, 404)) return new Error(`${error.message}. Check url`);
  return error;
}
