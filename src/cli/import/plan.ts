// What another program's folder holds, in paw's terms. Making one writes nothing, and knows nothing of this paw.
import type { Json } from "../../contracts/store.ts";

/** In the order of the report. */
export const KINDS = [
  "channel",
  "access",
  "agent",
  "model",
  "identity",
  "memory",
  "skill",
  "schedule",
  "config",
  "other",
] as const;
export type Kind = (typeof KINDS)[number];

/** One line of the report. `note` never holds a secret. */
export interface Item {
  kind: Kind;
  name: string;
  /** "present": paw has it already, as from an earlier import. */
  outcome: "moves" | "present" | "stays";
  note: string;
}

export type Verdict = Pick<Item, "outcome" | "note">;

export interface Credential {
  /** The vault's name for it, unless another value has that one. */
  name: string;
  value?: string;
  /** Why there is no value. */
  missing?: string;
}

/** Keys of one table, which move together or not at all. */
export interface Setting {
  kind: Kind;
  name: string;
  table: string[];
  values: Record<string, Json>;
  /** Keys whose values go to the vault. */
  secrets?: Record<string, Credential>;
  /** It speaks for the whole table, so that nothing is mixed into a table of the user's. */
  whole?: true;
  /** Tables without which it would not work. */
  needs?: string[][];
  note: string;
}

export interface Route {
  channel: string;
  chat?: string;
  thread?: string;
  user?: string;
  agent: string;
}

export interface Notes {
  agent: string;
  name: string;
  /** Each is a Markdown text. One with a `day` tells of that day. */
  files: { text: string; day?: number }[];
  importance: number;
}

export interface SkillFolder {
  name: string;
  folder: string;
  /** Another id than its own, for the second skill of a name. */
  as?: string;
  agents: string[];
}

export interface Job {
  /** The same on every import. */
  key: string;
  name: string;
  agent: string;
  prompt: string;
  when: { at?: string; every?: string; cron?: string; timezone?: string };
  /** Any one time of an interval. */
  anchor?: number;
  /** Default: the owner. `person` marks a user's id, where it is not also the id of their chat. */
  to?: { channel: string; chat: string; thread?: string; person?: true };
  /** Why it arrives paused. */
  paused?: string;
}

export class Plan {
  readonly settings: Setting[] = [];
  /** As `CHANNEL:USER`. */
  readonly owners: string[] = [];
  /** Everyone who may write in private, as `CHANNEL:USER`. */
  readonly people: string[] = [];
  readonly routes: Route[] = [];
  readonly identity: { agent: string; name: string; text: string }[] = [];
  readonly notes: Notes[] = [];
  readonly skills: SkillFolder[] = [];
  /** Skills' secrets, which no key of the config names. */
  readonly loose: { skill: string; credential: Credential }[] = [];
  readonly jobs: Job[] = [];
  /** Every secret that was seen, moved or not, so that it can be kept out of all text. */
  readonly secrets = new Set<string>();
  readonly left: Item[] = [];

  leave(kind: Kind, name: string, why: string): undefined {
    this.left.push({ kind, name, outcome: "stays", note: why });
  }
}
