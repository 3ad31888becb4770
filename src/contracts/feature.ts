import type { Model, Usage } from "./backend.ts";
import type { ChatCommand } from "./command.ts";
import type { ConfigEdit, Configured, Settings } from "./config.ts";
import type { DoctorContext, Finding } from "./doctor.ts";
import type { Report } from "./errand.ts";
import type { BackendFailure } from "./errors.ts";
import type { Host } from "./host.ts";
import type { HttpRoute } from "./http.ts";
import type { Approach, InboundMessage, OutboundMessage, Role } from "./message.ts";
import type { Json, Migration, Reader, Store, Tx } from "./store.ts";
import type { Effects, Past, Risk, Tool, ToolCall, ToolOutput, ToolSource, ToolTraits, Wait } from "./tool.ts";
import type { Aside, Input, Turn } from "./turn.ts";

/** One capability, with its own config, tables, commands and routes. */
export interface Feature<S extends Settings = Settings> {
  name: string;
  settings?: S;
  /** SQL scripts, applied once each and in order. One that has been released never changes. */
  migrations?: Migration[];
  cli?: CliCommand<S>[];
  /** The tools that `setup` gives, so that a config can be checked without it. `*` stands for any ending. */
  toolNames?: string[];
  /** Finds what is wrong with a config whose keys are each valid by themselves. */
  check?(config: Configured<S>, context: CheckContext): void;
  /** Its lines in `paw doctor`, loaded with `import()`. It changes nothing, and has none while it is not in use. */
  doctor?(context: DoctorContext<S>): Promise<Finding[]>;
  /** Values for `${NAME}`s in the config that nothing else sets. It is asked before `setup`, and only if there are any. */
  variables?(names: string[], storage: Storage): Promise<Map<string, string>>;
  /** Stores a value for `variables` to give, as the command line. `undefined` removes it. */
  setVariable?(name: string, value: string | undefined, storage: Storage): Promise<void>;
  /** Has a command redact the secrets that it stores, as `setup` has the daemon. Resolves to why some cannot be read. */
  concealSecrets?(place: Storage & Pick<Host, "conceal">): Promise<string | undefined>;
  /** Deletes what it holds of one account. It needs no `setup`, so the command line can do it too. */
  erasePerson?(tx: Tx, erasure: Erasure): Promise<void>;
  /** Deletes what it took from a transcript that is being erased. */
  eraseTranscript?(tx: Tx, transcript: string): Promise<void>;
  /** Names at the top of `PAW_HOME` that belong to this machine. No backup holds them. */
  localFiles?: string[];
  /** What opens the rows that it encrypts. A backup leaves it out unless asked. */
  key?: StoredKey;
  /** For tables whose columns differ between the engines. It runs once they exist in PostgreSQL, before rows move. */
  toPostgres?(source: Reader, target: Tx): Promise<Conversion>;
  setup(host: Host<S>): FeatureParts | Promise<FeatureParts>;
}

export interface StoredKey {
  /** As in "a backup leaves out the vault's key". */
  name: string;
  /** It is this variable, or else this file in `PAW_HOME`. */
  variable: string;
  file: string;
  /** What the operator should do, if the key at hand does not open what is stored. */
  trouble(storage: Storage): Promise<string | undefined>;
}

export interface Conversion {
  /** By table. Each gives a row as PostgreSQL reads it from JSON, or `undefined` to leave it behind. */
  rows: Record<string, (row: Record<string, unknown>) => Record<string, unknown> | undefined>;
  /** For the operator: what was left behind, and why. */
  note?: string;
}

export interface Erasure {
  /** `CHANNEL:USER`. */
  user: string;
  /** Those that were theirs alone. */
  conversations: string[];
}

/** What a feature has both in the daemon and at the command line. */
export type Storage = Pick<Host, "home" | "environment" | "store">;

export interface CheckContext {
  home: string;
  /** Those of all the features. */
  toolNames: string[];
  /** `message` goes on from the key's name: "names no tool. …". */
  report(path: (string | number)[], message: string): void;
}

export const defineFeature = <S extends Settings>(feature: Feature<S>): Feature<S> => feature;

export interface FeatureParts extends Partial<Seams> {
  tools?: Tool[];
  toolSources?(turn: Turn): Promise<ToolSource[]>;
  commands?: ChatCommand[];
  routes?: HttpRoute[];
  jobs?: Job[];
  /** Starts once the daemon serves; `signal` aborts when it begins to shut down or to reload. */
  service?(signal: AbortSignal): Promise<void>;
  /** At shutdown and after a reload, once the last turn that began under this `setup` has ended. */
  close?(): Promise<void>;
  /** Whether this bearer token, which is not the server's, also stands for the owner. */
  authenticate?(token: string): Promise<boolean>;
  /** While this is false, the dashboard's menu leaves out the feature's pages. It is asked often, so keep it cheap. */
  inUse?(): Promise<boolean>;
  /** An address that leads to this daemon from elsewhere, for as long as it does. */
  publicUrl?(): string | undefined;
  /** What must be the same on every node of a cluster, by a name for the warning. Only digests are compared. */
  shared?(): Promise<Record<string, string>>;
  /** Lines for the terminal at start: what the operator should do next. */
  hints?(): Promise<string[]>;
  /** Deletes the feature's rows that are older than `before`. */
  prune?(tx: Tx, before: number): Promise<void>;
}

/** The places where features join in, each called in catalog order. */
export interface Seams {
  /** A message arrives. The first refusal wins, and one that nobody gave a role is ignored. */
  admit(arrival: Arrival, tx: Tx): Promise<Admission | undefined>;
  /** What `admit` would make of this sender, with no side effects. It takes one yes, and any no wins. */
  welcomes(approach: Approach, reader: Reader): Promise<boolean | undefined>;
  /** A message becomes the model's input. The place to download, transcribe or annotate. */
  read(input: Input, turn: Turn, signal: AbortSignal): Promise<Input>;
  /** What bears on this message, whose `text` is as `read` left it. No later turn sees it, and a throw leaves it out. */
  recall(text: string, turn: Turn, signal: AbortSignal): Promise<Aside | undefined>;
  /** The prompt is built. The text joins the system prompt, so it should not change from turn to turn. */
  context(turn: Turn): Promise<string | undefined>;
  /** Why this turn may not use a tool at all, if that is so. It is then neither offered nor run. A `ToolSource` is judged too. */
  forbids(tool: ToolTraits, turn: Turn): string | undefined;
  /** Before a model or tool call. The strictest verdict wins, and a throw denies. */
  guard(action: Action, turn: Turn): Promise<Verdict | undefined>;
  /**
   * A program that may change any file is about to run: a call whose risk is "exec", or an outside agent. Resolves to
   * what is called once it has ended, in whatever way. A throw is reported, and does not stop the program.
   */
  watch(turn: Turn): Promise<() => Promise<void>>;
  /** A tool's output, redacted and capped, is about to join the history. */
  inspect(output: ToolOutput, call: ToolCall, turn: Turn): ToolOutput;
  /** In the transaction that records a call's start or its end. One that was refused has only an end. */
  witness(event: ToolEvent, turn: Turn, tx: Tx): Promise<void>;
  /** After every attempt at a model call, whether it succeeded, failed or was denied. */
  meter(call: MeteredCall, turn: Turn, tx: Tx): Promise<void>;
  /** Text leaves for a model, a chat, a log or an event. Configured secrets are already gone from it. */
  redact(text: string): string;
  /** In the transaction that ends an errand, however it ends. It is called once for each, and must not throw. */
  concluded(report: Report, tx: Tx): Promise<void>;
  /** In an answered turn's last transaction: the place to queue a job. */
  afterTurn(turn: Turn, tx: Tx): Promise<void>;
}

export interface Arrival {
  message: InboundMessage;
  /** `CHANNEL:USER`. */
  user: string;
  /** What the features before this one decided. */
  role: Role | undefined;
}

/** `ignore` is the recorded reason, and `notice` what the sender is told, if anything. */
export type Admission = { role: Role } | { ignore: string; notice?: string };

export type Action =
  /** `inputTokens` is an estimate. `settled` resolves once the call is metered, or is sure to cost nothing. */
  { type: "model"; backend: string; model?: Model; inputTokens: number; settled: Promise<void> } | ToolAction;

export interface ToolAction extends Effects {
  type: "tool";
  name: string;
  input: unknown;
  /** It belongs to an outside agent, and runs only if some guard allows it. */
  ownTool: boolean;
  past: Past;
  /** Aborts when the turn is stopped or runs out of time. */
  signal: AbortSignal;
}

export type ToolEvent =
  /** The `risk` of an outside agent's own tool is not known. */
  | { type: "started"; tool: string; input: string; risk?: Risk }
  | { type: "ended"; tool: string; input?: string; ran: boolean; failed: boolean; inDoubt?: boolean; text: string };

/** Only a tool call can wait; for a model call a wait denies. Of equally strict verdicts the first counts. */
export type Verdict = { type: "allow" } | { type: "wait"; wait: Wait } | { type: "deny"; reason: string };

export interface MeteredCall {
  backend: string;
  model?: Model;
  usage: Usage;
  /** The provider reported nothing, or not all, so tokens were worked out from the text's length. */
  estimated: boolean;
  /** False when it is sure to have cost nothing. Its usage is then zero. */
  billable: boolean;
  /** Why it gave no answer: a guard "denied" it, it was "stopped", or the backend failed. */
  failure?: BackendFailure | "denied" | "stopped";
}

/** Background work. It may run again after a crash, and a throw is retried with backoff a few times. */
export interface Job {
  name: string;
  run(payload: Json, signal: AbortSignal): Promise<void>;
}

export interface CliCommand<S extends Settings = Settings> {
  /** Its words and arguments, such as `access approve <user>`. */
  usage: string;
  description: string;
  /** Flags and their descriptions, such as `{ "--owner": "make them an owner" }`. `--to <x>...` may repeat. */
  flags?: Record<string, string>;
  /** It reads only `[store]` from the config, and so works while the rest is incomplete. */
  storeOnly?: true;
  /** A `RefusedError` or `HttpError` ends it as a `CommandError` does, and with status 400 as wrong usage. */
  run(context: CliContext<S>): Promise<Printed>;
}

export interface CliContext<S extends Settings = Settings> extends Storage {
  args: string[];
  flags: Record<string, unknown>;
  config: Configured<S>;
  toolNames: Host["toolNames"];
  configFile: string;
  /** Open whether or not a daemon is running. */
  store: Store;
  /** Has a running daemon serve a POST to this path first. Without one it does nothing. */
  nudge(path: string): Promise<void>;
  /** An owner's route: a GET, or with a body a POST. Throws `CommandError` if it refuses, or no daemon is running. */
  callDaemon(path: string, body?: object): Promise<unknown>;
  /** Checks and writes the config, and keeps its comments. Resolves to a line that says whether a daemon applied it. */
  editConfig(edits: ConfigEdit[]): Promise<string>;
  /** Puts a message in the outbox, for the daemon to deliver. */
  send(tx: Tx, message: OutboundMessage): Promise<void>;
  queues: Host["queues"];
  erasePerson: Host["erasePerson"];
  redact: Host["redact"];
  /** Why `redact` and `send` do not know every stored secret, as when only the daemon has the key to them. */
  unknownSecrets: string | undefined;
}

/** The value of a flag that takes one, if it was given. */
export const textFlag = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

/** What a command prints: `data` with `--json`, else `text`. */
export interface Printed {
  text: string;
  data: unknown;
}
