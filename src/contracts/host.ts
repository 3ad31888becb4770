import type { Network } from "../kit/network.ts";
import type { Sandbox } from "../kit/sandbox/index.ts";
import type { AdapterDefinition } from "./adapter.ts";
import type { Purchase } from "./backend.ts";
import type { ChatCommand } from "./command.ts";
import type { ConfigEdit, Configured, Environment, ProviderKind, Settings } from "./config.ts";
import type { Order } from "./errand.ts";
import type { Health, Status, SystemEvent, TimedEvent } from "./events.ts";
import type { HistoryReaders } from "./history.ts";
import type { HttpRoute } from "./http.ts";
import type { Log } from "./log.ts";
import type { Mailbox } from "./mailbox.ts";
import type { Attachment, Caller, OutboundMessage } from "./message.ts";
import type { Files, Json, Reader, Store, Tx } from "./store.ts";
import type { ToolSpec, ToolTraits, WaitAnswer } from "./tool.ts";
import type { Queues } from "./trace.ts";
import type { Distrust, Preferences, Turn } from "./turn.ts";

/** What the daemon offers a feature. A reload sets the feature up again, with a new host. */
export interface Host<S extends Settings = Settings> {
  readonly config: Configured<S>;
  /** `PAW_HOME`. */
  readonly home: string;
  /** Relative paths in the config start from its folder. */
  readonly configFile: string;
  readonly environment: Environment;
  readonly log: Log;
  readonly network: Network;
  readonly sandbox: Sandbox;
  readonly store: Store;
  readonly files: Files;
  readonly conversations: Conversations & HistoryReaders;
  readonly queues: Queues;
  /** Those that the features declare. `*` stands for any ending. */
  readonly toolNames: string[];
  /** The kinds of channel and provider that this build has. */
  readonly kinds: { adapters: AdapterDefinition[]; providers: ProviderKind[] };
  /** Aborts at shutdown, ahead of the services' signals, and never at a reload. */
  readonly stopping: AbortSignal;

  /** The feature's one value that outlives reloads. `create` is called at the first only. */
  lasting<T>(create: () => T): T;
  /** Runs `work` on one node at a time. Its signal aborts with `signal`, or when another node may have taken over. */
  exclusively(name: string, signal: AbortSignal, work: (signal: AbortSignal) => Promise<void>): Promise<void>;
  /** Reads the config again, and resolves to its warnings. Throws `HttpError` 400 for a broken one, and keeps the old. */
  reload(): Promise<string[]>;
  /** As it is written, with any secret that was typed into it. */
  configText(): string;
  /** Checks, writes and reloads. Comments and `${NAME}` references stay. A 400 leaves the file as it was. */
  editConfig(edits: ConfigEdit[]): Promise<string[]>;
  /** Like `editConfig`. Throws `HttpError` 409 when the file no longer reads `expected`. */
  replaceConfig(text: string, expected: string): Promise<string[]>;
  /** It holds across restarts, and on every node. Replies for a stopped channel wait in the outbox. */
  switchChannel(name: string, on: boolean): Promise<void>;

  /** For text that a feature stores or serves itself. Events, logs and messages are redacted as they leave. */
  redact(text: string): string;
  /** Adds a secret that was not in the config to those that are redacted, until paw stops. */
  conceal(secret: string): void;
  emit(event: SystemEvent): void;
  /** Tells pages to fetch the feature's data again: at once, or when `tx` has committed. */
  changed(tx?: Tx): void;
  /** Returns the function that unsubscribes. A subscription made during `setup` ends at the next reload. */
  onEvent(listener: (event: TimedEvent) => void): () => void;
  health(): Health;
  /** Inside a transaction, pass it. */
  status(reader?: Reader): Promise<Status>;
  /** Where other machines reach paw now: `public_url`, then what features such as a tunnel give. */
  publicUrls(): string[];
  commands(): ChatCommand[];
  routes(): HttpRoute[];
  /** The names of the features whose `inUse` is false. */
  unusedFeatures(): Promise<string[]>;
  /** Every tool, whoever may use it. */
  tools(): (ToolTraits & ToolSpec)[];
  mailbox(channel: string): Mailbox;
  /** An inbound attachment's bytes. Throws when there are more than `maxBytes`. */
  download(channel: string, attachment: Attachment, maxBytes: number, signal: AbortSignal): Promise<Uint8Array>;

  /** Puts a message in the outbox. */
  send(tx: Tx, message: OutboundMessage): Promise<void>;
  /** Resolves to the new turn's id. Its outcome comes to the `concluded` seam. */
  queueTurn(tx: Tx, order: Order): Promise<string>;
  /**
   * Ends an account's turns, and deletes its words and files from the core and from every feature. Throws
   * `CommandError` while a message of theirs is unfinished in a group.
   */
  erasePerson(tx: Tx, user: string): Promise<void>;
  /** Jobs with the same `lane` run in order, one at a time. One with a lane of its own can wait until `dueAt`. */
  queueJob(tx: Tx, job: { name: string; lane: string; payload: Json; dueAt?: number }): Promise<void>;
  /** Resolves to false when the wait is unknown, expired or already answered. `by` is who answered, for the trace. */
  resolveWait(tx: Tx, id: string, answer: WaitAnswer, by?: string): Promise<boolean>;
  /** False once it is answered or expired, or its turn has ended. */
  isWaiting(reader: Reader, id: string): Promise<boolean>;
  /** Has the model summarise a conversation so far. Resolves to the write that stores it, unless there was nothing. */
  summarise(turn: Turn, signal: AbortSignal): Promise<((tx: Tx) => Promise<void>) | undefined>;
  /**
   * Puts one question to a model, with no history and no tools. It passes the guards, and is metered to the turn's
   * asker. Throws when it is refused or fails, or the text does not fit. Never call it in a transaction.
   */
  ask(turn: Turn, query: Query, signal: AbortSignal): Promise<string>;
  /** A vector for each text, from `PROVIDER/MODEL`. It is guarded and metered like `ask`, but tried only once. */
  embed(turn: Turn, model: string, texts: string[], signal: AbortSignal): Promise<number[][]>;
  /**
   * A call that a feature makes to a provider itself. It is guarded and metered like `ask`, but tried only once. A
   * `BackendError` from `call` cost nothing; any other failure is charged as expected.
   */
  spend<T>(turn: Turn, purchase: Purchase<T>, signal: AbortSignal): Promise<T>;
  /** Ends a conversation's current turn, running or parked, and the errands that came through it, if `may` agrees. */
  stopTurn(tx: Tx, conversation: string, may: (asker: Caller) => boolean): Promise<"stopped" | "idle" | "refused">;
}

export interface Query {
  /** `PROVIDER/MODEL`, with no fallback. Default: the turn's own models, of which an outside agent has none. */
  model?: string;
  system: string;
  text: string;
  /** The most that the answer may use, reasoning included. */
  maxTokens?: number;
}

/** A message or an answer, without the tool calls between them. */
export interface Utterance {
  seq: number;
  turn: string;
  /** `CHANNEL:USER`, or absent for the agent. */
  user?: string;
  text: string;
  distrust?: Distrust;
}

export interface Conversations {
  /** The transcripts of an account's private chats, newest first, each with its last entry's `seq`. */
  privateTo(reader: Reader, user: string): Promise<{ id: string; last: number }[]>;
  /** What was said in the entries from `after` + 1 to `upTo`. */
  said(reader: Reader, transcript: string, after: number, upTo: number): Promise<Utterance[]>;
  /** What was said in one turn, while it is among the transcript's newest. */
  saidIn(reader: Reader, turn: Pick<Turn, "id" | "transcript">): Promise<Utterance[]>;
  /** Its turns that are still to finish, the current one first. */
  unfinished(reader: Reader, conversation: string): Promise<{ turn: string; isErrand: boolean }[]>;
  /** Gives the conversation an empty transcript. The old one is kept. */
  startAfresh(tx: Tx, conversation: string): Promise<void>;
  /** Tells the model what a command did, ahead of the next message. Only for a command that acts in its turn. */
  note(tx: Tx, turn: Turn, text: string): Promise<void>;
  setPreferences(tx: Tx, conversation: string, preferences: Preferences): Promise<void>;
  /** Newest first, from the one numbered `upTo` or below. */
  transcripts(reader: Reader, conversation: string, upTo: number, limit: number): Promise<Transcript[]>;
  /** Makes one of its earlier transcripts the conversation's current one. */
  resume(tx: Tx, conversation: string, transcript: string): Promise<void>;
  rename(tx: Tx, transcript: string, title: string): Promise<void>;
  /** Removes a transcript that is not the current one, with its images and the queues' copies of its text. */
  erase(tx: Tx, conversation: string, transcript: string): Promise<void>;
}

export interface Transcript {
  id: string;
  /** Counts from 1 within its conversation. */
  number: number;
  title: string | null;
  /** Its first message, if it has one. */
  opening: string | null;
  createdAt: number;
}
