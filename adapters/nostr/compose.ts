import * as nip04 from "nostr-tools/nip04";
import { createRumor, createSeal, createWrap } from "nostr-tools/nip59";
import { finalizeEvent } from "nostr-tools/pure";
import * as z from "zod";
import type { Delivery } from "../../src/contracts/adapter.ts";
import { SendError } from "../../src/contracts/errors.ts";
import type { Address } from "../../src/contracts/message.ts";
import type { State } from "../../src/contracts/store.ts";
import { DAY, oneAtATime } from "../../src/kit/time.ts";
import { CLIENT_TAG, Event, hex, KIND, seconds } from "./event.ts";
import { NOTES, OLD_MESSAGES } from "./inbound.ts";
import type { Keys } from "./keys.ts";
import type { Part } from "./render.ts";

/** A conversation's latest event, with the time and the parent that it has inside any wrap. */
const Latest = z.object({ delivery: z.string(), event: Event, at: z.number(), replyTo: z.string().optional() });

/** When each conversation's latest event was signed, by the key that it is stored under. */
const Index = z.record(z.string(), z.number()).catch({});
const INDEX_KEY = "signed";

/** An older reply has expired, and is not attempted again. */
export const SIGNED_KEPT_MS = DAY;

/** Encryption is random, so an event is signed once and stored: every attempt then offers the same id. */
export class Signer {
  readonly #inOrder = oneAtATime();

  constructor(
    private readonly keys: Keys,
    private readonly state: State,
  ) {}

  async eventFor({ id, to, part, ...delivery }: Delivery<Part>): Promise<Event> {
    const key = `latest:${to.chat}/${to.thread ?? ""}`;
    const latest = Latest.safeParse(await this.state.get(key)).data;
    if (latest?.delivery === id) return latest.event;
    // Clients sort by the second, so no two in a conversation share one.
    const at = Math.max(seconds(), (latest?.at ?? 0) + 1);
    const replyTo = part.continues && to.chat === NOTES ? latest?.replyTo : delivery.replyTo;
    const event = compose(to, { content: part.text, created_at: at }, replyTo, this.keys);
    await this.#inOrder(() => this.#index(key));
    await this.state.set(key, { delivery: id, event, at, replyTo });
    return event;
  }

  /** Anyone can start a conversation, so those that have gone quiet are forgotten. */
  async #index(key: string): Promise<void> {
    const index = { ...Index.parse(await this.state.get(INDEX_KEY)), [key]: Date.now() };
    for (const [other, at] of Object.entries(index)) {
      if (Date.now() - at <= SIGNED_KEPT_MS) continue;
      await this.state.set(other, undefined);
      delete index[other];
    }
    await this.state.set(INDEX_KEY, index);
  }
}

function compose(
  to: Address,
  body: { content: string; created_at: number },
  replyTo: string | undefined,
  { secret }: Keys,
): Event {
  if (to.chat === NOTES) {
    return finalizeEvent({ ...body, kind: KIND.note, tags: [...threadTags(to.thread, replyTo), CLIENT_TAG] }, secret);
  }
  const tags = [["p", to.chat], CLIENT_TAG];
  try {
    hex.parse(to.chat);
    if (to.thread === OLD_MESSAGES) {
      const content = nip04.encrypt(secret, to.chat, body.content);
      return finalizeEvent({ ...body, content, kind: KIND.oldMessage, tags }, secret);
    }
    const rumor = createRumor(
      { ...body, kind: KIND.message, tags: replyTo ? [...tags, ["e", replyTo]] : tags },
      secret,
    );
    return createWrap(createSeal(rumor, secret, to.chat), to.chat);
  } catch {
    throw new SendError("rejected", `a Nostr chat is a public key, or "${NOTES}"`);
  }
}

/** NIP-10. Only the asker is tagged, so a name in the text notifies nobody. */
function threadTags(root: string | undefined, replyTo: string | undefined): string[][] {
  const [parent, asker] = replyTo?.split(":") ?? [];
  return [
    ...(root ? [["e", root, "", "root"]] : []),
    ...(parent && parent !== root ? [["e", parent, "", "reply"]] : []),
    ...(asker ? [["p", asker]] : []),
  ];
}
