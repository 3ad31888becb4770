import type { ModelMessage } from "../../../src/contracts/backend.ts";
import { unlessEmpty } from "../../../src/kit/parse.ts";
import { withCallIds } from "../history.ts";
import { bearer, cacheKey, dataUrl, effort, type Prompt, type WireRequest } from "../wire.ts";
import { Replay } from "./replay.ts";

export function request(prompt: Prompt): WireRequest {
  const { model, system, tools } = prompt;
  return {
    url: `${model.provider.base_url}/responses`,
    headers: bearer(model),
    json: {
      model: model.name,
      stream: true,
      store: false,
      include: ["reasoning.encrypted_content"],
      temperature: prompt.temperature,
      max_output_tokens: prompt.maxTokens,
      reasoning: prompt.think && { effort: effort(prompt) },
      prompt_cache_key: cacheKey(prompt),
      // Strict mode, the default here, would make every optional parameter required.
      tools: unlessEmpty(tools.map((tool) => ({ type: "function", ...tool, strict: false }))),
      instructions: system || undefined,
      input: withCallIds(prompt.messages, /^[\w-]{1,64}$/).flatMap(toItems),
    },
  };
}

function toItems(message: ModelMessage): object[] {
  const { role, text } = message;
  if (role === "tool") return [{ type: "function_call_output", call_id: message.call, output: text }];
  if (role === "user") {
    const images = message.images.map((image) => ({ type: "input_image", image_url: dataUrl(image) }));
    return [{ role, content: text ? [{ type: "input_text", text }, ...images] : images }];
  }
  return [
    ...Replay.parse(message.replay ?? []),
    ...(text ? [{ role, content: text }] : []),
    ...message.calls.map(({ id, name, arguments: input }) => ({
      type: "function_call",
      call_id: id,
      name,
      arguments: input,
    })),
  ];
}
