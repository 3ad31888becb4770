import * as z from "zod";
import type { StepEvent, Usage } from "../../../src/contracts/backend.ts";
import { detail, unlessEmpty } from "../../../src/kit/parse.ts";
import { cutShort, filtered } from "../failure.ts";
import { ALIVE, count, DONE, type Prompt, words } from "../wire.ts";
import { Calls, Fragment } from "./calls.ts";
import { dialectOf } from "./dialects.ts";
import { addDetail, Detail } from "./replay.ts";

const XAI_TICKS_PER_USD = 1e10;

const Counts = z.object({
  prompt_tokens: z.number().nonnegative(),
  completion_tokens: count,
  total_tokens: count,
  prompt_tokens_details: detail(z.object({ cached_tokens: count, cache_write_tokens: count })),
  prompt_cache_hit_tokens: count,
  cached_tokens: count,
  cost: detail(z.number().nonnegative()),
  cost_details: detail(z.object({ upstream_inference_cost: count })),
  is_byok: detail(z.boolean()),
  cost_in_usd_ticks: count,
});
const Part = z.object({ text: words, thinking: detail(z.array(z.object({ text: words }))) });
const Delta = z.object({
  content: detail(z.union([z.string(), z.array(Part)])),
  refusal: words,
  reasoning: words,
  reasoning_content: words,
  reasoning_details: detail(z.array(Detail)),
  tool_calls: detail(z.array(Fragment)),
});
const Choice = z.object({
  delta: detail(Delta),
  message: detail(Delta),
  finish_reason: words,
  usage: detail(Counts),
});
const Chunk = z.object({ choices: detail(z.array(Choice)), usage: detail(Counts) }).catch({});

export async function* read(frames: AsyncIterable<unknown>, prompt: Prompt): AsyncIterable<StepEvent> {
  const joiner = new Calls();
  const details: Detail[] = [];
  let reasoning = "";
  let finish: string | undefined;
  for await (const frame of frames) {
    if (frame === DONE) {
      finish ??= "stop";
      break;
    }
    const chunk = Chunk.parse(frame);
    const choice = chunk.choices?.[0];
    const delta = choice?.delta ?? choice?.message ?? {};
    const { text, thought } = split(delta);
    reasoning += thought;
    if (thought || delta.reasoning) yield { type: "reasoning", text: thought || (delta.reasoning ?? "") };
    if (text) yield { type: "text", text };
    for (const piece of delta.reasoning_details ?? []) addDetail(details, piece);
    for (const fragment of delta.tool_calls ?? []) joiner.add(fragment);
    if (delta.tool_calls?.length || delta.reasoning_details?.length) yield ALIVE;
    const counts = chunk.usage ?? choice?.usage;
    // Some servers fill the field with zeros, which would make the call look free.
    if (counts && counts.prompt_tokens + counts.completion_tokens > 0) yield { type: "usage", usage: toUsage(counts) };
    finish = choice?.finish_reason || (choice?.message && !choice.delta ? "stop" : finish);
  }
  if (!finish || finish === "error" || finish === "insufficient_system_resource") throw cutShort();
  if (finish === "content_filter") throw filtered(finish);
  if (finish === "length" || finish === "model_length") yield { type: "truncated" };

  const calls = joiner.finish();
  for (const call of calls) yield { type: "call", call };
  const { noReasoning, reasoningAsPart } = dialectOf(prompt);
  const wantedBack = calls.length > 0 || noReasoning !== undefined || reasoningAsPart;
  const data = {
    reasoning_content: (wantedBack && reasoning) || undefined,
    reasoning_details: unlessEmpty(details),
    extras: calls.some(({ extra }) => extra) ? calls.map(({ extra }) => extra ?? null) : undefined,
  };
  if (Object.values(data).some(Boolean)) yield { type: "replay", data };
}

/** Mistral's content is a list of parts, with the reasoning among them. */
function split({ content, refusal, reasoning_content }: z.output<typeof Delta>): { text: string; thought: string } {
  if (!Array.isArray(content)) return { text: content || refusal || "", thought: reasoning_content ?? "" };
  const textOf = (parts: { text?: string }[]): string => parts.map(({ text }) => text ?? "").join("");
  return { text: textOf(content), thought: textOf(content.flatMap(({ thinking }) => thinking ?? [])) };
}

function toUsage(counts: z.output<typeof Counts>): Usage {
  const { prompt_tokens: input, cost, cost_in_usd_ticks: ticks } = counts;
  // With the user's own key at OpenRouter, `cost` is its fee alone.
  const upstream = (counts.is_byok && counts.cost_details?.upstream_inference_cost) || 0;
  return {
    input,
    cached: counts.prompt_tokens_details?.cached_tokens || counts.prompt_cache_hit_tokens || counts.cached_tokens,
    cacheWrite: counts.prompt_tokens_details?.cache_write_tokens || undefined,
    // xAI counts reasoning in the total only.
    output: Math.max(counts.completion_tokens, counts.total_tokens - input),
    usd: ticks ? ticks / XAI_TICKS_PER_USD : cost === undefined ? undefined : cost + upstream,
  };
}
