import type { ModelMessage } from "../../../src/contracts/backend.ts";
import { unlessEmpty } from "../../../src/kit/parse.ts";
import { withCallIds } from "../history.ts";
import { bearer, dataUrl, type Prompt, type WireRequest } from "../wire.ts";
import { type Dialect, dialectOf } from "./dialects.ts";
import { Replay } from "./replay.ts";

export function request(prompt: Prompt): WireRequest {
  const { model, system, tools } = prompt;
  const dialect = dialectOf(prompt);
  const history = withCallIds(prompt.messages, dialect.callId ?? /./).map((message) => toMessage(message, dialect));
  return {
    url: `${model.provider.base_url}/chat/completions`,
    headers: { ...bearer(model), ...dialect.headers?.(prompt) },
    json: {
      model: model.name,
      stream: true,
      stream_options: prompt.plain ? undefined : { include_usage: true },
      temperature: prompt.temperature,
      [prompt.completionLimit ? "max_completion_tokens" : "max_tokens"]: prompt.maxTokens,
      ...dialect.fields(prompt),
      tools: unlessEmpty(tools.map((tool) => ({ type: "function", function: tool }))),
      messages: system ? [{ role: "system", content: system }, ...history] : history,
    },
  };
}

function toMessage(message: ModelMessage, dialect: Dialect): object {
  const { role, text } = message;
  if (role === "tool") return { role, tool_call_id: message.call, content: text };
  const textParts = text ? [{ type: "text", text }] : [];
  if (role === "user") {
    const images = message.images.map((image) => ({ type: "image_url", image_url: { url: dataUrl(image) } }));
    return { role, content: images.length > 0 ? [...textParts, ...images] : text };
  }
  const {
    reasoning_content = dialect.noReasoning,
    reasoning_details,
    extras,
  } = message.replay ? Replay.parse(message.replay) : {};
  const tool_calls = unlessEmpty(
    message.calls.map(({ id, name, arguments: input }, at) => ({
      id,
      type: "function",
      function: { name, arguments: input },
      extra_content: extras?.[at] ?? undefined,
    })),
  );
  if (!dialect.reasoningAsPart) return { role, content: text, reasoning_content, reasoning_details, tool_calls };
  const thought = { type: "thinking", thinking: [{ type: "text", text: reasoning_content }] };
  return { role, content: reasoning_content ? [thought, ...textParts] : text, tool_calls };
}
