import type { Network } from "../kit/network.ts";
import type { Guide } from "./guide.ts";
import type { Log } from "./log.ts";
import type { Mailbox } from "./mailbox.ts";
import type { Address, Approach, Attachment, InboundMessage, OutboundMessage } from "./message.ts";
import type { Identity, ProbeContext } from "./probe.ts";
import type { Shape, Values } from "./settings.ts";
import type { Files, State } from "./store.ts";

/** A kind of channel. This much is always loaded, so it imports no SDK: `load` does, with `import()`. */
export interface AdapterDefinition<S extends Shape = Shape> {
  type: string;
  settings: S;
  /** What `paw init` and the dashboard ask. Without it they do not offer this kind. */
  guide?: Guide<keyof S & string>;
  /** Other defaults for the keys that every channel has, such as `{ access: "open" }`. */
  defaults?: Record<string, string | boolean>;
  /** When the config has no channels and this variable is set, the channel starts with it as this key. */
  detect?: { variable: string; key: string };
  /** Where people know their id in another spelling: turns what the config has into `Sender.id`. Others' ids stay. */
  userId?(written: string): string;
  /** Runs under its type's name without being configured. */
  builtIn?: true;
  /** Its people can be sent no files. */
  textOnly?: true;
  /**
   * Tries the credentials, changing nothing and taking nothing from a paw that is running on them. Throws `SetupError`,
   * with the fix, when they are surely wrong. Call it through `probe`.
   */
  probe?(settings: Values<S>, context: ProbeContext): Promise<Identity>;
  /** Its `load` calls `context.serve`. In a cluster every node then loads it, though only one runs it. */
  servesHooks?: true;
  /** Contacts nothing. Each restart of the channel gets a new adapter and a new context. */
  load(settings: Values<S>, context: AdapterContext): Promise<Adapter>;
}

export const defineAdapter = <S extends Shape>(definition: AdapterDefinition<S>): AdapterDefinition<S> => definition;

/**
 * One chat platform. `Part` is whatever one platform message needs; it is stored as JSON between `render` and `send`.
 *
 * The sending methods make one attempt each. They throw `SendError` when the platform said no; a `NetworkError` that
 * never connected counts as "retry"; anything else means that the send is in doubt. They can be called before `run`
 * has connected and after it has failed.
 */
export interface Adapter<Part = unknown> {
  readonly limits: Limits;
  /** Receives until `context.signal` aborts. Throw to be restarted with backoff. */
  run(): Promise<void>;
  /** Pure. Each part fits one platform message; text comes before files, and choices go on the last text. */
  render(message: OutboundMessage): Part[];
  /** Resolves to the platform's reference for the new message. */
  send(delivery: Delivery<Part>, signal: AbortSignal): Promise<string>;
  /** Replaces a message's content. Where it exists, answers stream by editing. */
  edit?(ref: string, delivery: Delivery<Part>, signal: AbortSignal): Promise<void>;
  /** Shows a draft that vanishes by itself. Resolves to false where this chat has none, and `edit` is used instead. */
  preview?(delivery: Delivery<Part>, signal: AbortSignal): Promise<boolean>;
  /** Settles a send that ended in doubt: its reference if it arrived, `undefined` if it surely did not. */
  find?(delivery: Delivery<Part>, since: number, signal: AbortSignal): Promise<string | undefined>;
  typing?(to: Address, signal: AbortSignal): Promise<void>;
  /** The private chat with a user, where its id is not simply theirs. */
  directChat?(user: string, signal: AbortSignal): Promise<string>;
  /** The bytes of an inbound attachment. The caller stops reading at its size limit. It must work without `run`. */
  download?(attachment: Attachment, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>>;
}

export interface Limits {
  pace: Pace[];
  /** For how long the platform drops a repeat of the same `Delivery.id`. 0 when it has no such key. */
  resendSafeMs: number;
  /** The channel is restarted when `health` is not called for this long. Absent when there is no link to lose. */
  stallMs?: number;
  /** How often `typing` must be repeated to stay visible. */
  typingMs?: number;
}

/** At most `count` sends and edits in `perMs`, for each chat or for the whole channel. */
export interface Pace {
  scope: "chat" | "channel";
  count: number;
  perMs: number;
  /** Applies only to chats whose id matches. */
  chats?: RegExp;
}

export interface Delivery<Part> {
  /** At most 25 letters and digits, and the same on every attempt: the idempotency key. */
  id: string;
  to: Address;
  /** Set on a message's first part only. */
  replyTo?: string;
  /** When the message was queued; the same on every attempt. */
  at: number;
  part: Part;
}

export interface AdapterContext {
  /** The channel's name, for `Address.channel`. */
  readonly channel: string;
  readonly signal: AbortSignal;
  readonly log: Log;
  readonly network: Network;
  readonly state: State;
  readonly files: Pick<Files, "read">;
  readonly mailbox: Mailbox;
  readonly peers: Peers;
  /** The chat commands, for platforms that show a menu of them. */
  readonly commands: { name: string; description: string }[];
  /** What `publish` last stored. */
  readonly cursor: string | undefined;
  /**
   * Resolves after the commit; acknowledge to the platform only then. Repeats of a key are dropped, and calls commit
   * in the order they were made. Leave out paw's own messages. Group messages that do not mention paw may be passed.
   */
  publish(messages: InboundMessage[], cursor?: string): Promise<void>;
  /** Whether this sender would be admitted there, or could ask to be. For invitations: it records and sends nothing. */
  welcomes(approach: Approach): Promise<boolean>;
  /** Call on every completed poll or ping, not on an open socket alone: it also feeds the stall timer. */
  health(state: "connected" | "degraded", detail?: string): void;
  /** Makes a dead letter of a delivery that the platform took and later gave up on. False when the id is unknown. */
  undelivered(deliveryId: string, why: string): Promise<boolean>;
  /** During `load`: answers `/hooks/<channel>` and below. They are public, so the handler checks who is calling. */
  serve(handler: HookHandler): void;
  /** Adds a secret that was not in the config, such as a refreshed token, to those that are redacted. */
  conceal(secret: string): void;
}

/** The same channel's adapters on the other nodes of a cluster, where hooks may arrive. News can be lost. */
export interface Peers {
  tell(news: object): void;
  /** Until the context's signal aborts. */
  hear(listener: (news: unknown) => void): void;
}

export interface HookCall {
  /** Its body is at most 1 MiB. */
  request: Request;
  /** What follows `/hooks/<channel>`: empty, or starting with a slash. */
  path: string;
  /** The caller's IPv4 address or IPv6 /64, seen through a configured proxy. */
  address: string;
  /** The request's `Origin` is paw's own. */
  sameOrigin: boolean;
}

export type HookHandler = (call: HookCall) => Promise<Response>;

/** The sending half of a channel whose clients fetch their replies: one is delivered by being in the store. */
export const deliveredByMailbox: Omit<Adapter<null>, "run"> = {
  limits: { pace: [], resendSafeMs: Number.POSITIVE_INFINITY },
  render: () => [null],
  send: async ({ id }) => id,
};
