import type { ModelMessage } from "../../../src/contracts/backend.ts";
import type { ProviderConfig } from "../../../src/contracts/config.ts";
import { unlessEmpty } from "../../../src/kit/parse.ts";
import { bySpeaker, withCallIds } from "../history.ts";
import type { Api, Prompt, WireRequest } from "../wire.ts";
import { Replay } from "./replay.ts";

/** Later versions drop `temperature`. */
const API_VERSION = "2023-06-01";
const BUDGETS = { low: 2048, medium: 8192, high: 16_384 };
const MIN_BUDGET = 1024;
/** Claude before 4.6, and other makers' models behind this API, think on a budget and not adaptively. */
const ON_A_BUDGET = /^(?!.*claude)|claude-3|claude-[a-z]+-4(-[0-5])?(-\d{8}|-latest)?$/;

type Block = Record<string, unknown>;

export const anthropicApi = ({ base_url, api_key }: ProviderConfig): Api => ({
  url: `${base_url.replace(/\/v1$/, "")}/v1`,
  headers: { "anthropic-version": API_VERSION, ...(api_key && { "x-api-key": api_key.reveal() }) },
});

export function request(prompt: Prompt): WireRequest {
  const { model, system, tools } = prompt;
  const { url, headers } = anthropicApi(model.provider);
  const maxTokens = prompt.maxTokens ?? (/claude-3-(?!7)/.test(model.name) ? 4096 : 32_000);
  const turns = bySpeaker(withCallIds(prompt.messages, /^[\w-]{1,64}$/), toBlocks);
  const systemBlocks: Block[] = system ? [{ type: "text", text: system }] : [];
  // Two turns are marked, so that the history stays cached even when the newest message is not sent again as it was.
  for (const blocks of prompt.plain ? [] : [systemBlocks, ...turns.slice(-2).map(({ parts }) => parts)]) {
    const last = blocks.findLast(({ type }) => type !== "thinking" && type !== "redacted_thinking");
    if (last) last.cache_control = { type: "ephemeral" };
  }
  return {
    url: `${url}/messages`,
    headers,
    json: {
      model: model.name,
      stream: true,
      max_tokens: maxTokens,
      ...sampling(prompt, maxTokens),
      tools: unlessEmpty(tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters }))),
      system: unlessEmpty(systemBlocks),
      messages: turns.map(({ fromModel, parts }) => ({ role: fromModel ? "assistant" : "user", content: parts })),
    },
  };
}

/** Thinking and a temperature exclude each other. */
function sampling({ think, temperature, model, messages }: Prompt, maxTokens: number): object {
  if (!think) return { temperature };
  const off = { temperature, thinking: { type: "disabled" } };
  if (think === "off") return off;
  if (!ON_A_BUDGET.test(model.name)) return { thinking: { type: "adaptive" }, output_config: { effort: think } };
  const budget = Math.min(BUDGETS[think], Math.floor(maxTokens * 0.75));
  // A round of tool calls that began without thinking, or with another model, cannot go on with it.
  const opening = messages[messages.findLastIndex(({ role }) => role === "user") + 1];
  if (budget < MIN_BUDGET || (opening?.role === "assistant" && !opening.replay)) return off;
  return { thinking: { type: "enabled", budget_tokens: budget } };
}

function toBlocks(message: ModelMessage): Block[] {
  const { role, text } = message;
  if (role === "tool") {
    return [{ type: "tool_result", tool_use_id: message.call, content: text, is_error: message.failed || undefined }];
  }
  const blocks: Block[] = text ? [{ type: "text", text }] : [];
  if (role === "user") {
    const images = message.images.map(({ mime, base64 }) => ({ type: "base64", media_type: mime, data: base64 }));
    return [...images.map((source) => ({ type: "image", source })), ...blocks];
  }
  for (const { id, name, arguments: input } of message.calls) {
    blocks.push({ type: "tool_use", id, name, input: JSON.parse(input) });
  }
  for (const { at, block } of Replay.parse(message.replay ?? [])) blocks.splice(at, 0, block);
  return blocks;
}
