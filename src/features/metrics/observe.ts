// From events to counts. A label is a name from the config or the catalog, never something that a user or model wrote.
import type { TimedEvent } from "../../contracts/events.ts";
import type { MeteredCall } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { matchesGlob } from "../../kit/text.ts";
import { SECOND } from "../../kit/time.ts";
import { type Counts, OTHER } from "./counts.ts";

export function countEvent(counts: Counts, event: TimedEvent, { config, toolNames }: Host): void {
  // Each node of a cluster is scraped, and Prometheus adds them up.
  if (event.node !== undefined) return;
  const channelOf = (conversation: string): string => {
    const [name = ""] = conversation.split(":", 1);
    return Object.hasOwn(config.channels, name) ? name : OTHER;
  };
  switch (event.type) {
    case "turn_complete":
      counts.messages.add({ channel: channelOf(event.conversation), outcome: event.outcome });
      if (event.outcome !== "ignored") counts.addTurn(Math.max(0, event.ms) / SECOND);
      break;
    case "delivery":
      counts.deliveries.add({ channel: channelOf(event.conversation), state: event.state });
      break;
    case "tool_result": {
      const tool = toolNames.find((known) => matchesGlob(known, event.tool)) ?? OTHER;
      counts.toolCalls.add({ tool, result: event.failed ? "failed" : "ok" });
      break;
    }
    case "error":
      counts.errors++;
      break;
  }
}

export function countCall(counts: Counts, call: MeteredCall): void {
  const model = counts.modelLabel(call.model?.id ?? call.backend);
  counts.modelCalls.add({ model, result: call.failure ?? "ok" });
  if (!call.billable) return;
  const { input, cached, output } = call.usage;
  counts.tokens.add({ model, kind: "input" }, Math.max(0, input - cached));
  counts.tokens.add({ model, kind: "cached" }, cached);
  counts.tokens.add({ model, kind: "output" }, output);
  const usd = counts.prices.charge(call);
  if (usd !== undefined) counts.dollars.add({ model }, usd);
}
