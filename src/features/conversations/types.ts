import type { ChannelState, DeadLetter } from "../../contracts/events.ts";
import type { HistoryPage } from "../../contracts/history.ts";
import type { Host } from "../../contracts/host.ts";

export const FEATURE = "conversations";

export const PATHS = {
  list: "/api/v1/conversations",
  history: "/api/v1/history",
  trace: "/api/v1/trace",
  send: "/api/v1/send",
  dead: "/api/v1/dead-letters",
} as const;

/** What the daemon and the command line both have. */
export type Place = Pick<Host, "config" | "store" | "queues" | "send" | "redact">;

export interface Trace {
  conversation: string;
  timezone: string;
  /** The time that was asked about. */
  at?: number;
  /** What there is to say beyond the messages: that nothing arrived, say, and how the channel was then. */
  notes: string[];
  /** Oldest first. */
  messages: TracedMessage[];
  outages: Outage[];
}

export interface TracedMessage {
  id: string;
  conversation: string;
  at: number;
  /** Absent for what paw posted of its own accord. */
  sender?: string;
  text: string;
  /** A post of paw's own is "posted". */
  outcome: "answered" | "ignored" | "failed" | "waiting" | "working" | "posted";
  reason?: string;
  /** That of the reply which fared worst. */
  delivery?: "sent" | "queued" | "dropped" | "dead";
  steps: TraceStep[];
}

export interface TraceStep {
  at: number;
  ms?: number;
  type: "received" | "queued" | "turn" | "model" | "tool" | "approval" | "wait" | "outcome" | "delivery";
  text: string;
  failed?: boolean;
}

export interface Outage {
  from: number;
  /** Absent while it lasts. */
  to?: number;
  /** "absent": paw ended without a word, or its machine slept. */
  state: Exclude<ChannelState, "connected"> | "absent";
  text: string;
}

export interface DeadLetterPage {
  letters: DeadLetter[];
  next?: string;
}

export interface Sent {
  id: string;
  conversation: string;
  state: "queued" | "sent" | "dead" | "dropped";
  error?: string;
}

/** The body of `GET /api/v1/history`. */
export interface ConversationView {
  /** Absent while no message has been let in. */
  history?: HistoryPage;
  /** Newest first. */
  transcripts: { number: number; title: string }[];
  unfinished: number;
  agents: string[];
  models: string[];
}
