import type { Json } from "../../contracts/store.ts";

export const FEATURE = "schedules";

/** `at` is an instant and `every` an interval, both in milliseconds. With "never", only a webhook or a person starts it. */
export type Timing =
  { type: "at"; at: number } | { type: "every"; every: number } | { type: "cron"; cron: string } | { type: "never" };

export type Action = { prompt: string } | { tool: string; input: Json };

/** In a tool call's input, a value that is exactly this stands for the webhook's body. */
export const BODY = "{{body}}";

/** "done": its one time has come and gone. */
export type State = "active" | "paused" | "done";

export type Trigger = "time" | "catch-up" | "webhook" | "manual";
export type RunOutcome = "running" | "answered" | "failed" | "stopped" | "skipped";

/** A schedule as it is served and printed. Times are ISO 8601, with the offset of the schedule's zone. */
export interface ScheduleView {
  id: string;
  state: State;
  /** Why paw paused it. */
  reason: string | null;
  action: Action;
  /** In words, such as "every 2h". */
  when: string;
  timezone: string;
  skip_missed: boolean;
  next: string[];
  to: string;
  user: string;
  agent: string;
  webhook: boolean;
}

export interface RunView {
  id: string;
  schedule: string;
  cause: Trigger;
  outcome: RunOutcome;
  /** The start of the result, or why there was none. */
  detail: string;
  started_at: number;
  finished_at: number | null;
}

/** The body of `GET /api/v1/schedules`. `total` counts all that match, listed or not. */
export interface ScheduleList {
  schedules: ScheduleView[];
  total: number;
  defaults: { timezone: string; to: string; agents: string[] };
}

/** What a change answers. A webhook's token is in no other answer, and is not stored. */
export interface Changed {
  result: string;
  schedule?: ScheduleView;
  webhook?: { url: string; token: string };
}

export const CHANGES = ["pause", "resume", "run", "remove", "webhook", "revoke"] as const;
export type Change = (typeof CHANGES)[number];

export const summaryOf = (action: Action): string =>
  "prompt" in action ? action.prompt : `${action.tool} ${JSON.stringify(action.input)}`;

/** "Thu 2026-02-05 13:00+13:00", from ISO 8601. */
export function readable(time: string): string {
  const weekday = new Date(time.slice(0, 10)).toUTCString().slice(0, 3);
  return `${weekday} ${time.replace("T", " ").replace(/(\d\d:\d\d):00([+-])/, "$1$2")}`;
}
