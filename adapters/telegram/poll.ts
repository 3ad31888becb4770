import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { SetupError } from "../../src/contracts/errors.ts";
import type { InboundMessage } from "../../src/contracts/message.ts";
import { errorMessage } from "../../src/kit/errors.ts";
import { parseEach } from "../../src/kit/parse.ts";
import { clip } from "../../src/kit/text.ts";
import { sleep } from "../../src/kit/time.ts";
import { type Client, Refusal } from "./client.ts";
import { type Bot, fromMessage, fromPress } from "./inbound.ts";
import { Batch, Update } from "./update.ts";

export const POLL_SECONDS = 25;
/** Keeps the loop from spinning against a server that does not hold a poll open. */
const SHORTEST_EMPTY_POLL_MS = 200;

/** grammY's own loop confirms an update before it is handled, and deletes any webhook. This one does neither. */
export async function poll(client: Client, context: AdapterContext): Promise<void> {
  try {
    await receive(client, context);
  } catch (error) {
    if (context.signal.aborted) return;
    if (!(error instanceof Refusal)) throw error;
    if (error.retryAfterMs) {
      context.health("degraded", error.message);
      await sleep(error.retryAfterMs, context.signal);
    }
    throw explained(error);
  }
}

async function receive(client: Client, context: AdapterContext): Promise<void> {
  const { signal } = context;
  const fetchUpdates = async (timeout: number, offset?: number): Promise<Batch> => {
    const allowed_updates = ["message", "callback_query"] as const;
    const batch = Batch.safeParse(await client.call("getUpdates", { offset, timeout, allowed_updates }, signal));
    if (!batch.success) throw new Error("the answer to a poll is not a list of updates. Check api_url");
    return batch.data;
  };

  // The first poll does not wait, so that health is known at once.
  let [me, batch] = await Promise.all([client.getMe(signal), fetchUpdates(0)]);
  const bot: Bot = { channel: context.channel, id: me.id, username: me.username };
  publishMenu(client, context);

  while (!signal.aborted) {
    context.health("connected", `@${bot.username}`);
    // Telegram confirms every update below `offset`, so it may only advance after the commit. It is never stored, and
    // an empty poll drops it: after a quiet week the ids start again from anywhere.
    const offset = batch.length > 0 ? await commit(batch, bot, client, context) : undefined;
    const asked = Date.now();
    batch = await fetchUpdates(POLL_SECONDS, offset);
    if (batch.length === 0 && Date.now() - asked < SHORTEST_EMPTY_POLL_MS) await sleep(SHORTEST_EMPTY_POLL_MS, signal);
  }
}

/** Resolves to the offset that confirms the batch. */
async function commit(batch: Batch, bot: Bot, client: Client, context: AdapterContext): Promise<number> {
  const updates = parseEach(Update, batch, (issues) => context.log.warn(`skipped a malformed update: ${issues}`));
  const messages = updates.flatMap(({ message, callback_query }): InboundMessage | [] => {
    return (message ? fromMessage(message, bot) : callback_query && fromPress(callback_query, bot)) ?? [];
  });
  if (messages.length > 0) await context.publish(messages);

  for (const { callback_query: press } of updates) {
    // Stops the button's spinner.
    if (press) optional(client.call("answerCallbackQuery", { callback_query_id: press.id }, context.signal), context);
  }
  const last = batch.findLast((raw) => Number.isSafeInteger(raw?.update_id))?.update_id;
  if (last === undefined) throw new Error("a poll brought updates without ids. Check api_url");
  return last + 1;
}

function publishMenu(client: Client, context: AdapterContext): void {
  // One entry outside Telegram's limits would cost the whole menu.
  const commands = context.commands
    .filter(({ name, description }) => /^[a-z\d_]{1,32}$/.test(name) && description)
    .map(({ name, description }) => ({ command: name, description: clip(description, 256) }));
  optional(client.call("setMyCommands", { commands: commands.slice(0, 100) }, context.signal), context);
}

function optional(call: Promise<unknown>, { log }: AdapterContext): void {
  call.catch((error) => log.debug(`an optional call failed: ${errorMessage(error)}`));
}

export const WEBHOOK_IS_SET =
  "a webhook is set for this bot, so Telegram refuses polls (409). If nothing else needs it, remove it by opening https://api.telegram.org/bot<token>/deleteWebhook";

export function explained(refusal: Refusal): Error {
  const { status, message } = refusal;
  // 404 is the answer to a token of the wrong shape.
  if (status === 401 || status === 404) {
    const orAddress = status === 404 ? ", and check api_url if it is set" : "";
    return new SetupError(`Telegram refused the token (${status}). Copy it again from @BotFather${orAddress}.`);
  }
  if (status !== 409) return refusal;
  return new Error(
    /webhook/i.test(message)
      ? WEBHOOK_IS_SET
      : "another poller has this token (409). Stop the other program, or give paw a bot of its own.",
  );
}
