import { Prices } from "../usage/api.ts";

export type Labels = Record<string, string>;

/** An owner can name any model, so the series of that label are capped. */
const MAX_MODELS = 100;
export const OTHER = "other";
const TURN_BUCKETS = [0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800];

/** As Prometheus writes them: `{a="b"}`, or nothing. */
export function labelText(labels: Labels): string {
  const quoted = (value: string): string => value.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n");
  const pairs = Object.entries(labels).map(([name, value]) => `${name}="${quoted(value)}"`);
  return pairs.length > 0 ? `{${pairs.join(",")}}` : "";
}

class Counter {
  /** By `labelText`. */
  readonly series = new Map<string, number>();

  add(labels: Labels, amount = 1): void {
    const key = labelText(labels);
    this.series.set(key, (this.series.get(key) ?? 0) + amount);
  }
}

/** What this process has done since it started. */
export class Counts {
  readonly messages = new Counter();
  readonly deliveries = new Counter();
  readonly toolCalls = new Counter();
  readonly modelCalls = new Counter();
  readonly tokens = new Counter();
  readonly dollars = new Counter();
  readonly turns = { buckets: TURN_BUCKETS.map((limit) => ({ limit, count: 0 })), count: 0, seconds: 0 };
  errors = 0;
  readonly prices = new Prices();
  readonly #models = new Set<string>();

  addTurn(seconds: number): void {
    for (const bucket of this.turns.buckets) if (seconds <= bucket.limit) bucket.count++;
    this.turns.count++;
    this.turns.seconds += seconds;
  }

  modelLabel(model: string): string {
    if (this.#models.size < MAX_MODELS) this.#models.add(model);
    return this.#models.has(model) ? model : OTHER;
  }
}
