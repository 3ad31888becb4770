import type { ZodType } from "zod";
import type { Mandate } from "./errand.ts";
import type { Role } from "./message.ts";
import type { Tx } from "./store.ts";
import { agentsOver, type Distrust, type Turn } from "./turn.ts";

/** "own" changes only the asker's own things inside paw, such as their memories and reminders. */
export type Risk = "read" | "own" | "write" | "external" | "exec";

/** Each includes those before it. */
export const PROFILES = ["none", "minimal", "coding", "full"] as const;
export type Profile = (typeof PROFILES)[number];

/** What is known of a tool before it is called. */
export interface ToolTraits {
  name: string;
  /** The least that a call risks. `assess` may find more. */
  risk: Risk;
  /** The least role that is offered this tool and may run it. Default: owner. */
  role?: Role;
  /** The smallest profile that holds it. Default: full. */
  profile?: Exclude<Profile, "none">;
  /** Another tool that does the same, so that an agent's lists which name that one hold for this one too. */
  judgedAs?: string;
}

export interface Tool<Input = unknown> extends ToolTraits {
  description: string;
  input: ZodType<Input>;
  /** The JSON Schema that the model is shown. Default: that of `input`. */
  parameters?: ToolSpec["parameters"];
  /** Its schema is in every prompt, where a greeting has 6,000 bytes in all. The others load on demand. */
  core?: true;
  /** Joins the system prompt of each turn that may use the tool. While there is one, the tool counts as `core`. */
  briefing?(turn: Turn): Promise<string | undefined>;
  /** It speaks in the chat itself, so it shows no progress there. */
  speaks?: true;
  /** After a crash in mid-call: run it again, or tell the model that the outcome is unknown. */
  onCrash: "rerun" | "report";
  /** What this call would do, for the guards. It changes nothing. A throw fails the call before anyone is asked. */
  assess?(input: Input, context: ToolContext): Partial<Effects> | Promise<Partial<Effects>>;
  /** A throw becomes a failed result with its message. */
  run(input: Input, context: ToolContext): Promise<ToolResult>;
}

export const defineTool = <Input>(tool: Tool<Input>): Tool<Input> => tool;

/** Tools that are not known at start. `name` is their common start and a `*`, and the traits are those of them all. */
export interface ToolSource extends ToolTraits {
  /** Those that were last listed, at no cost. */
  known(): Tool[];
  /** Called only when the model looks for a tool or calls one. A throw is told to it. */
  list(signal: AbortSignal): Promise<Tool[]>;
}

export interface Effects {
  risk: Risk;
  /** It writes in a root other than the workspace. */
  beyondWorkspace?: boolean;
  /** The shell command that it runs. */
  command?: string;
  /** It can carry what the model wrote to a third party: as nothing but this address, or in any way (`true`). */
  outward?: string | boolean;
  /** What an "always" would cover, such as a path. Default: this very input. */
  scope?: string;
  /** It needs an approval at every level, and no "always" covers it. */
  alwaysAsk?: boolean;
  /** What an approval request shows beside the input. If it reads otherwise once approved, the call does not run. */
  details?: string;
}

/** What the model had before it when it made a call. */
export interface Past {
  /** The calls that this turn has finished, oldest first. */
  calls: (ToolCall & ToolOutput)[];
  /** The messages and results in its history. Those from earlier turns are `earlier`. */
  readings: Reading[];
}

export interface Reading {
  from: "asker" | "others" | "tool";
  text: string;
  distrust?: Distrust;
  flagged?: boolean;
  earlier: boolean;
  /** The call that it is the result of. */
  call?: ToolCall & { failed: boolean };
}

/** Of earlier turns' content only what was flagged counts, or one page would have every later search wait for an owner. */
export const isUntrusted = ({ from, distrust, flagged = false, earlier }: Reading): boolean =>
  from === "others" || flagged || (distrust !== undefined && !earlier);

export interface ToolContext {
  turn: Turn;
  past: Past;
  signal: AbortSignal;
}

/** The rights of a turn, for work that it hands on. Pass `past` when a model worded that work. */
export function mandateOf(turn: Turn, past?: Past): Mandate {
  const { caller, message, conversation, preferences, errand } = turn;
  return {
    caller,
    from: message.from,
    direct: message.direct,
    agents: agentsOver(turn),
    conversations: [...(errand?.mandate.conversations ?? []), conversation],
    readOnly: preferences.mode !== undefined,
    tainted: past?.readings.some(isUntrusted) ?? false,
  };
}

/** No model reads this turn's call, so its result is the data alone: no heading, no pages and no marker. */
export const wantsBareData = ({ errand }: Turn): boolean => Boolean(errand?.verbatim && errand.call);

export interface ToolOutput {
  text: string;
  failed?: boolean;
  /** It failed in a way that leaves open what it has done. */
  inDoubt?: boolean;
  distrust?: Distrust;
  /** It reads like an attack. */
  flagged?: boolean;
  /** Tools whose schemas the model is given from now on. */
  loads?: string[];
  /** What the call said in the turn's own chat. A last word that only repeats it is left out. */
  said?: string;
  /** It posted in a chat, which one turn may do only so often. */
  sends?: boolean;
}

export type ToolResult =
  /** `commit` runs in the result's own transaction, so the effect and its record stand or fall together. */
  (ToolOutput & { commit?(tx: Tx): Promise<void>; pictures?: Picture[] }) | { wait: Wait };

/** An image for the model to see beside a result. Nothing can redact it, so the tool must. */
export interface Picture {
  name: string;
  mime: string;
  bytes: Uint8Array;
}

/** Parks the turn, holding no worker, until `Host.resolveWait` is called or time runs out. It survives a restart. */
export interface Wait {
  timeoutMs: number;
  /** The call's result if nobody answers in time. */
  expired: string;
  /** Said to each message that queues behind it. */
  notice?: string;
  /** The `CHANNEL:USER` whose next message in the conversation is the answer. */
  respondent?: string;
  /** Runs in the transaction that parks the turn: the place to store `id` and to ask the question. */
  commit(tx: Tx, id: string): Promise<void>;
}

/** "proceed" lets a call that a guard held back run. A text becomes the call's result. */
export type WaitAnswer = "proceed" | Pick<ToolOutput, "text" | "failed" | "distrust">;

/** A tool as the model sees it. `parameters` is a JSON Schema. */
export interface ToolSpec {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote it, so it may not be valid JSON. */
  arguments: string;
}
