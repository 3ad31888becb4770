import type { NodeStatus } from "../contracts/events.ts";
import type { Json, Tx } from "../contracts/store.ts";
import type { Lane } from "./lease.ts";

/** One node's sole right to something, such as a channel's account. */
export interface Hold {
  /** Aborts when it is wanted no longer, or is lost. */
  readonly signal: AbortSignal;
  /** False from the moment that another node may have it. A frozen process sees that before any timer has fired. */
  isHeld(): boolean;
  /** Throws unless it is held, and keeps it from moving until `tx` ends. */
  fence(tx: Tx): Promise<void>;
  /** Leaves a note that every node can read for as long as this hold lasts. */
  note(value: Json): void;
}

/** What nodes tell each other. Any of it may be lost: a poll or an epoch covers each. */
export interface Tidings {
  /** A lane of this kind is ready, and its node could not take it. */
  wake: string;
  revoke: { lane: Lane; epoch: number };
  bus: { topic: string; payload: object };
  adapter: { channel: string; news: object };
  /** Digests of what all nodes must share. `asks` wants the hearer's in return. */
  shared: { name: string; digests: Record<string, string>; asks: boolean };
  /** A node or a hold has come, gone or changed. */
  roster: { hold?: string; note?: Json };
}

/** What a node finds out at a heartbeat. It is "expelled" when the others have taken it for dead. */
export type Finding = "beat" | "orphans" | "expelled";

/** This daemon among those that share its database. */
export interface Cluster {
  /** The owner of this node's lanes. */
  readonly node: string;
  readonly hasPeers: boolean;
  /** What to add to this machine's clock to get the database's. */
  readonly skewMs: number;
  /** As of the last heartbeat. Empty on SQLite. */
  readonly nodes: NodeStatus[];
  /** False while the others may be taking this node for dead. */
  isAlive(): boolean;
  /** Runs `work` once no other node holds `name`, and again if the hold is lost and won back, until `signal` aborts. */
  exclusively(name: string, signal: AbortSignal, work: (hold: Hold) => Promise<void>): Promise<void>;
  /** What the node that holds `name` last noted. It needs no query. */
  noteOn(name: string): Json;
  /** Of those with the same `key` that have not left yet, only the last is sent. */
  tell<Topic extends keyof Tidings>(topic: Topic, tiding: Tidings[Topic], key?: string): void;
  /** Returns the function that stops listening. */
  hear<Topic extends keyof Tidings>(topic: Topic, listener: (tiding: Tidings[Topic], from: string) => void): () => void;
  on(finding: Finding, listener: () => void): void;
  leave(): Promise<void>;
}

/** A SQLite home has one daemon, which holds everything. */
export const alone: Cluster = {
  node: "alone",
  hasPeers: false,
  skewMs: 0,
  nodes: [],
  isAlive: () => true,
  exclusively: (_name, signal, work) => work({ signal, isHeld: () => true, fence: async () => {}, note: () => {} }),
  noteOn: () => undefined,
  tell() {},
  hear: () => () => {},
  on() {},
  leave: async () => {},
};
