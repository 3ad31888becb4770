// The parts of the SDK's messages that paw reads. Whatever does not match is a kind that it has no use for.
import * as z from "zod";
import { listOf } from "../../src/kit/parse.ts";

const count = z.number().min(0).catch(0);

/** As the Messages API counts: `input_tokens` leaves out what was written to the cache or read from it. */
const apiUsage = z
  .object({
    input_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
    output_tokens: count,
  })
  .transform((usage) => ({
    input: usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
    cached: usage.cache_read_input_tokens,
    output: usage.output_tokens,
  }));
export type Tokens = z.output<typeof apiUsage>;

const modelUsage = z
  .object({ inputTokens: count, cacheCreationInputTokens: count, cacheReadInputTokens: count, outputTokens: count })
  .transform((usage) => ({
    input: usage.inputTokens + usage.cacheCreationInputTokens + usage.cacheReadInputTokens,
    cached: usage.cacheReadInputTokens,
    output: usage.outputTokens,
  }));

const text = z.object({ type: z.literal("text"), text: z.string() });

const toolUse = z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.unknown() });
const toolResult = z.object({
  type: z.literal("tool_result"),
  tool_use_id: z.string(),
  is_error: z.boolean().catch(false),
  content: z
    .union([z.string(), listOf(text).transform((parts) => parts.map((part) => part.text).join("\n"))])
    .catch(""),
});

/** Set on what a sub-agent says, which is for the main agent and not for the chat. */
const parent_tool_use_id = z.string().nullish();

const streamed = z.object({
  type: z.literal("stream_event"),
  parent_tool_use_id,
  event: z.object({
    type: z.string(),
    delta: z.object({ text: z.string().optional(), thinking: z.string().optional() }).optional(),
  }),
});

const assistant = z.object({
  type: z.literal("assistant"),
  parent_tool_use_id,
  error: z.string().optional(),
  message: z.object({ id: z.string(), usage: apiUsage, content: listOf(z.union([text, toolUse])) }),
});

const user = z.object({ type: z.literal("user"), message: z.object({ content: listOf(toolResult) }) });

// A result ends the turn, so no field may keep it from being read.
const result = z.object({
  type: z.literal("result"),
  is_error: z.boolean().catch(false),
  result: z.string().catch(""),
  errors: z.array(z.string()).catch([]),
  stop_reason: z.string().catch(""),
  /** Of this turn's main loop. */
  usage: apiUsage.catch({ input: 0, cached: 0, output: 0 }),
  /** Like `total_cost_usd`, a running total for the session, with sub-agents and compaction. */
  modelUsage: z.record(z.string(), modelUsage).catch({}),
  total_cost_usd: count,
});

export const sdkMessage = z.discriminatedUnion("type", [streamed, assistant, user, result]);
export type SdkMessage = z.output<typeof sdkMessage>;
export type Result = z.output<typeof result>;
export type Assistant = z.output<typeof assistant>;
