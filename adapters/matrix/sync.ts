import * as z from "zod";
import { SetupError } from "../../src/contracts/errors.ts";
import type { InboundMessage } from "../../src/contracts/message.ts";
import { parseJson } from "../../src/kit/parse.ts";
import { MINUTE, SECOND, sleep } from "../../src/kit/time.ts";
import type { Account } from "./account.ts";
import { type Placed, Sync } from "./events.ts";
import { isRejected, Refusal } from "./homeserver.ts";
import { toInbound } from "./inbound.ts";
import { Invitations } from "./invitations.ts";
import { STATE_TYPES } from "./rooms.ts";
import { MESSAGE_TYPES, newMessages, type Position } from "./timeline.ts";
import { Undecrypted } from "./undecrypted.ts";

export const POLL_MS = 25 * SECOND;
/** Keeps the loop from spinning against a server that does not hold a poll open. */
const SHORTEST_EMPTY_POLL_MS = 200;
/** Without a message to store, the token is stored this seldom. Reading that stretch again does no harm. */
const IDLE_SAVE_MS = 10 * MINUTE;

const NOTHING = { not_types: ["*"] };
const FILTER = JSON.stringify({
  presence: NOTHING,
  account_data: NOTHING,
  room: {
    account_data: NOTHING,
    ephemeral: NOTHING,
    state: { types: STATE_TYPES, lazy_load_members: true },
    timeline: { types: [...MESSAGE_TYPES, ...STATE_TYPES], limit: 50 },
  },
});

const Cursor = z.object({ user: z.string(), since: z.string(), startedAt: z.number() });

export async function sync(account: Account): Promise<void> {
  const { context, server } = account;
  try {
    const user = await signIn(server, context.signal);
    const [invitations, undecrypted] = await Promise.all([Invitations.load(account, user), Undecrypted.load(account)]);
    await Promise.all([receive(account, user, invitations, undecrypted), invitations.answer()]);
  } catch (error) {
    if (context.signal.aborted) return;
    if (error instanceof Refusal && error.retryAfterMs) {
      context.health("degraded", error.message);
      await sleep(error.retryAfterMs, context.signal);
    }
    throw explained(error);
  }
}

/** Resolves to the account's user id. */
export async function signIn(server: Account["server"], signal: AbortSignal): Promise<string> {
  const { user_id } = await server.identity(signal).catch((error) => {
    throw isRejected(error) ? new Error(`${error.message}. Is url the address of the homeserver's API?`) : error;
  });
  return user_id;
}

export function explained(error: unknown): unknown {
  if (!(error instanceof Refusal) || error.status !== 401) return error;
  return new SetupError(`${error.message}. Log in again, and set token to the new token.`);
}

async function receive(
  account: Account,
  user: string,
  invitations: Invitations,
  undecrypted: Undecrypted,
): Promise<void> {
  const { context, server, rooms, encryption } = account;
  const { signal } = context;
  const report = (): void => {
    const problem = encryption.problem ?? undecrypted.problem;
    context.health(problem ? "degraded" : "connected", problem ?? user);
  };
  const stored = Cursor.safeParse(parseJson(context.cursor ?? "")).data;
  let position: Position | undefined = stored?.user === user ? stored : undefined;
  let savedAt = position ? Date.now() : 0;

  // The first poll does not wait, so that health is known at once.
  for (let timeout = 0; !signal.aborted; timeout = undecrypted.impatient ? SECOND : POLL_MS) {
    const askedAt = Date.now();
    const batch = await server.get(Sync, "/sync", { since: position?.since, timeout, filter: FILTER }, signal);
    rooms.update(batch.rooms);
    // The server deletes room keys and invitations once the next token is used, so all is stored before that.
    await encryption.receive(batch);
    await invitations.add(batch.rooms.invite);
    // A first sync holds only history.
    const events = await undecrypted.decrypt(position ? await newsIn(batch, account, position, report) : []);
    const messages: InboundMessage[] = [];
    for (const placed of events) {
      const message = await toInbound(account, user, placed);
      if (message) messages.push(message);
      report();
    }

    position = { user, since: batch.next_batch, startedAt: position?.startedAt ?? askedAt };
    if (messages.length > 0 || Date.now() - savedAt > IDLE_SAVE_MS) {
      await context.publish(messages, JSON.stringify(position));
      savedAt = Date.now();
    }
    await undecrypted.settle();
    report();
    const empty = timeout > 0 && Object.keys(batch.rooms.join).length + batch.to_device.length === 0;
    if (empty && Date.now() - askedAt < SHORTEST_EMPTY_POLL_MS) await sleep(SHORTEST_EMPTY_POLL_MS, signal);
  }
}

async function newsIn(batch: Sync, account: Account, position: Position, onPage: () => void): Promise<Placed[]> {
  const news: Placed[] = [];
  for (const [room, { timeline }] of Object.entries(batch.rooms.join)) {
    for (const event of await newMessages(account, room, timeline, position, onPage)) news.push({ room, event });
  }
  return news;
}
