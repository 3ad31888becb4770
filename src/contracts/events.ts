import type { Outcome } from "./message.ts";

export type ChannelState = "connecting" | "connected" | "degraded" | "failed" | "stopped";

export interface ChannelHealth {
  state: ChannelState;
  /** Who paw is connected as, or the cause of the trouble and its fix. */
  detail: string;
}

interface InTurn {
  conversation: string;
  turn: string;
}

/** What paw is doing, for the dashboard and the log. Events may be lost, so nothing durable depends on one. */
export type SystemEvent =
  | ({ type: "received"; sender: string; text: string } & InTurn)
  | ({ type: "thinking"; agent: string; model?: string } & InTurn)
  | ({ type: "fallback"; from: string; to: string; reason: string } & InTurn)
  | ({ type: "tool_start"; tool: string; input: string } & InTurn)
  | ({ type: "tool_result"; tool: string; failed: boolean; text: string } & InTurn)
  | ({ type: "waiting"; tool: string; until: number } & InTurn)
  | ({ type: "approval"; tool: string; state: "requested" | "approved" | "denied" } & InTurn)
  /** A message or a tool's result reads like an attack on the agent. */
  | { type: "flagged"; conversation: string; turn?: string; source: string; reason: string }
  | ({ type: "turn_complete"; ms: number } & Outcome & InTurn)
  | { type: "delivery"; conversation: string; turn?: string; state: "sent" | "retrying" | "dead"; text: string }
  | ({ type: "channel_state"; channel: string } & ChannelHealth)
  /** A feature's data has changed, so a page that shows it should fetch it again. */
  | { type: "changed"; feature: string }
  | ({ type: "error"; message: string } & Partial<InTurn>);

/** `node` is set on an event that happened on another daemon of the cluster. */
export type TimedEvent = SystemEvent & { at: number; node?: string };

export interface Health {
  store: { state: "ok" | "failing"; detail: string };
  channels: Record<string, ChannelHealth>;
}

export interface DeadLetter {
  id: string;
  /** A reply that was not delivered, or a message or a job that was given up. */
  kind: "reply" | "message" | "job";
  /** For a job, its lane. */
  conversation: string;
  /** For a job, its name. */
  text: string;
  error: string;
  /** The reply may have arrived all the same. */
  in_doubt: boolean;
  at: number;
}

/** One daemon of those that share a PostgreSQL. */
export interface NodeStatus {
  id: string;
  /** Its machine and home. */
  name: string;
  /** It is the one that answers. */
  self: boolean;
  /** What only it may run, such as `channel:NAME`. */
  holds: string[];
}

/** The body of `GET /api/v1/status`. */
export interface Status extends Health {
  version: string;
  started_at: number;
  /** Why the last reload failed, so that paw runs on an older config than the file holds. */
  config_problem: string | null;
  agents: Record<string, { backend: string; model?: string }>;
  /** Empty on SQLite. */
  nodes: NodeStatus[];
  queues: { inbound: number; outbound: number; dead: number };
  /** The newest few. */
  dead_letters: Omit<DeadLetter, "text">[];
}
