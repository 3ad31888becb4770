import * as z from "zod";
import type { StepEvent } from "../../../src/contracts/backend.ts";
import { detail } from "../../../src/kit/parse.ts";
import { cutShort, filtered } from "../failure.ts";
import { ALIVE, count, words } from "../wire.ts";
import { Thought } from "./replay.ts";

const piece = z.string().catch("");
/** A block as it starts, and equally a delta that adds to it. */
const Block = z.object({
  type: piece,
  id: piece,
  name: piece,
  data: piece,
  input: z.unknown().optional(),
  text: piece,
  thinking: piece,
  signature: piece,
  partial_json: piece,
  stop_reason: words,
});
type Block = z.output<typeof Block>;

const Counts = z.object({
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
});
const Event = z
  .object({
    type: words,
    index: detail(z.number()),
    content_block: detail(Block),
    delta: detail(Block),
    message: detail(z.object({ usage: detail(Counts) })),
    usage: detail(Counts),
    // Of an answer that was not streamed.
    content: detail(z.array(Block)),
    stop_reason: words,
  })
  .catch({});

export async function* read(frames: AsyncIterable<unknown>): AsyncIterable<StepEvent> {
  const blocks = new Map<number, Block>();
  const usage = { input: 0, cached: 0, cacheWrite: 0, output: 0 };
  let stop: string | undefined;
  let whole = false;
  for await (const frame of frames) {
    const { type, index = 0, content_block, delta, content, ...event } = Event.parse(frame);
    for (const [offset, block] of (content ?? (content_block ? [content_block] : [])).entries()) {
      blocks.set(index + offset, block);
      yield shown(block);
    }
    const block = blocks.get(index);
    if (type === "content_block_delta" && block && delta) {
      for (const field of ["text", "thinking", "signature", "partial_json"] as const) block[field] += delta[field];
      yield shown(delta);
    }
    const counts = event.usage ?? event.message?.usage;
    if (counts) {
      // Counts are running totals, but a later event may leave some out.
      const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens } = counts;
      usage.input = Math.max(usage.input, input_tokens + cache_creation_input_tokens + cache_read_input_tokens);
      usage.cached = Math.max(usage.cached, cache_read_input_tokens);
      usage.cacheWrite = Math.max(usage.cacheWrite, cache_creation_input_tokens);
      usage.output = Math.max(usage.output, output_tokens);
      yield { type: "usage", usage: { ...usage } };
    }
    stop = delta?.stop_reason ?? event.stop_reason ?? stop;
    whole = type === "message_stop" || type === "message";
    if (whole) break;
  }
  if (!whole) throw cutShort();
  if (stop === "refusal") throw filtered(stop);
  if (stop === "max_tokens" || stop === "model_context_window_exceeded") yield { type: "truncated" };

  const all = [...blocks.values()];
  for (const { type, id, name, partial_json, input = {} } of all) {
    if (type === "tool_use")
      yield { type: "call", call: { id, name, arguments: partial_json || JSON.stringify(input) } };
  }
  const data = all.map((block, at) => ({ at, block: Thought.safeParse(block).data })).filter(({ block }) => block);
  if (data.length > 0) yield { type: "replay", data };
}

function shown({ text, thinking }: Block): StepEvent {
  if (text) return { type: "text", text };
  return thinking ? { type: "reasoning", text: thinking } : ALIVE;
}
