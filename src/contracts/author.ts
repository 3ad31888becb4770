// For what agents and the owner write together, and only owners may read.
import type { Seams } from "./feature.ts";
import { isUntrusted, type ToolContext, type ToolOutput } from "./tool.ts";

export interface Author {
  /** `CHANNEL:USER`. */
  caller: string;
  /** Neither is set for the owner's own hand. */
  agent?: string;
  turn?: string;
  /** The model had read untrusted content. */
  untrusted?: boolean;
}

export const authorOf = ({ turn, past }: ToolContext): Author => ({
  caller: turn.caller.id,
  agent: turn.agent,
  turn: turn.id,
  untrusted: past.readings.some(isUntrusted),
});

/** A tool's result that quotes these writings. */
export const quoting = (writings: { untrusted: boolean }[], text: string): ToolOutput => ({
  text,
  distrust: writings.some(({ untrusted }) => untrusted) ? "suspect" : undefined,
});

/** Others read along in a group, even when it is an owner who asks. */
export const notInGroups =
  (toolNames: string[]): Seams["forbids"] =>
  ({ name }, { message }) =>
    toolNames.includes(name) && !message.direct ? "That is private to the owner. Ask in a private chat." : undefined;
