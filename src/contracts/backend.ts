import type { Network } from "../kit/network.ts";
import type { Sandbox } from "../kit/sandbox/index.ts";
import { type AgentConfig, type Config, type ProviderConfig, splitModel } from "./config.ts";
import type { Finding } from "./doctor.ts";
import type { Log } from "./log.ts";
import type { Shape, Values } from "./settings.ts";
import type { Json, State } from "./store.ts";
import type { Risk, ToolCall, ToolOutput, ToolSpec } from "./tool.ts";
import type { ThinkLevel, Turn } from "./turn.ts";

/** A way to run an agent. This much is always loaded, so it imports no SDK: `load` does, with `import()`. */
export interface BackendDefinition<S extends Shape = Shape> {
  name: string;
  /** Keys that this backend adds to `[agents.NAME]`. */
  settings: S;
  /** Its agents name a `PROVIDER/MODEL` and may fall back to others. */
  usesProviders?: true;
  /** The lines of one of its agents in `paw doctor`. It starts nothing. */
  doctor?(agent: Values<S>, place: { subject: string; home: string }): Promise<Finding[]>;
  /** Called on first use, once for all the agents that share the backend. */
  load(context: BackendContext): Promise<Backend<Values<S>>>;
}

export const defineBackend = <S extends Shape>(definition: BackendDefinition<S>): BackendDefinition<S> => definition;

export interface BackendContext {
  readonly config: Config;
  /** `PAW_HOME`. */
  readonly home: string;
  /** What to do to connect a model, in Markdown. It names files, so it is for owners only. */
  readonly setupHint: string;
  readonly log: Log;
  readonly network: Network;
  readonly sandbox: Sandbox;
  /** Erased with the transcript, and shared by all backends. */
  stateOf(transcript: string): State;
}

/** `Own`: the values of the backend's own settings. */
export interface Backend<Own = unknown> {
  /** If so, a step is a whole run of an outside agent: one that was interrupted is reported and not repeated. */
  readonly runsOwnTools: boolean;
  /** One attempt, with no retries. Throws `BackendError`; what was yielded before a throw is discarded. */
  step(request: StepRequest<Own>, signal: AbortSignal): AsyncIterable<StepEvent>;
  /** One attempt. Throws `BackendError`. */
  embed?(model: Model, texts: string[], signal: AbortSignal): Promise<Embedded>;
  close?(): Promise<void>;
}

export interface Embedded {
  /** One for each text, all of one length. */
  vectors: number[][];
  /** Where the provider counts them. */
  tokens?: number;
}

export interface StepRequest<Own = unknown> {
  turn: Turn;
  agent: AgentConfig & Own;
  /** Set for a backend that uses providers. */
  model?: Model;
  /** Byte-stable from turn to turn, so that providers can cache it. */
  system: string;
  /** Starts with a user's message, and every call is followed by its result. */
  messages: ModelMessage[];
  tools: ToolSpec[];
  /** Absent: the model's own default. */
  think?: ThinkLevel;
  /** Asks paw's guards whether a backend's own tool may run. It may take minutes, and no deadline runs meanwhile. */
  permit(tool: string, input: Json, risk: Risk): Promise<boolean>;
  /** For a backend that runs tools itself, and so makes no use of `tools`. */
  lent?: LentTools;
}

/** paw's tools, with the turn's rights, until the step ends. */
export interface LentTools {
  list(): Promise<ToolSpec[]>;
  /** It passes the guards and is reported, so the backend does neither. It may take minutes, like `permit`. */
  call(name: string, input: unknown, signal: AbortSignal): Promise<ToolOutput>;
}

export interface Model {
  /** `PROVIDER/MODEL`. */
  id: string;
  /** The name that the provider knows. */
  name: string;
  provider: ProviderConfig;
  contextWindow: number;
}

export interface Image {
  mime: string;
  base64: string;
}

export type ModelMessage =
  | { role: "user"; text: string; images: Image[] }
  /** `replay` is present only when the model now being called is the one that made it. */
  | { role: "assistant"; text: string; calls: ToolCall[]; replay?: Json }
  | { role: "tool"; call: string; name: string; text: string; failed: boolean; images?: Image[] };

export interface Usage {
  /** All of the prompt, cached or not. */
  input: number;
  /** The part of `input` that was read from the provider's cache. */
  cached: number;
  /** The part of `input` that was written to that cache, which some providers price higher. */
  cacheWrite?: number;
  /** Reasoning included. */
  output: number;
  /** Where the provider itself reports the cost. */
  usd?: number;
}

/** One paid call that is no step of an agent. */
export interface Purchase<T> {
  model: Model;
  /** What is charged when the provider reports nothing. */
  expected: Usage;
  call(signal: AbortSignal): Promise<{ value: T; usage?: Usage }>;
}

export type StepEvent =
  /** The next piece of the answer. */
  | { type: "text"; text: string }
  /** Never shown or stored. It proves that the model is alive. */
  | { type: "reasoning"; text: string }
  /** The text so far was not the answer after all. */
  | { type: "reset" }
  /** Yielded only once the stream has ended whole. */
  | { type: "call"; call: ToolCall }
  /** Signatures and reasoning fields to store with this answer and hand back to the same model. */
  | { type: "replay"; data: Json }
  /** The provider refused the stored `replay` data and the step went on without it, so later steps leave it out too. */
  | { type: "replay_refused" }
  /** The answer stopped at the output limit. */
  | { type: "truncated" }
  /** A later one replaces an earlier one. */
  | { type: "usage"; usage: Usage }
  /** A backend's own tools. */
  | { type: "tool_start"; tool: string; input: string }
  | { type: "tool_result"; tool: string; failed: boolean; text: string };

/** `undefined` when the reference names no configured provider, or no model. */
export function resolveModel({ providers }: Pick<Config, "providers">, id: string): Model | undefined {
  const { provider: key, model: name } = splitModel(id);
  const provider = Object.hasOwn(providers, key) ? providers[key] : undefined;
  if (!provider || !name) return undefined;
  return { id, name, provider, contextWindow: provider.models[name]?.context_window ?? provider.context_window };
}

/** Those that the config names. A provider may have others. */
export function namedModels({ agents, providers }: Config): string[] {
  const used = Object.values(agents).flatMap(({ model, fallback }) => (model ? [model, ...fallback] : []));
  const listed = Object.entries(providers).flatMap(([id, { models }]) =>
    Object.keys(models).map((name) => `${id}/${name}`),
  );
  return [...new Set([...used, ...listed])];
}
