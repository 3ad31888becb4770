import * as z from "zod";
import { conversationId, finalMessage, MAX_TEXT_LENGTH } from "../../contracts/message.ts";
import type { Reader } from "../../contracts/store.ts";
import type { Dispatched } from "../../contracts/trace.ts";
import { timeOf } from "../../kit/id.ts";
import { oneLine, plural } from "../../kit/text.ts";
import { DAY, sleep } from "../../kit/time.ts";
import { record } from "../audit/api.ts";
import { addressIn, requireChannel } from "./input.ts";
import type { Place, Sent } from "./types.ts";

const POLL_MS = 50;
const MAX_ERROR_LENGTH = 500;

export const Post = z.object({
  to: z.string(),
  text: z.string().max(MAX_TEXT_LENGTH).regex(/\S/, "must not be empty"),
});

/** Puts a text in the outbox, and waits up to `patienceMs` to tell what became of it. */
export async function post(
  place: Place,
  { to, text }: z.output<typeof Post>,
  actor: string,
  patienceMs: number,
): Promise<Sent> {
  const address = addressIn(to);
  requireChannel(place, address.channel);
  const conversation = conversationId(address);
  const { store, queues } = place;
  const since = (reader: Reader, from: number, to: number): Promise<Dispatched[]> =>
    queues.dispatched(reader, { conversation, from, to, limit: 100 });

  let posted = await store.write(async (tx) => {
    const began = Date.now();
    await place.send(tx, finalMessage(address, text));
    const mine = (await since(tx, began, began + DAY)).find(
      (each) => each.conversation === conversation && !each.message.turn,
    );
    if (!mine) throw new Error("the message was not stored");
    const detail = plural(text.length, "character");
    await record(tx, { kind: "delivery", action: "posted", subject: mine.id, actor, conversation, detail });
    return mine;
  });
  const { id } = posted;
  for (const end = Date.now() + patienceMs; posted.state === "queued" && Date.now() < end; ) {
    await sleep(POLL_MS);
    posted = (await since(store, timeOf(id), timeOf(id) + 1)).find((each) => each.id === id) ?? posted;
  }
  const error =
    posted.state === "sent" || !posted.error ? undefined : oneLine(place.redact(posted.error), MAX_ERROR_LENGTH);
  return { id, conversation, state: posted.state, error };
}
