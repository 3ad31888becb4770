import * as z from "zod";
import type { StepEvent } from "../../../src/contracts/backend.ts";
import { detail } from "../../../src/kit/parse.ts";
import { cutShort, filtered, refusal } from "../failure.ts";
import { count, words } from "../wire.ts";
import { Reasoning } from "./replay.ts";

const Call = z.object({
  type: z.literal("function_call"),
  call_id: z.string(),
  name: z.string(),
  arguments: z.string(),
});
const Counts = z.object({
  input_tokens: count,
  input_tokens_details: detail(z.object({ cached_tokens: count })),
  output_tokens: count,
});
const Outcome = z.object({
  usage: detail(Counts),
  error: z.unknown().optional(),
  incomplete_details: detail(z.object({ reason: words })),
});
const Event = z
  .object({ type: words, delta: words, item: detail(z.union([Call, Reasoning])), response: detail(Outcome) })
  .catch({});

export async function* read(frames: AsyncIterable<unknown>): AsyncIterable<StepEvent> {
  const items: z.output<typeof Call | typeof Reasoning>[] = [];
  for await (const frame of frames) {
    const { type = "", delta = "", item, response = {} } = Event.parse(frame);
    if (type === "response.output_text.delta" || type === "response.refusal.delta") yield { type: "text", text: delta };
    else if (type.endsWith(".delta") || type === "response.output_item.added") {
      yield { type: "reasoning", text: type.includes("reasoning") ? delta : "" };
    } else if (type === "response.output_item.done" && item) items.push(item);
    else if (type === "response.failed") throw refusal(JSON.stringify({ error: response.error }));
    if (type !== "response.completed" && type !== "response.incomplete") continue;

    if (response.usage) {
      const { input_tokens: input, output_tokens: output, input_tokens_details: details } = response.usage;
      yield { type: "usage", usage: { input, cached: details?.cached_tokens ?? 0, output } };
    }
    if (response.incomplete_details?.reason === "content_filter") throw filtered("content_filter");
    if (type === "response.incomplete") yield { type: "truncated" };
    for (const { call_id: id, name, arguments: input } of items.filter((done) => done.type === "function_call")) {
      yield { type: "call", call: { id, name, arguments: input } };
    }
    const data = items.filter((done) => done.type === "reasoning");
    if (data.length > 0) yield { type: "replay", data };
    return;
  }
  throw cutShort();
}
