import type { Json, Tx } from "../contracts/store.ts";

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

/** This daemon among those that share its database. */
export interface Cluster {
  readonly hasPeers: boolean;
  /** Runs `work` once no other node holds `name`, and again if the hold is lost and won back, until `signal` aborts. */
  exclusively(name: string, signal: AbortSignal, work: (hold: Hold) => Promise<void>): Promise<void>;
  /** What the node that holds `name` last noted. It needs no query. */
  noteOn(name: string): Json;
  leave(): Promise<void>;
}

/** A SQLite home has one daemon, which holds everything. */
export const alone: Cluster = {
  hasPeers: false,
  exclusively: (_name, signal, work) => work({ signal, isHeld: () => true, fence: async () => {}, note: () => {} }),
  noteOn: () => undefined,
  leave: async () => {},
};
