import { EventEmitter } from "eventemitter3";
import type { Report } from "../contracts/errand.ts";
import type { SystemEvent, TimedEvent } from "../contracts/events.ts";
import type { Log } from "../contracts/log.ts";
import { conversationId, finalMessage, type OutboundMessage, type Outcome } from "../contracts/message.ts";
import type { Tx } from "../contracts/store.ts";
import { errorMessage } from "../kit/errors.ts";
import { newId } from "../kit/id.ts";
import type { Redactor } from "../kit/redactor.ts";
import { clip, storable } from "../kit/text.ts";
import { type Accepted, recordOutcome, recordQueued } from "../store/inbox.ts";
import { deliveries, type Lanes, laneState, TURNS } from "../store/lanes.ts";
import { insertPosted, type Posted, recordDead, recordUndelivered } from "../store/outbox.ts";
import { wasExposed } from "../store/transcript.ts";

/** A reply beyond this many unsent ones in a conversation becomes a dead letter. */
export const MAX_UNSENT = 2000;
const MAX_EVENT_TEXT = 500;

interface Topics {
  inbound: Accepted;
  outbound: Posted;
  draft: OutboundMessage & { turn: string; conversation: string };
  event: TimedEvent;
}

/**
 * Where channels and agents meet, and where text is redacted on its way out. The database is the queue: `publish…`
 * writes to it, and emits only after the commit. What the emitter carries may be lost without losing a message.
 */
export class MessageBus {
  readonly #emitter = new EventEmitter();
  /** Takes an errand's outcome and reply, in the transaction that records them. */
  onReport: (report: Report, tx: Tx) => Promise<void> = async () => {};

  constructor(
    readonly lanes: Lanes,
    readonly redactor: Redactor,
    private readonly log: Log,
  ) {
    lanes.cluster.hear("bus", ({ topic, payload }, node) =>
      this.#emitHere(topic, topic === "event" ? { ...payload, node } : payload),
    );
  }

  /** Queues a turn for a message that is already in the inbox. */
  async publishInbound(tx: Tx, accepted: Accepted, dueAt?: number): Promise<void> {
    this.announce(tx, accepted);
    const lane = { kind: TURNS, id: accepted.conversation };
    await this.lanes.append(tx, lane, (seq) => recordQueued(tx, accepted, seq), dueAt);
  }

  /** Tells listeners of a message that was let in, whether or not it gets a turn. */
  announce(tx: Tx, accepted: Accepted): void {
    const { id: turn, conversation, caller, message } = accepted;
    tx.afterCommit(() => {
      this.#spread("inbound", accepted);
      this.emit({ type: "received", conversation, turn, sender: caller.name, text: message.text });
    });
  }

  async publishOutbound(tx: Tx, final: OutboundMessage): Promise<void> {
    const message: OutboundMessage = {
      ...final,
      markdown: this.redactor.redact(storable(final.markdown)),
      choices: final.choices.map(({ label, value }) => ({ label: this.redactor.redact(label), value })),
    };
    const posted = { id: newId(), conversation: conversationId(message.to), message, queuedAt: Date.now() };
    const lane = { kind: deliveries(message.to.channel), id: posted.conversation };
    tx.afterCommit(() => this.#spread("outbound", posted));
    if ((await laneState(tx, lane)).backlog < MAX_UNSENT) {
      return this.lanes.append(tx, lane, (seq) => insertPosted(tx, posted, seq));
    }
    await insertPosted(tx, posted, null);
    await this.deadLetter(tx, posted, `${MAX_UNSENT} earlier replies in this conversation are still unsent`);
  }

  /** The answer so far. An empty draft says only that paw is at work. */
  publishDraft(
    { id: turn, conversation, message, errand }: Omit<Accepted, "caller" | "receivedAt">,
    text: string,
  ): void {
    if (errand) return;
    const markdown = this.redactor.redactUnfinished(storable(text));
    this.#spread(
      "draft",
      { ...finalMessage(message.from, markdown), kind: "draft", turn, conversation, replyTo: message.ref },
      turn,
    );
  }

  /** Records a message's one outcome, together with its reply if it has one. */
  async conclude(tx: Tx, accepted: Omit<Accepted, "caller">, outcome: Outcome, reply?: string): Promise<void> {
    const { id: turn, conversation, message, errand, receivedAt } = accepted;
    const recorded =
      outcome.outcome === "answered" ? outcome : { ...outcome, reason: this.redactor.redact(outcome.reason) };
    await recordOutcome(tx, turn, recorded);
    if (errand) {
      const tainted = errand.mandate.tainted || (await wasExposed(tx, conversation, turn));
      await this.onReport({ ...recorded, turn, errand, reply, tainted }, tx);
    } else if (reply) await this.publishOutbound(tx, finalMessage(message.from, reply, { turn, replyTo: message.ref }));
    tx.afterCommit(() =>
      this.emit({ type: "turn_complete", conversation, turn, ms: Date.now() - receivedAt, ...recorded }),
    );
  }

  async deadLetter(tx: Tx, posted: Posted, why: string): Promise<void> {
    await recordDead(tx, posted.id, this.redactor.redact(why));
    this.#announceDead(tx, posted, why);
  }

  /** For a message that a platform took and later gave up on. False when the outbox does not have it. */
  async undelivered(tx: Tx, id: string, why: string): Promise<boolean> {
    const posted = await recordUndelivered(tx, id, this.redactor.redact(why));
    if (posted) this.#announceDead(tx, posted, why);
    return posted !== undefined;
  }

  #announceDead(tx: Tx, { conversation, message }: Posted, text: string): void {
    tx.afterCommit(() => this.emit({ type: "delivery", conversation, turn: message.turn, state: "dead", text }));
  }

  emit(event: SystemEvent): void {
    const shown: Record<string, unknown> = { at: Date.now() };
    for (const [key, value] of Object.entries(event)) {
      shown[key] = typeof value === "string" ? clip(this.redactor.redact(value), MAX_EVENT_TEXT) : value;
    }
    this.#spread("event", shown);
  }

  /** To the listeners of every node. Of payloads with one `key`, the other nodes may get only the last. */
  #spread(topic: keyof Topics, payload: object, key?: string): void {
    this.#emitHere(topic, payload);
    this.lanes.cluster.tell("bus", { topic, payload }, key);
  }

  #emitHere(topic: string, payload: object): void {
    this.#emitter.emit(topic, payload);
    if ("conversation" in payload) this.#emitter.emit(`${topic} ${payload.conversation}`, payload);
  }

  /**
   * A listener that throws disturbs nobody else. One for a single conversation costs the others nothing.
   * Returns the function that unsubscribes.
   */
  on<Topic extends keyof Topics>(
    topic: Topic,
    listener: (payload: Topics[Topic]) => void,
    conversation?: string,
  ): () => void {
    const name = conversation === undefined ? topic : `${topic} ${conversation}`;
    const isolated = (payload: Topics[Topic]): void => {
      try {
        listener(payload);
      } catch (error) {
        this.log.error(`a listener for "${topic}" failed: ${errorMessage(error)}`);
      }
    };
    this.#emitter.on(name, isolated);
    return () => void this.#emitter.off(name, isolated);
  }
}
