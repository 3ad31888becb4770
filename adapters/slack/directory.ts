import * as z from "zod";
import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { errorMessage } from "../../src/kit/errors.ts";
import { Recent } from "../../src/kit/recent.ts";
import { HOUR, MINUTE, SECOND, withDeadline } from "../../src/kit/time.ts";
import type { Client } from "./client.ts";
import { directChat } from "./outbound.ts";
import { type Message, Messages, word } from "./payloads.ts";

const Described = z.object({
  user: z.object({ name: word, real_name: word, profile: z.object({ display_name: word }).optional() }),
});

/** Slack wants its acknowledgement within three seconds, and look-ups come before the commit. */
const LOOK_UP_MS = SECOND;
const MAX_REMEMBERED = 2000;

/** What events leave out. Every look-up resolves to `undefined` when it fails or is slow: none may cost a message. */
export class Directory {
  readonly #names = new Recent<{ name: Promise<string | undefined>; until: number }>(MAX_REMEMBERED);

  constructor(
    private readonly client: Client,
    private readonly context: Pick<AdapterContext, "signal" | "log">,
  ) {}

  nameOf(user: string): Promise<string | undefined> {
    const known = this.#names.get(user);
    if (known && known.until > Date.now()) return known.name;
    const name = this.#lookUp(async (signal) => {
      const { profile, real_name, name } = (await this.client.call("users.info", { user }, Described, signal)).user;
      entry.until += HOUR;
      return profile?.display_name || real_name || name;
    });
    const entry = { name, until: Date.now() + MINUTE };
    this.#names.set(user, entry);
    return name;
  }

  rootOf(channel: string, ts: string): Promise<Message | undefined> {
    return this.#lookUp(async (signal) => {
      const { messages } = await this.client.call("conversations.replies", { channel, ts, limit: 1 }, Messages, signal);
      return messages.find((message) => message.ts === ts);
    });
  }

  async chatWith(user: string): Promise<string | undefined> {
    const chat = await this.#lookUp((signal) => directChat(this.client, user, signal));
    return chat === user ? undefined : chat;
  }

  async #lookUp<T>(ask: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
    try {
      return await withDeadline(LOOK_UP_MS, this.context.signal, ask);
    } catch (error) {
      this.context.log.debug(`a look-up failed: ${errorMessage(error)}`);
      return undefined;
    }
  }
}
