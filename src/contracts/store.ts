import { DAY } from "../kit/time.ts";

/** Longer than any platform redelivers. A key that recognises a repeat is kept this long, whatever the retention. */
export const REDELIVERY_MS = 30 * DAY;

export type Param = string | number | null;
export type Json = string | number | boolean | null | undefined | Json[] | { [key: string]: Json };

/** One query text serves SQLite and PostgreSQL: `?` placeholders, text ids, integer milliseconds, JSON as text. */
export interface Reader {
  all<Row>(sql: string, ...params: Param[]): Promise<Row[]>;
  get<Row>(sql: string, ...params: Param[]): Promise<Row | undefined>;
}

/**
 * An open transaction. Other writers may wait for it, so its function awaits only these methods: never the network, a
 * timer or the `Store` itself. It may run again after a deadlock, so outside effects belong in `afterCommit`.
 */
export interface Tx extends Reader {
  readonly dialect: Dialect;
  /** Resolves to the number of rows changed. */
  run(sql: string, ...params: Param[]): Promise<number>;
  afterCommit(effect: () => void): void;
  afterRollback(effect: () => void): void;
}

export type Dialect = "sqlite" | "postgres";

export interface Store extends Reader {
  /** For the few queries that the engines spell differently, such as full-text search. */
  readonly dialect: Dialect;
  /** Loads sqlite-vec or pgvector, which nothing else does. Throws when it is not to be had. */
  enableVectors(): Promise<void>;
  /** Resolves once the changes are on disk. A throw undoes this caller's changes and nobody else's. */
  write<T>(change: (tx: Tx) => Promise<T>): Promise<T>;
}

/** An SQL script. Two texts are for what the engines spell differently, such as a trigger. */
export type Migration = string | Record<Dialect, string>;

/** A few small durable values, private to one channel or backend. Parse what `get` returns. */
export interface State {
  get(key: string): Promise<unknown>;
  /** `undefined` removes the key. */
  set(key: string, value: Json): Promise<void>;
  /** Stores the value unless the key has one. Resolves to the one that stands, also when two nodes race. */
  setOnce(key: string, value: Json): Promise<unknown>;
}

/** The bytes behind outbound attachments and the images in a transcript. */
export interface Files {
  /** Resolves to the file's `ref`. */
  save(tx: Tx, bytes: Uint8Array): Promise<string>;
  /** Resolves to `undefined` once the file has been pruned. */
  read(ref: string): Promise<Uint8Array | undefined>;
}

/**
 * Call it before reading what a write depends on, such as a count under a limit. SQLite has one writer at a time, but
 * on PostgreSQL only the transactions that hold the same name wait for each other.
 */
export async function holdLock(tx: Tx, name: string): Promise<void> {
  if (tx.dialect === "postgres") await tx.get("SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", name);
}

/** Whether any of these tables has a row. */
export async function hasRows(reader: Reader, ...tables: string[]): Promise<boolean> {
  for (const table of tables) if (await reader.get(`SELECT 1 AS found FROM ${table} LIMIT 1`)) return true;
  return false;
}
