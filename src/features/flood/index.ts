import { type Admission, type Arrival, defineFeature } from "../../contracts/feature.ts";
import { conversationId } from "../../contracts/message.ts";
import { integer } from "../../contracts/settings.ts";
import type { Tx } from "../../contracts/store.ts";
import { RateLimit } from "../../kit/rate.ts";
import { MINUTE } from "../../kit/time.ts";

/** Counted, not timed: two bots that answer each other slowly are a loop all the same. */
export const MAX_BOT_TURNS = 4;

/** Keeps one sender from flooding the queue, and bots from talking each other into a loop. */
export const flood = defineFeature({
  name: "flood",
  settings: { limits: { messages_per_minute: integer(1).default(60) } },
  migrations: [
    "CREATE TABLE bot_turns (conversation TEXT PRIMARY KEY, turns INTEGER NOT NULL, last_at BIGINT NOT NULL)",
  ],
  async erasePerson(tx, { conversations }) {
    for (const id of conversations) await tx.run("DELETE FROM bot_turns WHERE conversation = ?", id);
  },
  setup({ config }) {
    const perMinute = config.limits.messages_per_minute;
    const messages = new RateLimit(perMinute, MINUTE);
    const notices = new RateLimit(1, MINUTE);
    return {
      async admit(arrival, tx) {
        const { user, role } = arrival;
        if (role === "owner" || messages.take(user)) return countBotTurn(arrival, tx);
        const notice = `That is more than ${perMinute} messages in a minute, so some are ignored. Send them again shortly.`;
        return { ignore: "over the rate limit", notice: notices.take(user) ? notice : undefined };
      },
      async prune(tx, before) {
        await tx.run("DELETE FROM bot_turns WHERE last_at < ?", before);
      },
    };
  },
});

async function countBotTurn({ message }: Arrival, tx: Tx): Promise<Admission | undefined> {
  // By chat, since on some platforms each new message opens a thread of its own.
  const conversation = conversationId({ ...message.from, thread: undefined });
  if (!message.sender.isBot) {
    await tx.run("DELETE FROM bot_turns WHERE conversation = ?", conversation);
    return undefined;
  }
  const counted = await tx.run(
    `INSERT INTO bot_turns (conversation, turns, last_at) VALUES (?, 1, ?)
     ON CONFLICT (conversation) DO UPDATE SET turns = bot_turns.turns + 1, last_at = excluded.last_at
     WHERE bot_turns.turns < ${MAX_BOT_TURNS}`,
    conversation,
    Date.now(),
  );
  return counted > 0 ? undefined : { ignore: `${MAX_BOT_TURNS} turns in a row were started by bots` };
}
