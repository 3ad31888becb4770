// Work that nobody is typing for: a schedule's run, a sub-agent's task, a flow's step. It is a turn like any other.
import type { Address, Caller, Outcome } from "./message.ts";
import type { Json } from "./store.ts";

/** On whose behalf work is done, and with what rights. It is plain data, for a feature to store. */
export interface Mandate {
  caller: Caller;
  /** Where they asked. Requests for approval go there. */
  from: Address;
  /** If not, nothing that is private to the caller is used. */
  direct: boolean;
  /** The agents that handed the work on, in order. The policy and approval level of each still hold. */
  agents: string[];
  /** The conversations that it came through. `/stop` in any of them ends it. */
  conversations: string[];
  readOnly: boolean;
  /** It was worded by a model that had read untrusted content. */
  tainted: boolean;
}

/** A turn that a feature queued. It shows no drafts, and its reply goes to that feature and not to a chat. */
export interface Errand {
  /** Handed back with the outcome. */
  feature: string;
  ref: string;
  mandate: Mandate;
  agent: string;
  /** How it is named to an owner whose approval it needs. Default: its `feature` and `ref`. */
  label?: string;
  /** `PROVIDER/MODEL`, in place of the agent's. */
  model?: string;
  /** It is this one tool call, under the usual guards, with no model. The result is the reply. */
  call?: { name: string; input: Json };
  /** The whole system prompt. The model then knows only this and the order: no context, no recall and no tools. */
  system?: string;
  /** A program reads its reply. So a tool gives its data bare, and what would have to be cut fails the errand instead. */
  verbatim?: true;
}

/** The longest result of a `verbatim` errand's call. */
export const MAX_VERBATIM_LENGTH = 500_000;

export interface Order extends Errand {
  /** What the agent is told. It is never taken for a chat command. */
  text: string;
  /** Its lane and its history. Default: one of its own, shared by the errands of that `feature` and `ref`. */
  conversation?: string;
}

export type Report = Outcome & {
  turn: string;
  errand: Errand;
  /** The answer, or else a notice that is fit for the caller. A stopped errand is "ignored", and has none. */
  reply?: string;
  /** Its order or something that it read was untrusted, so its reply is too. */
  tainted: boolean;
};

/** No channel's name starts with this. */
export const OWN_CONVERSATION = "@";

export const conversationOf = ({ feature, ref }: Pick<Errand, "feature" | "ref">): string =>
  `${OWN_CONVERSATION}${feature}:${ref}`;
