import * as z from "zod";
import type { StepEvent } from "../../../src/contracts/backend.ts";
import { BackendError } from "../../../src/contracts/errors.ts";
import type { ToolCall } from "../../../src/contracts/tool.ts";
import { detail } from "../../../src/kit/parse.ts";
import { oneLine } from "../../../src/kit/text.ts";
import { cutShort, filtered } from "../failure.ts";
import { count, words } from "../wire.ts";
import type { Replay } from "./replay.ts";

const Part = z.object({
  text: words,
  thought: detail(z.boolean()),
  thoughtSignature: words,
  functionCall: detail(z.object({ id: words, name: z.string(), args: z.unknown().optional() })),
});
const Candidate = z.object({ content: detail(z.object({ parts: z.array(Part) })), finishReason: words });
const Counts = z.object({
  promptTokenCount: count,
  cachedContentTokenCount: count,
  candidatesTokenCount: count,
  thoughtsTokenCount: count,
});
const Chunk = z
  .object({
    candidates: detail(z.array(Candidate)),
    promptFeedback: detail(z.object({ blockReason: words })),
    usageMetadata: detail(Counts),
  })
  .catch({});

export async function* read(frames: AsyncIterable<unknown>): AsyncIterable<StepEvent> {
  const calls: ToolCall[] = [];
  const replay: Replay = { calls: [] };
  let finish: string | undefined;
  for await (const frame of frames) {
    const { candidates, promptFeedback, usageMetadata: counts } = Chunk.parse(frame);
    if (promptFeedback?.blockReason) throw filtered(promptFeedback.blockReason);
    for (const { text = "", thought, thoughtSignature, functionCall } of candidates?.[0]?.content?.parts ?? []) {
      yield { type: thought || !text ? "reasoning" : "text", text };
      if (functionCall) {
        const { id, name, args } = functionCall;
        calls.push({ id: id ?? "", name, arguments: JSON.stringify(args ?? {}) });
        replay.calls.push({ id, signature: thoughtSignature });
      } else replay.text = thoughtSignature ?? replay.text;
    }
    if (counts?.promptTokenCount) {
      const output = counts.candidatesTokenCount + counts.thoughtsTokenCount;
      yield {
        type: "usage",
        usage: { input: counts.promptTokenCount, cached: counts.cachedContentTokenCount, output },
      };
    }
    finish = candidates?.[0]?.finishReason || finish;
  }
  if (!finish) throw cutShort();
  if (/MALFORMED|UNEXPECTED|TOO_MANY|MISSING/.test(finish)) {
    throw new BackendError("invalid", `the model's answer is unusable (${oneLine(finish, 60)})`);
  }
  if (/SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII|LANGUAGE|OTHER/.test(finish)) throw filtered(finish);
  if (finish === "MAX_TOKENS") yield { type: "truncated" };
  for (const call of calls) yield { type: "call", call };
  if (replay.text || replay.calls.some(({ id, signature }) => id || signature)) yield { type: "replay", data: replay };
}
