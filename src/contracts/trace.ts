// What paw records of each message's way. A step rides in a commit that is made anyway, and is kept with its message.
import type { ChannelHealth, DeadLetter } from "./events.ts";
import type { Address, Caller, InboundMessage, OutboundMessage, Outcome } from "./message.ts";
import type { Reader, Tx } from "./store.ts";

export type TurnStep =
  /** A worker took the turn: at its start, after a wait, and after a restart. */
  | { type: "began"; agent: string }
  /** One attempt. An `aside` is not for the answer: a summary, an embedding or a feature's question. */
  | { type: "model"; model: string; ms: number; error?: string; fallback?: Fallback; aside?: true }
  | { type: "tool"; tool: string }
  | { type: "result"; tool: string; ran: boolean; error?: string }
  | { type: "wait"; tool: string; approval: boolean; until: number }
  | { type: "answer"; proceed: boolean; by?: string };

export interface Fallback {
  from: string;
  reason: string;
}

export type SendStep =
  /** `part` counts from 1. With `doubt`, no answer came. */
  | { type: "attempt"; part: number; parts: number; ms: number; error?: string; doubt?: true }
  /** How a doubt was settled: the message was found in the chat, was not there, or is sent once more. */
  | { type: "found" | "missing" | "repeated" }
  | { type: "retried" | "dropped"; by: string; after: string }
  /** Stands for attempts that are no longer kept. */
  | { type: "omitted"; count: number };

export type Timed<Step> = Step & { at: number };

export interface Handled {
  id: string;
  conversation: string;
  message: InboundMessage;
  /** It was put in the queue, and not dealt with on arrival. */
  queued: boolean;
  receivedAt: number;
  finishedAt: number | null;
  outcome: Outcome["outcome"] | null;
  reason: string | null;
  steps: Timed<TurnStep>[];
}

export interface Dispatched {
  id: string;
  conversation: string;
  message: OutboundMessage;
  state: "queued" | "sent" | "dead" | "dropped";
  error: string | null;
  /** An attempt began then, and has had no answer. */
  sendingAt: number | null;
  finishedAt: number | null;
  steps: Timed<SendStep>[];
}

/** A stretch in which paw ran, and a channel was in one state. `until` lags by up to `HEARTBEAT_MS` while it lasts. */
export interface Spell extends ChannelHealth {
  since: number;
  until: number;
}

export const HEARTBEAT_MS = 60_000;

/** Up to `limit` rows that were made from `from` and before `to`: the newest ones, or else the oldest. */
export interface Stretch {
  /** A chat's id also stands for its threads. */
  conversation: string;
  from: number;
  to: number;
  limit: number;
  oldest?: boolean;
}

export interface Retry {
  by: string;
  /** Also when the reply may have arrived already. */
  force: boolean;
  /** A message runs with the rights that its sender has now. `undefined`: they have none. */
  callerNow(caller: Caller, from: Address): Promise<Caller | undefined>;
}

/** The queues' own records. Their texts are as stored, so redact what you show. */
export interface Queues {
  handled(reader: Reader, stretch: Stretch): Promise<Handled[]>;
  dispatched(reader: Reader, stretch: Stretch): Promise<Dispatched[]>;
  repliesTo(reader: Reader, message: Pick<Handled, "id" | "conversation">): Promise<Dispatched[]>;
  /** The messages of its conversation that were unfinished when it came: how many, and the last of them. */
  ahead(reader: Reader, message: Handled): Promise<{ count: number; last?: Handled }>;
  /** Those that touch this time, and one on either side, oldest first. */
  spells(reader: Reader, channel: string, from: number, to: number): Promise<Spell[]>;
  /** Newest first. `before` is an id. */
  deadLetters(reader: Reader, limit: number, before?: string): Promise<DeadLetter[]>;
  /** Puts a dead letter at the end of its queue. Throws `HttpError` to say why it will not. */
  retry(tx: Tx, id: string, how: Retry): Promise<DeadLetter>;
  drop(tx: Tx, id: string, by: string): Promise<DeadLetter>;
}
