import * as z from "zod";
import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { SendError, SetupError } from "../../src/contracts/errors.ts";
import { describeIssues } from "../../src/kit/parse.ts";
import { RateLimit } from "../../src/kit/rate.ts";
import { MINUTE, sleep } from "../../src/kit/time.ts";
import { Backlog } from "./backlog.ts";
import type { Client } from "./client.ts";
import { Directory } from "./directory.ts";
import { History } from "./history.ts";
import { Reader } from "./inbound.ts";
import { Event, type Frame, Kind, Press, Slash, word } from "./payloads.ts";
import { isRejection, Refusal, WHERE_TO_FIND } from "./refusal.ts";
import { listen } from "./socket.ts";
import type { Status } from "./status.ts";

const Identity = z.object({ user_id: z.string().regex(/^\w+$/), bot_id: word, user: word, team: word });
type Identity = z.output<typeof Identity>;
const RECHECK_MS = 5 * MINUTE;

export async function receive(client: Client, status: Status, context: AdapterContext): Promise<void> {
  try {
    const lockout = await Promise.race([connect(client, status, context), status.lockout]);
    if (lockout) throw lockout;
  } catch (error) {
    if (context.signal.aborted) return;
    if (error instanceof Refusal && error.badToken) throw new SetupError(error.message);
    if (error instanceof SendError && error.retryAfterMs) {
      context.health("degraded", error.message);
      await sleep(error.retryAfterMs, context.signal);
    }
    throw isRejection(error)
      ? new Error(`${error.message}. Check the app's settings, and api_url if it is set`)
      : error;
  }
}

export async function identify(client: Client, signal: AbortSignal): Promise<Identity> {
  // With a person's token, paw would answer in that person's private chats.
  if (client.account.bot_token.reveal().startsWith("xoxp-")) {
    throw new SetupError(`bot_token is a user's token. ${WHERE_TO_FIND.bot_token}`);
  }
  return client.call("auth.test", {}, Identity, signal);
}

export const nameOf = ({ user, user_id, team }: Identity): string => `@${user ?? user_id}${team ? ` in ${team}` : ""}`;

async function connect(client: Client, status: Status, context: AdapterContext): Promise<void> {
  const bot = await identify(client, context.signal);
  const name = nameOf(bot);
  const reader = new Reader(bot, new Directory(client, context), context);
  const sources = { account: bot.user_id, history: new History(client, context.signal), reader, status, context };
  const rechecks = new RateLimit(1, RECHECK_MS);
  let backlog = new Backlog(sources);
  await listen(client, context, {
    async onHello(otherConnections) {
      backlog = new Backlog(sources);
      await backlog.start();
      status.connected(name, otherConnections);
    },
    onEnvelope: (frame) => take(frame, reader, backlog, context),
    onPong() {
      status.report();
      // An app that was uninstalled just goes quiet. The client tells `status` what this call finds out.
      if (rechecks.take("")) client.call("auth.test", {}, z.unknown(), context.signal).catch(() => {});
    },
  });
}

/** Resolves after the commit. What paw cannot read is acknowledged too, since a retry would be no better. */
async function take(
  { type, payload }: Frame,
  reader: Reader,
  backlog: Backlog,
  { publish, log }: AdapterContext,
): Promise<string | undefined> {
  const read = <T>(schema: z.ZodType<T>): T | undefined => {
    const parsed = schema.safeParse(payload);
    if (!parsed.success) log.warn(`skipped a malformed envelope: ${describeIssues(parsed.error)}`);
    return parsed.data;
  };
  const kind = Kind.safeParse(payload).data;
  if (type === "events_api" && /^(message|app_mention)$/.test(kind?.event?.type ?? "")) {
    const event = read(Event)?.event;
    if (!event) return undefined;
    const message = await reader.message(event.channel, event, event.type === "app_mention");
    if (!message) return undefined;
    await backlog.precede(event.channel);
    await backlog.publish(message, event.ts);
  } else if (type === "interactive" && kind?.type === "block_actions") {
    const press = read(Press);
    if (press) await publish([await reader.press(press)]);
  } else if (type === "slash_commands") {
    const slash = read(Slash);
    const meant = slash && (await reader.slash(slash));
    if (typeof meant !== "object") return meant;
    await publish([meant]);
  }
  return undefined;
}
