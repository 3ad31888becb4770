import { conversationId, type OutboundMessage } from "../contracts/message.ts";
import { errorMessage } from "../kit/errors.ts";
import { newId } from "../kit/id.ts";
import { RateLimit } from "../kit/rate.ts";
import { MINUTE, SECOND, withDeadline } from "../kit/time.ts";
import { outcomeOf } from "../store/inbox.ts";
import { deliveries, laneState } from "../store/lanes.ts";
import type { Lane } from "../store/lease.ts";
import { previewOf, savePreview } from "../store/outbox.ts";
import type { Link } from "./link.ts";
import { refusalIn } from "./refusal.ts";

/** An answer that comes sooner than this costs no typing notice and no preview. */
const QUIET_MS = 400;
const MIN_GAP_MS = 800;
const MAX_GAP_MS = 15 * SECOND;
/** Previews use only part of a chat's allowance, so that the final message need not wait for it. */
const ALLOWANCE_FACTOR = 1.5;
const TICK_MS = 200;
/** In a whole channel. In a burst, a notice for every turn would slow the answers and use up the platform's patience. */
const TYPING_PER_SECOND = 10;
const DEADLINE_MS = 10 * SECOND;
/** The news that a turn has ended can be lost between nodes, and typing must not go on for ever. */
const FORGOTTEN_MS = 10 * MINUTE;

type Draft = OutboundMessage & { turn: string };

/** Shows that a channel's turns are under way: typing first, then the answer so far. */
export class Drafts {
  readonly #live = new Map<string, LiveDraft>();
  readonly #typing = new RateLimit(TYPING_PER_SECOND, SECOND);
  readonly #unsubscribe: (() => void)[];

  constructor(private readonly link: Link) {
    this.#unsubscribe = [
      link.bus.on("draft", (draft) => {
        if (draft.to.channel === link.channel) this.#update(draft);
      }),
      link.bus.on("event", (event) => {
        if (event.type === "turn_complete" || event.type === "waiting") void this.#end(event.turn);
      }),
    ];
  }

  /** Ends a turn's drafts and waits for the one in flight, so that none lands after the final message. */
  async settle(turn: string): Promise<string | undefined> {
    await this.#end(turn);
    return this.link.adapter().edit && previewOf(this.link.store, turn);
  }

  async stop(): Promise<void> {
    for (const unsubscribe of this.#unsubscribe) unsubscribe();
    await Promise.all([...this.#live.keys()].map((turn) => this.#end(turn)));
  }

  #update(draft: Draft): void {
    const { typing, preview, edit } = this.link.adapter();
    const live = this.#live.get(draft.turn);
    if (live) live.update(draft);
    else if (typing || preview || edit) {
      this.#live.set(draft.turn, new LiveDraft(this.link, this.#typing, draft, () => void this.#end(draft.turn)));
    }
  }

  async #end(turn: string): Promise<void> {
    const live = this.#live.get(turn);
    await live?.end();
    if (this.#live.get(turn) === live) this.#live.delete(turn);
  }
}

/** One turn's signs of life. Nothing here is retried: the next draft, or the final message, makes up for a loss. */
class LiveDraft {
  readonly #startedAt = Date.now();
  #updatedAt = Date.now();
  #timer: NodeJS.Timeout;
  #inFlight: Promise<void> | undefined;
  #shown = "";
  #nextPreviewAt = 0;
  #nextTypingAt = 0;
  /** Previews start out as the platform's own, fall back to a message that is edited, and stop if that fails. */
  #mode: "native" | "message" | "off" = "native";
  #ended = false;
  /** A preview that was sent, but could not be recorded. Unless it is, the final message will not replace it. */
  #unsaved: string | undefined;

  constructor(
    private readonly link: Link,
    private readonly typing: RateLimit,
    private draft: Draft,
    private readonly forget: () => void,
  ) {
    this.#timer = setTimeout(() => this.#tick(), QUIET_MS);
  }

  update(draft: Draft): void {
    this.draft = draft;
    this.#updatedAt = Date.now();
  }

  async end(): Promise<void> {
    this.#ended = true;
    clearTimeout(this.#timer);
    this.#inFlight = Promise.resolve(this.#inFlight)
      .then(() => this.#save())
      .catch((error) => this.#failed(error));
    await this.#inFlight;
  }

  async #save(): Promise<void> {
    const ref = this.#unsaved;
    if (ref !== undefined) await this.link.store.write((tx) => savePreview(tx, this.draft.turn, ref));
    this.#unsaved = undefined;
  }

  get #lane(): Lane {
    return { kind: deliveries(this.link.channel), id: conversationId(this.draft.to) };
  }

  #tick(): void {
    this.#timer = setTimeout(() => this.#tick(), TICK_MS);
    const { markdown, to } = this.draft;
    const now = Date.now();
    if (now - this.#updatedAt > FORGOTTEN_MS) this.forget();
    if (this.#ended || this.#inFlight || !this.link.hold.isHeld() || this.link.pacer.heldUntil(to.chat) !== undefined)
      return;
    if (this.#mode !== "off" && markdown.trim() !== "" && markdown !== this.#shown && now >= this.#nextPreviewAt) {
      this.#inFlight = withDeadline(DEADLINE_MS, undefined, (signal) => this.#preview(signal))
        .catch((error) => this.#failed(error))
        .finally(() => {
          this.#inFlight = undefined;
        });
    } else if (this.#shown === "" && now >= this.#nextTypingAt && this.typing.take("")) this.#showTyping();
  }

  #showTyping(): void {
    const adapter = this.link.adapter();
    this.#nextTypingAt = Date.now() + (adapter.limits.typingMs ?? 5 * SECOND);
    withDeadline(DEADLINE_MS, undefined, async (signal) => adapter.typing?.(this.draft.to, signal)).catch((error) =>
      this.link.log.debug(`typing failed: ${errorMessage(error)}`),
    );
  }

  async #preview(signal: AbortSignal): Promise<void> {
    const { draft } = this;
    const { to, turn, replyTo, markdown } = draft;
    const { pacer, store, bus, hold } = this.link;
    const adapter = this.link.adapter();
    // A draft never overtakes an earlier reply, nor cuts short a wait that the platform asked for.
    const lane = await laneState(store, this.#lane);
    if (lane.backlog > 0 || bus.lanes.isAhead(lane) || this.#ended || !hold.isHeld()) return;
    // Another node's draft can arrive after the turn's reply was sent.
    if (bus.lanes.cluster.hasPeers && (await outcomeOf(store, turn))) return;

    const parts = adapter.render(draft);
    if (parts.length === 0) return;
    const delivery = { id: turn, to, replyTo, at: this.#startedAt };
    if (this.#mode === "native") {
      if (await adapter.preview?.({ ...delivery, part: parts.at(-1) }, signal)) return this.#showed(markdown, 0);
      this.#mode = adapter.edit ? "message" : "off";
    }
    const ref = await previewOf(store, turn);
    if (this.#mode === "off" || this.#ended || !pacer.take(to.chat)) return;
    if (ref !== undefined) await adapter.edit?.(ref, { ...delivery, id: newId(), part: parts[0] }, signal);
    else {
      this.#unsaved = await adapter.send({ ...delivery, id: newId(), part: parts[0] }, signal);
      await this.#save();
    }
    if (parts.length > 1) this.#mode = "off";
    this.#showed(markdown, pacer.gap(to.chat) * ALLOWANCE_FACTOR);
  }

  /** The gap widens as a stream goes on, since platforms punish a long run of edits. */
  #showed(markdown: string, pacedGap: number): void {
    const widening = 1 + (Date.now() - this.#startedAt) / MINUTE;
    this.#shown = markdown;
    this.#nextPreviewAt = Date.now() + Math.min(MAX_GAP_MS, Math.max(MIN_GAP_MS, pacedGap) * widening);
  }

  async #failed(error: unknown): Promise<void> {
    const { pacer, store, bus, log } = this.link;
    log.debug(`a preview failed: ${errorMessage(error)}`);
    const wait = refusalIn(error)?.retryAfterMs;
    if (wait === undefined) {
      this.#mode = "off";
      return;
    }
    const until = Date.now() + wait;
    pacer.hold(this.draft.to.chat, until);
    await store
      .write((tx) => bus.lanes.reschedule(tx, this.#lane, until))
      .catch((failure) => log.debug(`a wait was not stored: ${errorMessage(failure)}`));
  }
}
