import { finalizeEvent } from "nostr-tools/pure";
import type { AdapterContext, Delivery } from "../../src/contracts/adapter.ts";
import { SendError } from "../../src/contracts/errors.ts";
import { errorMessage } from "../../src/kit/errors.ts";
import { SECOND, withDeadline } from "../../src/kit/time.ts";
import { Signer } from "./compose.ts";
import type { Directory } from "./directory.ts";
import { type Event, KIND, seconds, valuesOf } from "./event.ts";
import { type Keys, pubkeyIn } from "./keys.ts";
import type { Pool } from "./pool.ts";
import { Refusal, Relay } from "./relay.ts";
import type { Part } from "./render.ts";

const VISIT_MS = 20 * SECOND;
const FINAL = /^(blocked|invalid|restricted|pow|mute):/;

export class Outbound {
  readonly #signer: Signer;

  constructor(
    private readonly keys: Keys,
    private readonly pool: Pool,
    private readonly directory: Directory,
    private readonly context: AdapterContext,
  ) {
    this.#signer = new Signer(keys, context.state);
  }

  /** Offers the event to every relay that should have it, and is done when one has taken it. */
  async send({ to, ...delivery }: Delivery<Part>): Promise<string> {
    if (this.pool.open.length === 0) throw new SendError("retry", "no relay is connected");
    const chat = pubkeyIn(to.chat) ?? to.chat;
    const event = await this.#signer.eventFor({ ...delivery, to: { ...to, chat } });
    const inboxes = event.kind === KIND.wrap ? (await this.directory.person(chat)).inboxes : [];
    const urls = inboxes.length > 0 ? inboxes : this.pool.urls;
    try {
      await Promise.any(urls.map((url) => this.#offer(url, event)));
      return event.id;
    } catch (error) {
      const errors: unknown[] = error instanceof AggregateError ? error.errors : [error];
      const final = errors.every((each) => each instanceof Refusal && FINAL.test(each.message));
      const reasons = errors.map((each, i) => `${new URL(urls[i] ?? "").host}: ${errorMessage(each)}`);
      // Even after silence it is safe to try again, since relays know the id.
      throw new SendError(final ? "rejected" : "retry", reasons.join("; "));
    }
  }

  /** NIP-17 clients write only to someone who has published where they read. */
  async announceInboxes(relay: Relay): Promise<void> {
    const { pubkey, secret } = this.keys;
    // An address with a query or a login may hold a secret.
    const urls = this.pool.urls.filter((url) => !/[?@]/.test(url));
    const [current] = await relay.query({ authors: [pubkey], kinds: [KIND.inboxes] });
    if (urls.length === 0 || (current && valuesOf(current, "relay").join() === urls.join())) return;
    const tags = urls.map((url) => ["relay", url]);
    await relay.publish(finalizeEvent({ kind: KIND.inboxes, created_at: seconds(), tags, content: "" }, secret));
  }

  async #offer(url: string, event: Event): Promise<void> {
    if (!this.pool.urls.includes(url)) return this.#visit(url, event);
    const relay = this.pool.open.find((open) => open.url === url);
    if (!relay) throw new Error("not connected");
    await relay.publish(event);
  }

  async #visit(url: string, event: Event): Promise<void> {
    const relay = new Relay(url, this.keys.secret, "on demand");
    const visit = new AbortController();
    await withDeadline(VISIT_MS, this.context.signal, () =>
      Promise.race([relay.hold(this.context.network, visit.signal), relay.opened.then(() => relay.publish(event))]),
    ).finally(() => visit.abort());
  }
}
