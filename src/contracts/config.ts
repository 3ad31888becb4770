import type { SandboxSettings } from "../kit/sandbox/types.ts";
import type { Secret } from "../kit/secret.ts";
import type { Offer, ProbeContext } from "./probe.ts";
import type { Shape, Values } from "./settings.ts";
import type { Progress } from "./setup/forms.ts";

/** The core's part of paw.config.toml, with defaults filled in. Plug-ins add their own keys through `Settings`. */
export interface Config {
  timezone: string;
  server: { host: string; port: number; token?: Secret; public_url?: string; trusted_proxies: string[] };
  store: { url?: Secret; retention_days: number };
  network: { family?: 4 | 6 };
  /** `network` and `max_seconds` are for the commands that a model writes. */
  sandbox: SandboxSettings & { network: boolean; max_seconds: number };
  limits: {
    concurrent_turns: number;
    first_chunk_seconds: number;
    next_chunk_seconds: number;
    turn_steps: number;
    turn_minutes: number;
  };
  providers: Record<string, ProviderConfig>;
  agents: Record<string, AgentConfig>;
  channels: Record<string, ChannelConfig>;
  routes: Route[];
}

export interface ProviderConfig {
  /** A `ProviderKind`'s type. */
  type: string;
  base_url: string;
  api_key?: Secret;
  /** Tokens, for the models that do not set their own. */
  context_window: number;
  models: Record<string, ModelConfig>;
}

export interface ModelConfig {
  context_window?: number;
  images?: boolean;
  /** Dollars per million tokens. */
  price?: { input: number; output: number; cached_input?: number; cache_write?: number };
}

export interface AgentConfig {
  backend: string;
  name?: string;
  /** `PROVIDER/MODEL`, for a backend that uses providers. */
  model?: string;
  /** The `model` setting of a backend that uses no providers. The router leaves it to the backend. */
  own_model?: string;
  fallback: string[];
  instructions?: string;
  temperature?: number;
  max_output_tokens?: number;
  /** An absolute path. */
  workspace: string;
  /** Further folders that it may use, as absolute paths. */
  roots: string[];
}

export interface ChannelConfig {
  type: string;
  pace: boolean;
}

export interface Route {
  channel?: string;
  chat?: string;
  thread?: string;
  user?: string;
  agent: string;
}

/** A kind of model provider that is usable by name. */
export interface ProviderKind {
  type: string;
  /** Its name in guided set-up, which leaves out a kind that has none. */
  title?: string;
  /** Where to get a key, or what to do first. */
  help?: string;
  baseUrl?: string;
  /** Where its key is usually kept; the first that is set wins. Empty when it needs no key. */
  keyVariables: string[];
  /** For a kind that runs on the user's own machine: where the environment says it is, and how it downloads a model. */
  local?: {
    address(environment: Pick<Environment, "get">): string | undefined;
    pull(provider: ProviderConfig, model: string, context: Omit<ProbeContext, "conceal">): AsyncIterable<Progress>;
  };
  /** A model to suggest in hints. */
  exampleModel?: string;
  /** Tokens, for a model whose `context_window` is not configured. */
  contextWindow: number;
  /** Tries the key without calling a model. Call it through `probe`. */
  probe?(provider: ProviderConfig, context: ProbeContext): Promise<Offer>;
}

/** What stands behind `${NAME}`. */
export interface Environment {
  /** From the environment, systemd's credentials or `$PAW_HOME/.env`. */
  get(name: string): string | undefined;
  /** Every name that the config refers to. */
  readonly referred: ReadonlySet<string>;
}

/** Keys that a feature adds: at the top level, under `[limits]` and `[network]`, to every agent and to every channel. */
export interface Settings {
  root?: Shape;
  limits?: Shape;
  network?: Shape;
  agent?: Shape;
  channel?: Shape;
}

export type Configured<S extends Settings> = Omit<Config, "limits" | "network" | "agents" | "channels"> &
  Values<S["root"]> & {
    limits: Config["limits"] & Values<S["limits"]>;
    network: Config["network"] & Values<S["network"]>;
    agents: Record<string, AgentConfig & Values<S["agent"]>>;
    channels: Record<string, ChannelConfig & Values<S["channel"]>>;
  };

/** Sets a key, or with `undefined` removes it. A string is written as it is, so a `${NAME}` in it is a reference. */
export interface ConfigEdit {
  path: string[];
  value: unknown;
}

export const RELOAD_PATH = "/api/v1/reload";

/** Splits `PROVIDER/MODEL` at the first slash; the model's name may hold more. */
export function splitModel(reference: string): { provider: string; model: string } {
  const [provider = "", ...rest] = reference.split("/");
  return { provider, model: rest.join("/") };
}

/** Where paw's HTTP server is reached from this machine. */
export function localUrl({ host, port }: Config["server"]): string {
  const name = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${name.includes(":") ? `[${name}]` : name}:${port}`;
}
