import type { Delivery } from "../contracts/adapter.ts";
import { SendError } from "../contracts/errors.ts";
import type { Address } from "../contracts/message.ts";
import type { Tx } from "../contracts/store.ts";
import { errorMessage } from "../kit/errors.ts";
import { oneLine } from "../kit/text.ts";
import { backoff, DAY, duration, MINUTE, SECOND, sleep, withDeadline } from "../kit/time.ts";
import type { Work, Worker } from "../store/lane-runner.ts";
import type { Lease } from "../store/lease.ts";
import { dropPreview, type Outgoing, outgoing, recordSent, saveProgress } from "../store/outbox.ts";
import { MAX_STEP_TEXT, withStep } from "../store/steps.ts";
import type { Drafts } from "./drafts.ts";
import type { Link } from "./link.ts";
import { refusalIn } from "./refusal.ts";

/** A reply that is older than this is a dead letter: it would only puzzle its reader. */
export const EXPIRY_MS = DAY;
const SEND_DEADLINE_MS = 30 * SECOND;
const UPLOAD_DEADLINE_MS = 3 * MINUTE;

type Rendered = Outgoing & { parts: unknown[] };

/**
 * Delivers one channel's outbox, one attempt at one part for each claim. `sendingAt` is committed before the attempt
 * and cleared by its outcome, so a timeout and a crash leave the same doubt, and the next claim settles it.
 */
export class Courier implements Worker {
  readonly slots = 100;
  readonly sole = true;

  constructor(
    private readonly link: Link,
    private readonly drafts: Drafts,
  ) {}

  async begin(tx: Tx, lease: Lease): Promise<Work> {
    const stored = await outgoing(tx, lease.lane.id, lease.seq);
    const item = { ...stored, parts: stored.parts ?? this.link.adapter().render(stored.message) };
    if (item.parts.length === 0) return () => this.#bury(lease, item, "it holds nothing that this channel can show");
    if (Date.now() - item.queuedAt > EXPIRY_MS) {
      const why = `not delivered within ${duration(EXPIRY_MS)}${item.error ? `: ${item.error}` : ""}`;
      return () => this.#bury(lease, item, why);
    }
    const marked = item.sendingAt === null && this.link.pacer.take(item.message.to.chat);
    if (marked) await markSending(tx, item);
    return () => this.#deliver(lease, item, marked);
  }

  async giveUp(tx: Tx, lease: Lease): Promise<void> {
    const item = await outgoing(tx, lease.lane.id, lease.seq);
    await this.link.bus.deadLetter(tx, item, "every attempt to send it crashed. The log has the errors");
  }

  async #deliver(lease: Lease, item: Rendered, marked: boolean): Promise<void> {
    const { turn, to } = item.message;
    const preview = turn !== undefined && item.partsSent === 0 ? await this.drafts.settle(turn) : undefined;
    // Repeating an edit is harmless, and so is repeating a send while the platform remembers its key.
    const { resendSafeMs } = this.link.adapter().limits;
    if (item.sendingAt !== null && preview === undefined && Date.now() - item.sendingAt >= resendSafeMs) {
      return this.#settleDoubt(lease, item, item.sendingAt);
    }

    const { pacer } = this.link;
    for (let ready = marked; ; ready = pacer.take(to.chat)) {
      const heldUntil = pacer.heldUntil(to.chat);
      if (heldUntil !== undefined) return this.#later(lease, item, heldUntil);
      if (ready) break;
      const wait = pacer.wait(to.chat);
      if (wait > 0) await sleep(wait, lease.signal);
      lease.signal.throwIfAborted();
    }
    if (!marked && item.sendingAt === null) await lease.commit((tx) => markSending(tx, item));
    await this.#attempt(lease, item, preview);
  }

  async #attempt(lease: Lease, item: Rendered, preview: string | undefined): Promise<void> {
    const adapter = this.link.adapter();
    const startedAt = Date.now();
    const tried = (how: { error?: string; doubt?: true } = {}): Rendered => {
      const error = how.error && oneLine(this.link.bus.redactor.redact(how.error), MAX_STEP_TEXT);
      const place = { part: item.partsSent + 1, parts: item.parts.length };
      return withStep(item, { type: "attempt", ...place, ms: Date.now() - startedAt, ...how, error }, startedAt);
    };
    const deadline = item.message.attachments.length > 0 ? UPLOAD_DEADLINE_MS : SEND_DEADLINE_MS;
    try {
      await withDeadline(deadline, lease.signal, async (signal) => {
        const delivery = await this.#delivery(item, signal);
        if (!this.link.hold.isHeld()) throw new SendError("retry", "another node may have taken over this channel");
        await (preview === undefined ? adapter.send(delivery, signal) : adapter.edit?.(preview, delivery, signal));
      });
    } catch (error) {
      const refusal = refusalIn(error);
      const failed = tried({ error: errorMessage(refusal ?? error), doubt: refusal ? undefined : true });
      if (!refusal) return this.#retry(lease, { ...failed, sendingAt: item.sendingAt ?? startedAt }, error);
      if (refusal.kind !== "rejected") return this.#retry(lease, failed, refusal);
      if (preview === undefined) return this.#bury(lease, failed, refusal.message);
      // The preview is gone, so the reply becomes a message of its own.
      return this.#later(lease, { ...failed, sendingAt: null }, Date.now(), true);
    }
    await this.#sent(lease, tried(), preview !== undefined);
  }

  async #settleDoubt(lease: Lease, item: Rendered, since: number): Promise<void> {
    const adapter = this.link.adapter();
    const again = { ...item, sendingAt: null };
    if (adapter.find) {
      try {
        const ref = await withDeadline(SEND_DEADLINE_MS, lease.signal, async (signal) =>
          adapter.find?.(await this.#delivery(item, signal), since, signal),
        );
        if (ref === undefined) return this.#later(lease, withStep(again, { type: "missing" }), Date.now());
        return this.#sent(lease, withStep(item, { type: "found" }), false);
      } catch (error) {
        if (refusalIn(error)?.kind !== "rejected") return this.#retry(lease, item, error);
      }
    }
    if (item.repeatedPart === item.partsSent) {
      return this.#bury(
        lease,
        item,
        "two attempts ended without an answer, so it may have arrived. It is not sent again",
      );
    }
    this.link.log.warn(`a reply to ${item.conversation} may have arrived already, and is sent once more`);
    const repeated = { ...again, repeats: item.repeats + 1, repeatedPart: item.partsSent };
    await this.#later(lease, withStep(repeated, { type: "repeated" }), Date.now());
  }

  async #delivery(
    { id, message, parts, partsSent, queuedAt }: Rendered,
    signal: AbortSignal,
  ): Promise<Delivery<unknown>> {
    return {
      id: id + partsSent.toString(36),
      to: await this.#resolve(message.to, signal),
      replyTo: partsSent === 0 ? message.replyTo : undefined,
      at: queuedAt,
      part: parts[partsSent],
    };
  }

  async #resolve({ person, ...to }: Address, signal: AbortSignal): Promise<Address> {
    try {
      return person ? { ...to, chat: (await this.link.adapter().directChat?.(to.chat, signal)) ?? to.chat } : to;
    } catch (error) {
      // Nothing has been sent yet, so this failure leaves no doubt.
      throw refusalIn(error) ?? new SendError("retry", errorMessage(error));
    }
  }

  #sent(lease: Lease, item: Rendered, spentPreview: boolean): Promise<void> {
    const partsSent = item.partsSent + 1;
    if (partsSent < item.parts.length) {
      return this.#later(lease, { ...item, partsSent, sendingAt: null, failures: 0 }, Date.now(), spentPreview);
    }
    const { conversation, message } = item;
    return lease.commit(async (tx) => {
      if (spentPreview && message.turn) await dropPreview(tx, message.turn);
      await recordSent(tx, item.id, partsSent, item.steps);
      await lease.advance(tx);
      const text = message.markdown;
      tx.afterCommit(() =>
        this.link.bus.emit({ type: "delivery", conversation, turn: message.turn, state: "sent", text }),
      );
    });
  }

  #retry(lease: Lease, item: Rendered, error: unknown): Promise<void> {
    const { bus, pacer } = this.link;
    const { conversation, message } = item;
    const failures = item.failures + 1;
    const asked = refusalIn(error)?.retryAfterMs;
    const dueAt = Date.now() + (asked === undefined ? backoff(failures, SECOND / 2, MINUTE) : Math.max(asked, 100));
    if (asked !== undefined) pacer.hold(message.to.chat, dueAt);
    const text = bus.redactor.redact(errorMessage(error));
    bus.emit({ type: "delivery", conversation, turn: message.turn, state: "retrying", text });
    return this.#later(lease, { ...item, failures, error: text }, dueAt);
  }

  #later(lease: Lease, item: Rendered, dueAt: number, spentPreview = false): Promise<void> {
    return lease.commit(async (tx) => {
      if (spentPreview && item.message.turn) await dropPreview(tx, item.message.turn);
      await saveProgress(tx, item);
      await lease.defer(tx, dueAt);
    });
  }

  #bury(lease: Lease, item: Rendered, why: string): Promise<void> {
    return lease.commit(async (tx) => {
      // This takes back the mark of an attempt that was refused, so that only a real doubt stays on record.
      await saveProgress(tx, { ...item, parts: item.parts.length > 0 ? item.parts : null });
      await this.link.bus.deadLetter(tx, item, why);
      await lease.advance(tx);
    });
  }
}

const markSending = (tx: Tx, item: Rendered): Promise<void> => saveProgress(tx, { ...item, sendingAt: Date.now() });
