import type { Peers } from "../../src/contracts/adapter.ts";
import type { Attachment } from "../../src/contracts/message.ts";
import { Recent } from "../../src/kit/recent.ts";
import { clip } from "../../src/kit/text.ts";

const MESSAGES_KEPT = 1000;
const MAX_TEXT_LENGTH = 2000;

export interface Remembered {
  chat: string;
  author: string;
  text: string;
  attachments: Attachment[];
  /** Set for paw's own messages. */
  delivery?: string;
}

type News = { id: string; message: Remembered } | { id: string; delivery: string };

/** WhatsApp names a message by its id alone, and has no call to look one up. This lasts until the channel restarts. */
export class Memory {
  readonly #messages = new Recent<Remembered>(MESSAGES_KEPT);
  /** The message that each delivery became, as statuses tell it. */
  readonly #accepted = new Recent<string>(MESSAGES_KEPT);

  /** Meta's webhooks may reach any node, and one of them sends. */
  constructor(private readonly peers: Peers) {
    peers.hear((news) => this.#learn(news as News));
  }

  remember(id: string, message: Remembered): void {
    this.#spread({ id, message: { ...message, text: clip(message.text, MAX_TEXT_LENGTH) } });
  }

  accept(delivery: string, id: string): void {
    this.#spread({ id, delivery });
  }

  acceptedAs(delivery: string): string | undefined {
    return this.#accepted.get(delivery);
  }

  recall(id: string): Remembered | undefined {
    return this.#messages.get(id);
  }

  lastReceivedIn(chat: string): string | undefined {
    return [...this.#messages].findLast(([, message]) => message.chat === chat && !message.delivery)?.[0];
  }

  #spread(news: News): void {
    this.#learn(news);
    this.peers.tell(news);
  }

  #learn(news: News): void {
    if ("message" in news) this.#messages.set(news.id, news.message);
    else this.#accepted.set(news.delivery, news.id);
  }
}
