import * as z from "zod";
import { conversationId } from "../../contracts/message.ts";
import type { Dispatched, Handled, Stretch } from "../../contracts/trace.ts";
import { timeOf } from "../../kit/id.ts";
import { oneLine, plural } from "../../kit/text.ts";
import { DAY, MINUTE, SECOND } from "../../kit/time.ts";
import { Zone } from "../../kit/zone.ts";
import { addressIn, conversationName, isErrand, requireChannel } from "./input.ts";
import { readMoment, stamp } from "./moment.ts";
import { outagesIn } from "./outages.ts";
import { sendSteps, turnSteps } from "./steps.ts";
import type { Place, Trace, TracedMessage, TraceStep } from "./types.ts";

/** How far to either side of a time a trace looks. */
const AROUND_MS = 10 * MINUTE;
const NOTABLE_WAIT_MS = SECOND / 2;
const MAX_EXCERPT_LENGTH = 200;
const MAX_STEP_LENGTH = 600;
const MAX_OUTAGES = 20;
const WORST_FIRST = ["dead", "dropped", "queued", "sent"] as const;

export const Question = z.object({
  conversation: conversationName,
  at: z.string().max(100).optional(),
  limit: z.coerce.number("must be a number").int().min(1).max(200).default(20),
});

/** What became of a chat's newest messages, or of those around a time. `ended`: no daemon is running. */
export async function trace(place: Place, asked: z.output<typeof Question>, ended = false): Promise<Trace> {
  const address = isErrand(asked.conversation) ? undefined : addressIn(asked.conversation);
  const tracer = new Tracer(place, address ? conversationId(address) : asked.conversation);
  const { conversation, zone, now } = tracer;
  const at = asked.at ? readMoment(asked.at, zone, now) : undefined;
  const found = await tracer.messages(at, asked.limit);
  const messages = found.slice(0, asked.limit).sort((a, b) => (a.id < b.id ? -1 : 1));

  const [from, to] = at === undefined ? [messages[0]?.at ?? now - DAY, now] : [at - AROUND_MS, at + AROUND_MS];
  const channel = address?.channel;
  const spells = channel ? await place.queues.spells(place.store, channel, from, to) : [];
  // A channel that has left the config still has its past.
  if (channel && found.length + spells.length === 0) requireChannel(place, channel);
  const all = outagesIn(channel ?? "", spells, ended ? Number.POSITIVE_INFINITY : now, tracer.clean);
  const outages = all.filter((outage) => outage.from <= to && (outage.to ?? now) >= from).slice(-MAX_OUTAGES);

  const notes: string[] = [];
  if (at === undefined) {
    if (messages.every(({ outcome }) => outcome === "posted"))
      notes.push(`No message from ${conversation} is on record.`);
  } else if (!(await tracer.first({ from: at, to: at + MINUTE }))) {
    const outage = all.find((each) => each.from < at + MINUTE && (each.to ?? now) >= at);
    notes.push(`Nothing arrived from ${conversation} at ${stamp(zone, at).slice(0, -3)}.`);
    if (outage) notes.push(`At that time ${outage.text}.`);
    else if (spells.some(({ since }) => since < at + MINUTE)) notes.push(`${channel} was connected then.`);
    else if (channel) notes.push(`There is no record of ${channel} from that time.`);
    const earlier = await tracer.first({ from: 0, to: at });
    const later = await tracer.first({ from: at, to: now + DAY, oldest: true });
    if (earlier) notes.push(`The message before came at ${stamp(zone, earlier.receivedAt)}.`);
    if (later) notes.push(`The next one came at ${stamp(zone, later.receivedAt)}.`);
  }
  if (found.length > messages.length)
    notes.push(`Only the ${at === undefined ? "newest" : "nearest"} ${messages.length} are shown.`);
  return { conversation, timezone: zone.name, at, notes, messages, outages };
}

class Tracer {
  readonly now = Date.now();
  readonly zone: Zone;

  constructor(
    private readonly place: Place,
    readonly conversation: string,
  ) {
    this.zone = new Zone(place.config.timezone);
  }

  /** Other people wrote much of this, and it may end up in a terminal. */
  readonly clean = (text: string, max = MAX_STEP_LENGTH): string => oneLine(this.place.redact(text), max);

  async first(when: Pick<Stretch, "from" | "to" | "oldest">): Promise<Handled | undefined> {
    const { queues, store } = this.place;
    return (await queues.handled(store, { ...when, conversation: this.conversation, limit: 1 }))[0];
  }

  /** Nearest to the time first, and more than `limit` if there are more. */
  async messages(at: number | undefined, limit: number): Promise<TracedMessage[]> {
    const { queues, store } = this.place;
    const stretches =
      at === undefined
        ? [{ from: 0, to: this.now + DAY }]
        : [
            { from: at - AROUND_MS, to: at },
            { from: at, to: at + AROUND_MS, oldest: true },
          ];
    const [messages, posts]: [TracedMessage[], Dispatched[]] = [[], []];
    for (const when of stretches) {
      const stretch = { ...when, conversation: this.conversation, limit: limit + 1 };
      for (const handled of await queues.handled(store, stretch)) messages.push(await this.#message(handled));
      posts.push(...(await queues.dispatched(store, stretch)));
    }
    const turns = new Set(messages.map(({ id }) => id));
    const own = posts.filter(({ message }) => !turns.has(message.turn ?? "")).map((post) => this.#post(post));
    const distance = (message: TracedMessage): number => Math.abs(message.at - (at ?? this.now + DAY));
    return [...messages, ...own].sort((a, b) => distance(a) - distance(b));
  }

  async #message(handled: Handled): Promise<TracedMessage> {
    const { id, conversation, message, receivedAt: at, finishedAt, outcome } = handled;
    const replies = await this.place.queues.repliesTo(this.place.store, handled);
    const reason = handled.reason ?? undefined;
    const steps: TraceStep[] = [
      { at, type: "received", text: message.sender.id && `from ${message.from.channel}:${message.sender.id}` },
      ...(await this.#queueing(handled)),
      ...turnSteps(handled, this.now),
    ];
    if (outcome && finishedAt !== null) {
      const silent = outcome === "answered" && replies.length === 0 && !isErrand(conversation);
      const text = silent ? "answered, with no reply on record" : reason ? `${outcome}: ${reason}` : outcome;
      steps.push({ at: finishedAt, ms: finishedAt - at, type: "outcome", text, failed: outcome === "failed" });
    }
    steps.push(...replies.flatMap((reply) => sendSteps(reply, this.now)));
    return {
      id,
      conversation,
      at,
      sender: this.clean(message.sender.name, MAX_EXCERPT_LENGTH) || "someone",
      text: this.#excerpt(message.text, message.attachments),
      outcome: outcome ?? (handled.steps.length > 0 ? "working" : "waiting"),
      reason: reason && this.clean(reason),
      delivery: WORST_FIRST.find((state) => replies.some((reply) => reply.state === state)),
      steps: this.#cleaned(steps),
    };
  }

  async #queueing(handled: Handled): Promise<TraceStep[]> {
    if (!handled.queued) return [];
    const { receivedAt: at, finishedAt, steps } = handled;
    // A finished message without steps has been erased, and its wait is not known.
    const ms = (steps[0]?.at ?? (finishedAt === null ? this.now : at)) - at;
    const { count, last } = ms > 0 ? await this.place.queues.ahead(this.place.store, handled) : { count: 0 };
    if (!last) {
      const text = "waited for a free turn (limits.concurrent_turns), or for paw to run";
      return ms > NOTABLE_WAIT_MS ? [{ at, ms, type: "queued", text }] : [];
    }
    const which = `"${this.clean(last.message.text, 40)}" of ${stamp(this.zone, last.receivedAt).slice(11)}`;
    return [
      { at, ms, type: "queued", text: `behind ${count > 1 ? `${count} messages, the last being ` : ""}${which}` },
    ];
  }

  #post(post: Dispatched): TracedMessage {
    const { id, conversation, message, state } = post;
    const text = this.#excerpt(message.markdown, message.attachments);
    const steps = this.#cleaned(sendSteps(post, this.now));
    return { id, conversation, at: timeOf(id), text, outcome: "posted", delivery: state, steps };
  }

  #excerpt(text: string, files: unknown[]): string {
    return `${this.clean(text, MAX_EXCERPT_LENGTH)}${files.length > 0 ? ` [${plural(files.length, "file")}]` : ""}`.trim();
  }

  #cleaned(steps: TraceStep[]): TraceStep[] {
    return steps.map((step) => ({ ...step, text: this.clean(step.text) })).sort((a, b) => a.at - b.at);
  }
}
