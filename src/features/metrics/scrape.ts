// Prometheus's text format, version 0.0.4.
import { performance } from "node:perf_hooks";
import { version } from "../../../package.json";
import type { ChannelState, Status } from "../../contracts/events.ts";
import type { Host } from "../../contracts/host.ts";
import { SECOND, withDeadline } from "../../kit/time.ts";
import { type Counts, type Labels, labelText } from "./counts.ts";

/** What follows the metric's name, and its value. */
type Sample = [suffix: string, value: number];
type Family = [name: string, type: "counter" | "gauge" | "histogram", help: string, samples: Iterable<Sample>];

const QUERY_MS = 2 * SECOND;
const STATES: ChannelState[] = ["connecting", "connected", "degraded", "failed", "stopped"];

const sample = (value: number | boolean, labels: Labels = {}): Sample => [labelText(labels), Number(value)];

export async function scrape(host: Host, counts: Counts): Promise<Response> {
  // A scrape matters most when the database is gone, so only the queues wait for it, and not for long.
  const status = await withDeadline(QUERY_MS, undefined, () => host.status()).catch(() => undefined);
  const families = [...counted(host, counts), ...current(host, status), ...ofProcess()];
  const lines = families.flatMap(([name, type, help, samples]) => [
    `# HELP paw_${name} ${help}`,
    `# TYPE paw_${name} ${type}`,
    ...[...samples].map(([suffix, value]) => `paw_${name}${suffix} ${value}`),
  ]);
  return new Response(`${lines.join("\n")}\n`, {
    headers: { "content-type": "text/plain; version=0.0.4; charset=utf-8" },
  });
}

function counted({ config }: Host, counts: Counts): Family[] {
  // Prometheus sees no increase in a series that first appears at 1.
  for (const channel of Object.keys(config.channels)) {
    for (const outcome of ["answered", "ignored", "failed"]) counts.messages.add({ channel, outcome }, 0);
    for (const state of ["sent", "retrying", "dead"]) counts.deliveries.add({ channel, state }, 0);
  }
  const { buckets, count, seconds } = counts.turns;
  const turns: Sample[] = [
    ...buckets.map((bucket): Sample => [`_bucket{le="${bucket.limit}"}`, bucket.count]),
    ['_bucket{le="+Inf"}', count],
    ["_sum", seconds],
    ["_count", count],
  ];
  return [
    ["messages_total", "counter", "Messages, by how they ended.", counts.messages.series],
    ["turn_duration_seconds", "histogram", "From a message's arrival to its answer or failure.", turns],
    ["deliveries_total", "counter", "Replies sent, put off for a retry, or given up.", counts.deliveries.series],
    ["tool_calls_total", "counter", "Tool calls that have ended.", counts.toolCalls.series],
    ["model_calls_total", "counter", "Attempts at a model call.", counts.modelCalls.series],
    ["tokens_total", "counter", "Tokens used. Cached ones are not part of input.", counts.tokens.series],
    ["spend_usd_total", "counter", "Dollars spent on models whose price is known.", counts.dollars.series],
    ["errors_total", "counter", "Errors reported to the operator.", [sample(counts.errors)]],
  ];
}

function current(host: Host, status: Status | undefined): Family[] {
  const { store, channels } = host.health();
  const states = Object.entries(channels).flatMap(([channel, health]) =>
    STATES.map((state) => sample(health.state === state, { channel, state })),
  );
  const queues = status
    ? (["inbound", "outbound"] as const).map((queue) => sample(status.queues[queue], { queue }))
    : [];
  return [
    ["channel_state", "gauge", "1 for the state that a channel is in.", states],
    ["store_up", "gauge", "1 while the database answers.", [sample(status !== undefined && store.state === "ok")]],
    ["queue_depth", "gauge", "Messages and replies that are not finished.", queues],
    ["dead_letters", "gauge", "Replies, messages and jobs given up.", status ? [sample(status.queues.dead)] : []],
  ];
}

function ofProcess(): Family[] {
  const { rss, heapUsed } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  const busy = performance.eventLoopUtilization().active / SECOND;
  return [
    ["build_info", "gauge", "The versions of paw and Node.", [sample(1, { version, node: process.versions.node })]],
    ["process_start_time_seconds", "gauge", "When paw started.", [sample(performance.timeOrigin / SECOND)]],
    ["process_cpu_seconds_total", "counter", "User and system CPU time.", [sample((user + system) / 1e6)]],
    ["process_resident_memory_bytes", "gauge", "Resident memory.", [sample(rss)]],
    ["process_heap_used_bytes", "gauge", "JavaScript heap in use.", [sample(heapUsed)]],
    ["process_event_loop_busy_seconds_total", "counter", "Time that the event loop was not idle.", [sample(busy)]],
  ];
}
