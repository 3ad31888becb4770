import type { Errand } from "./errand.ts";
import type { Attachment, Caller, InboundMessage } from "./message.ts";

/** One message being handled. Its route and its rights are fixed when it starts. */
export interface Turn {
  id: string;
  conversation: string;
  /** The history that it reads and adds to. `/new` gives a conversation a fresh one. */
  transcript: string;
  message: InboundMessage;
  caller: Caller;
  agent: string;
  preferences: Preferences;
  receivedAt: number;
  /** Set when a feature queued it. */
  errand?: Errand;
}

/** The agents whose policy and approval level hold for a turn, so that work which is handed on gains no rights. */
export const agentsOver = ({ agent, errand }: Turn): string[] => [...(errand?.mandate.agents ?? []), agent];

export const THINK_LEVELS = ["off", "low", "medium", "high"] as const;
export type ThinkLevel = (typeof THINK_LEVELS)[number];

/** What the people in a conversation chose for it. */
export interface Preferences {
  agent?: string;
  model?: string;
  think?: ThinkLevel;
  /** Both are read-only. Absent: the agent may act. */
  mode?: "ask" | "plan";
}

/** Why a text must be taken as data: a stranger wrote it, or it reads like an attack. */
export type Distrust = "outside" | "suspect";

/** What the model is given for one message. The images' refs name files in `Files`. */
export interface Input {
  text: string;
  images: Attachment[];
  /** Part of it is not the asker's own words. */
  distrust?: Distrust;
  /** It reads like an attack. */
  flagged?: boolean;
  /** The refs of the message's attachments that a feature has dealt with, so that no later one does. */
  taken?: string[];
}

/** Text that the model reads ahead of one message, and that joins no history. */
export type Aside = Pick<Input, "text" | "distrust">;

/** The fields that place a `SystemEvent` in its turn. */
export const where = ({ conversation, id }: Turn): { conversation: string; turn: string } => ({
  conversation,
  turn: id,
});
