// The format and the routes' bodies. The dashboard imports this too, so it holds no server code.
import { MAX_VERBATIM_LENGTH } from "../../contracts/errand.ts";
import type { Json } from "../../contracts/store.ts";

export const FEATURE = "flows";
export const RUN_TOOL = "flow_run";
export const ALARM_JOB = "flows.alarm";
/** What a code node calls. No model is offered it. */
export const CODE_TOOL = "flow_code";

/** A flow's file name without `.toml`, a node's id or a cell's name. */
export const NAME = /^[\p{L}\p{N}_-]{1,64}$/u;

export const LIMITS = {
  fileBytes: 200_000,
  nodes: 100,
  edges: 300,
  /** Characters that one node hands to the next. */
  data: MAX_VERBATIM_LENGTH,
  /** Characters in all of a run's results. */
  stored: 10_000_000,
  /** Results in one run, with every item of a loop and every round of a cycle. */
  steps: 1000,
  /** Calls that one run has under way. */
  parallel: 16,
  runs: 50,
  items: 100,
  /** Flows within flows. */
  depth: 4,
  retries: 10,
  rounds: 5,
} as const;

export const EDGE_KINDS = ["forward", "bidirectional", "error"] as const;
export const STRATEGIES = ["concat", "synthesize", "vote", "last"] as const;
export const LANGUAGES = ["javascript", "python", "shell"] as const;
export type Strategy = (typeof STRATEGIES)[number];
export type Language = (typeof LANGUAGES)[number];

export type Table = { [key: string]: Json };

/** Who answers. Default: the agent that started the flow, with its own model. */
export interface Speaker {
  agent?: string;
  model?: string;
}

/** Each kind's own keys. */
export interface NodeKeys {
  trigger: unknown;
  agent: Speaker & { prompt?: string };
  tool: { tool: string; arguments?: Table };
  http: { url: string; method?: string; headers?: Record<string, string>; body?: string | Table };
  condition: { when: string };
  /** One of the two. */
  data: { template?: string | Table; expression?: string };
  code: { code: string; language?: Language };
  /** `flow` or `prompt`, for each item. */
  loop: Speaker & { flow?: string; prompt?: string };
  group: { flow: string };
  squad: Speaker & { agents: string[]; prompt?: string; strategy?: Strategy };
  memory: { content?: string };
  recall: { query?: string };
  merge: Speaker & { strategy?: Strategy };
  error: { message?: string };
  output: { template?: string | Table };
}

export type NodeKind = keyof NodeKeys;

export type NodeOf<Kind extends NodeKind> = NodeKeys[Kind] & {
  id: string;
  kind: Kind;
  retries?: number;
  /** Seconds, or a text such as "30s", "5m" or "1h". */
  timeout?: number | string;
  cell?: string;
};

export type FlowNode = { [Kind in NodeKind]: NodeOf<Kind> }[NodeKind];

export interface Edge {
  from: string;
  to: string;
  kind?: (typeof EDGE_KINDS)[number];
  /** A condition on what the edge would carry. After a condition node it is "true" or "false". */
  when?: string;
}

/** A flow as its file has it, with no defaults filled in. */
export interface Graph {
  name?: string;
  description?: string;
  collapse?: boolean;
  nodes: FlowNode[];
  edges: Edge[];
}

export interface Problem {
  line: number;
  /** It names the node or edge itself. */
  message: string;
  /** Positions in `nodes` and `edges`. */
  node?: number;
  edge?: number;
}

/** What `POST /api/v1/flows/check` answers to a `toml` or a `graph`. `graph` is null when the text cannot be read. */
export interface Checked {
  toml: string;
  graph: Graph | null;
  problems: Problem[];
}

/** The answer of `GET` and `POST /api/v1/flows/files/:name`. `DELETE` removes the file. */
export interface FlowFile extends Checked {
  name: string;
  /** It ships with paw. Saving it makes a copy that takes its place. */
  example: boolean;
  /** A save that gives another one is refused with 409. "" stands for no file. */
  version: string;
}

/** `GET /api/v1/flows` answers `{flows: FlowSummary[]}`. */
export interface FlowSummary {
  name: string;
  description: string;
  example: boolean;
  nodes: number;
  problems: Problem[];
}

/** What `POST /api/v1/flows/runs` takes, to answer with a `Run`, and `POST /api/v1/flows/dry-run`, with a `DryRun`. */
export interface RunRequest {
  name: string;
  input?: string;
  /** TOML texts by name, in place of the saved flows. */
  files?: Record<string, string>;
  /** One call at a time, with no chain collapsed. */
  serial?: boolean;
}

/** `GET /api/v1/flows/runs?flow=NAME` answers `{runs: RunSummary[]}`: the newest 50. */
export interface RunSummary {
  id: string;
  flow: string;
  state: "running" | "done" | "failed" | "stopped";
  /** `CHANNEL:USER`. */
  caller: string;
  model_calls: number;
  started_at: number;
  finished_at: number | null;
}

export interface NodeState {
  state: "pending" | "running" | "done" | "failed" | "skipped" | "stopped";
  /** The start of its output, or its error. */
  text?: string;
  /** In a cycle: the round that it has reached, from 1. */
  round?: number;
  /** The node whose one call did this one's work too. */
  collapsed_into?: string;
}

/** The answer of `GET /api/v1/flows/runs/:id` and `POST /api/v1/flows/runs/:id/stop`. */
export interface Run extends RunSummary {
  /** The flow as it was when the run began. */
  graph: Graph;
  input: string;
  output: string | null;
  error: string | null;
  nodes: Record<string, NodeState>;
}

export interface DryRun {
  /** Each stage's steps run side by side. `model` says whether one asks a model. */
  plan: { step: string; does: string; model: boolean }[][];
  model_calls: number;
  /** False when the number depends on answers: every branch and round was counted, and one item of such a loop. */
  exact: boolean;
  output: string;
}
