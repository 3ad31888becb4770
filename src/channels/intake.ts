import type { MessageBus } from "../bus/message-bus.ts";
import { openTurn } from "../bus/open-turn.ts";
import { type ChatCommand, findCommand, mayUse } from "../contracts/command.ts";
import type { Config } from "../contracts/config.ts";
import { StoreUnavailableError } from "../contracts/errors.ts";
import type { Admission } from "../contracts/feature.ts";
import {
  type Approach,
  conversationId,
  type InboundMessage,
  MAX_TEXT_LENGTH,
  type Role,
} from "../contracts/message.ts";
import type { Registry } from "../contracts/registry.ts";
import type { Store, Tx } from "../contracts/store.ts";
import { errorMessage } from "../kit/errors.ts";
import { newId } from "../kit/id.ts";
import { RateLimit } from "../kit/rate.ts";
import { clip } from "../kit/text.ts";
import { MINUTE, SECOND } from "../kit/time.ts";
import {
  type Accepted,
  idOfKey,
  queued,
  recordArrival,
  recordOutcome,
  replaceMessage,
  withoutContent,
} from "../store/inbox.ts";
import { backlogs, laneState, TURNS } from "../store/lanes.ts";
import { meetWait } from "./meet-wait.ts";
import { MAX_ATTACHMENTS, normalise } from "./normalise.ts";

export const MAX_WAITING_PER_CONVERSATION = 1000;
export const MAX_WAITING = 50_000;
/** An album's turn starts once no further item has come for this long. */
const ALBUM_GAP_MS = SECOND;
/** Of a message that is turned away, only this much is kept. */
const REFUSED_TEXT_LENGTH = 200;

type Arrived = Omit<Accepted, "caller">;

const excerpt = (message: InboundMessage): InboundMessage => ({
  ...message,
  text: clip(message.text, REFUSED_TEXT_LENGTH),
  quoted: undefined,
});

/** Decides what becomes of each arriving message, in the transaction that stores it. */
export class Intake {
  readonly #queueFullNotices = new RateLimit(1, MINUTE);
  #waiting = { count: 0, countedAt: 0 };

  constructor(
    private config: Config,
    private readonly store: Store,
    private readonly bus: MessageBus,
    private registry: Registry,
  ) {}

  get commands(): ChatCommand[] {
    return this.registry.commands;
  }

  /** Messages that arrive from now on are judged by these. */
  follow(config: Config, registry: Registry): void {
    this.config = config;
    this.registry = registry;
  }

  /** Resolves after the commit to each message's id, which for a repeat is the id it got the first time. */
  async accept(messages: InboundMessage[], alongside?: (tx: Tx) => Promise<void>): Promise<string[]> {
    try {
      return await this.#acceptTogether(messages, alongside);
    } catch (error) {
      if (error instanceof StoreUnavailableError) throw error;
      // The platform would serve the batch for ever, so a message that breaks a feature must fail by itself.
      const ids: string[] = [];
      for (const message of messages) {
        ids.push(...(await this.#acceptTogether([message]).catch((cause) => this.#fail(message, cause))));
      }
      if (alongside) await this.store.write(alongside);
      return ids;
    }
  }

  async welcomes(approach: Approach): Promise<boolean> {
    const answers = await Promise.all(
      this.registry.hooks("welcomes").map((welcomes) => welcomes(approach, this.store)),
    );
    return answers.includes(true) && !answers.includes(false);
  }

  #acceptTogether(messages: InboundMessage[], alongside?: (tx: Tx) => Promise<void>): Promise<string[]> {
    return this.store.write(async (tx) => {
      if (messages.length > 0) await this.#refuseWhenFull(tx);
      const ids: string[] = [];
      for (const message of messages) ids.push(await this.#take(tx, normalise(message, this.bus.redactor)));
      await alongside?.(tx);
      return ids;
    });
  }

  /** There is no notice, since it is not known whether the sender is let in. */
  async #fail(raw: InboundMessage, error: unknown): Promise<string[]> {
    if (error instanceof StoreUnavailableError) throw error;
    const message = excerpt(normalise(raw, this.bus.redactor));
    const arrived = { id: newId(), conversation: conversationId(message.from), message, receivedAt: Date.now() };
    return this.store.write(async (tx) => {
      if (await recordArrival(tx, arrived)) {
        await this.bus.conclude(tx, arrived, { outcome: "failed", reason: errorMessage(error) });
      }
      return [arrived.id];
    });
  }

  /** Nothing is acknowledged while the queue is full, so the platforms keep what they can. */
  async #refuseWhenFull(tx: Tx): Promise<void> {
    if (Math.abs(Date.now() - this.#waiting.countedAt) > SECOND) {
      this.#waiting = { count: (await backlogs(tx)).inbound, countedAt: Date.now() };
    }
    if (this.#waiting.count >= MAX_WAITING) {
      throw new StoreUnavailableError(`${MAX_WAITING} messages are waiting. New ones are taken once some are answered`);
    }
  }

  async #take(tx: Tx, message: InboundMessage): Promise<string> {
    const conversation = conversationId(message.from);
    const addressed =
      message.direct ||
      message.mentioned ||
      message.choice !== undefined ||
      findCommand(message.text, this.registry.commands) !== undefined;
    const album = message.album === undefined ? undefined : await this.#openAlbum(tx, conversation, message);
    // What people say among themselves is not kept.
    const kept = addressed || album ? message : withoutContent(message);
    const arrived = { id: newId(), conversation, message: kept, receivedAt: Date.now() };
    if (!(await recordArrival(tx, arrived))) return (await idOfKey(tx, conversation, message.key)) ?? arrived.id;

    if (message.ignore) await recordOutcome(tx, arrived.id, { outcome: "ignored", reason: message.ignore });
    else if (album) await this.#joinAlbum(tx, album, arrived);
    else if (addressed) await this.#admit(tx, arrived);
    else await recordOutcome(tx, arrived.id, { outcome: "ignored", reason: "not addressed to paw" });
    return arrived.id;
  }

  async #admit(tx: Tx, arrived: Arrived): Promise<void> {
    const { message } = arrived;
    const user = `${message.from.channel}:${message.sender.id}`;
    const admission = await this.#admission(tx, message, user);
    if ("ignore" in admission)
      return this.#refuse(tx, arrived, admission.ignore, message.quiet ? undefined : admission.notice);
    if (message.text.length > MAX_TEXT_LENGTH) {
      return this.#refuse(
        tx,
        arrived,
        "too long",
        `That message is too long. The limit is ${MAX_TEXT_LENGTH} characters.`,
      );
    }
    const accepted = { ...arrived, caller: { id: user, name: message.sender.name, role: admission.role } };
    if (!(await this.#actOnCommand(tx, accepted))) await this.#queue(tx, accepted);
  }

  async #admission(tx: Tx, message: InboundMessage, user: string): Promise<Admission> {
    let role: Role | undefined;
    for (const admit of this.registry.hooks("admit")) {
      const admission = await admit({ message, user, role }, tx);
      if (admission && "ignore" in admission) return admission;
      role = admission?.role ?? role;
    }
    return role ? { role } : { ignore: "not admitted" };
  }

  /** False when the message is not a command that can be dealt with on arrival. */
  async #actOnCommand(tx: Tx, accepted: Accepted): Promise<boolean> {
    const found = findCommand(accepted.message.text, this.registry.commands);
    if (!found) return false;
    const { command, argument } = found;
    if (!mayUse(command, accepted.caller, accepted.message.direct)) {
      const notice = `You may not use /${command.name} here. /help lists what you can do.`;
      await this.#refuse(tx, accepted, `/${command.name} is not allowed for a ${accepted.caller.role}`, notice);
      return true;
    }
    if (!("atIntake" in command)) return false;
    this.bus.announce(tx, accepted);
    const reply = await command.atIntake({ argument, turn: await openTurn(tx, this.config, accepted) }, tx);
    await this.bus.conclude(tx, accepted, { outcome: "answered" }, reply);
    return true;
  }

  async #queue(tx: Tx, accepted: Accepted): Promise<void> {
    const { conversation, message } = accepted;
    const { backlog } = await laneState(tx, { kind: TURNS, id: conversation });
    if (backlog > 0 && (await meetWait(tx, this.bus, accepted, this.registry.commands)) === "answered") return;
    if (backlog < MAX_WAITING_PER_CONVERSATION) {
      return this.bus.publishInbound(tx, accepted, Date.now() + (message.album === undefined ? 0 : ALBUM_GAP_MS));
    }
    const notice = `${backlog} messages are waiting here already. Send that again once they are answered.`;
    await this.#refuse(
      tx,
      accepted,
      "the conversation's queue is full",
      this.#queueFullNotices.take(conversation) ? notice : undefined,
    );
  }

  async #refuse(tx: Tx, arrived: Arrived, reason: string, notice: string | undefined): Promise<void> {
    const { id, message } = arrived;
    await replaceMessage(tx, id, excerpt(message));
    // A notice to a bot could start a loop of notices.
    await this.bus.conclude(tx, arrived, { outcome: "ignored", reason }, message.sender.isBot ? undefined : notice);
  }

  /** The queued message that this one continues, unless its turn has begun. */
  async #openAlbum(tx: Tx, conversation: string, message: InboundMessage): Promise<Accepted | undefined> {
    const last = await queued(tx, conversation, "last");
    if (!last || last.message.album !== message.album || last.message.sender.id !== message.sender.id) return undefined;
    if (last.message.attachments.length + message.attachments.length > MAX_ATTACHMENTS) return undefined;
    const lane = await laneState(tx, { kind: TURNS, id: conversation });
    return lane.backlog > 1 || this.bus.lanes.isAhead(lane) ? last : undefined;
  }

  async #joinAlbum(tx: Tx, album: Accepted, { id, conversation, message }: Arrived): Promise<void> {
    const text = [album.message.text, message.text].filter(Boolean).join("\n");
    const attachments = [...album.message.attachments, ...message.attachments];
    // A forwarded album's captions are quotes, and each item of a reply quotes the same words.
    const [first, next] = [album.message.quoted, message.quoted];
    const quoted =
      first && next && first.text !== next.text ? { ...first, text: `${first.text}\n${next.text}` } : (first ?? next);
    await replaceMessage(tx, album.id, { ...album.message, text, attachments, quoted });
    await recordOutcome(tx, id, { outcome: "ignored", reason: `part of the album in turn ${album.id}` });
    const lane = { kind: TURNS, id: conversation };
    if ((await laneState(tx, lane)).backlog === 1) await this.bus.lanes.reschedule(tx, lane, Date.now() + ALBUM_GAP_MS);
  }
}
