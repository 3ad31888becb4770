// Conversations as their owner reads them. Every text is redacted, and is still other people's: never markup.
import type { Reader } from "./store.ts";
import type { ToolCall } from "./tool.ts";
import type { Preferences } from "./turn.ts";

export interface HistoryReaders {
  /** Those with the latest activity first. One counts from its first message, even if that was turned away. */
  list(reader: Reader, query: ConversationQuery): Promise<ConversationPage>;
  /** A page of one transcript, from its end. `undefined` when the conversation has no such transcript. */
  history(reader: Reader, conversation: string, query: HistoryQuery): Promise<HistoryPage | undefined>;
}

export interface ConversationQuery {
  limit: number;
  /** An earlier page's `next`. */
  before?: string;
  /** Part of its id, a title, a sender's name or something that was said. */
  search?: string;
  /** Lists the conversations of schedules, sub-agents and other errands instead of the chats. */
  errands?: boolean;
}

export interface ConversationPage {
  conversations: ConversationSummary[];
  /** Absent on the last page. */
  next?: string;
}

export interface ConversationSummary {
  id: string;
  /** The current transcript's. */
  title?: string;
  /** Who wrote last, and the start of what they wrote. */
  sender?: string;
  preview: string;
  active_at: number;
  /** Messages that are being handled, or wait for it. */
  unfinished: number;
}

export interface HistoryQuery {
  limit: number;
  /** An earlier page's `next`. */
  before?: number;
  /** A transcript's number. Default: the current one. */
  transcript?: number;
}

export interface HistoryPage {
  transcript: { id: string; number: number; title?: string; current: boolean };
  preferences: Preferences;
  /** Oldest first. A running turn's newest lines join with its next commit. */
  lines: HistoryLine[];
  /** Absent once the transcript's start is reached. */
  next?: number;
}

/** `at` is when its turn's message arrived. */
export type HistoryLine = { seq: number; turn: string; at: number; text: string } & (
  | { type: "user"; user: string; name?: string; images: number }
  | { type: "assistant"; model?: string; calls: ToolCall[] }
  | { type: "result"; call: string; failed: boolean }
  | { type: "note" | "summary" }
);
