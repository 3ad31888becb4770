// Ollama's own API. Its compatible one cannot set the context size, and drops what does not fit without a word.
import * as z from "zod";
import type { Model, ModelMessage, StepEvent } from "../../src/contracts/backend.ts";
import type { ProviderConfig } from "../../src/contracts/config.ts";
import { BackendError } from "../../src/contracts/errors.ts";
import type { ToolCall } from "../../src/contracts/tool.ts";
import { detail, unlessEmpty } from "../../src/kit/parse.ts";
import { cutShort } from "./failure.ts";
import { ALIVE, type Api, bearer, below, count, type Prompt, type WireRequest, words } from "./wire.ts";

export const ollamaApi = (provider: ProviderConfig): Api => ({
  url: `${provider.base_url.replace(/\/(v1|api)$/, "")}/api`,
  headers: bearer({ provider }),
});

export function request({ model, system, messages, tools, think, temperature, maxTokens }: Prompt): WireRequest {
  // gpt-oss takes a level and cannot stop thinking; most other models take only yes or no.
  const level = model.name.includes("gpt-oss") ? think?.replace("off", "low") : think && think !== "off";
  return {
    ...below(ollamaApi(model.provider), "/chat"),
    json: {
      model: model.name,
      stream: true,
      truncate: false,
      shift: false,
      think: level,
      options: { num_ctx: model.contextWindow, num_predict: maxTokens, temperature },
      tools: unlessEmpty(tools.map((tool) => ({ type: "function", function: tool }))),
      messages: [...(system ? [{ role: "system", content: system }] : []), ...messages.map(toMessage)],
    },
  };
}

function toMessage(message: ModelMessage): object {
  const { role, text: content } = message;
  if (role === "tool") return { role, content, tool_name: message.name, tool_call_id: message.call };
  if (role === "user") return { role, content, images: unlessEmpty(message.images.map(({ base64 }) => base64)) };
  const calls = message.calls.map(({ id, name, arguments: input }) => ({
    id,
    function: { name, arguments: JSON.parse(input) },
  }));
  return { role, content, thinking: words.parse(message.replay), tool_calls: unlessEmpty(calls) };
}

const Call = z.object({ id: words, function: z.object({ name: z.string(), arguments: z.unknown().optional() }) });
const Line = z.object({
  message: detail(z.object({ content: words, thinking: words, tool_calls: detail(z.array(Call)) })),
  done: detail(z.boolean()),
  done_reason: words,
  prompt_eval_count: count,
  eval_count: count,
});

export async function* read(frames: AsyncIterable<unknown>, { model }: Prompt): AsyncIterable<StepEvent> {
  const calls: ToolCall[] = [];
  let reasoning = "";
  for await (const frame of frames) {
    const line = Line.safeParse(frame).data;
    const { content, thinking, tool_calls = [] } = line?.message ?? {};
    reasoning += thinking ?? "";
    if (thinking) yield { type: "reasoning", text: thinking };
    if (content) yield { type: "text", text: content };
    for (const {
      id = "",
      function: { name, arguments: input },
    } of tool_calls) {
      calls.push({ id, name, arguments: typeof input === "string" ? input : JSON.stringify(input ?? {}) });
      yield ALIVE;
    }
    if (!line?.done) continue;

    const { prompt_eval_count: input, eval_count: output } = line;
    if (input + output > 0) yield { type: "usage", usage: { input, cached: 0, output } };
    // Older versions ignore `truncate`, and a prompt that fills the window is the only sign of it.
    if (input >= model.contextWindow) throw new BackendError("overflow", "the prompt fills the model's context window");
    if (line.done_reason === "length") yield { type: "truncated" };
    for (const call of calls) yield { type: "call", call };
    if (reasoning && calls.length > 0) yield { type: "replay", data: reasoning };
    return;
  }
  throw cutShort();
}

export function explain(error: BackendError, { name }: Model): BackendError {
  if (/model.* not found/.test(error.message)) {
    return new BackendError("setup", `Ollama does not have this model. Run: ollama pull ${name}`);
  }
  if (!error.message.includes("ECONNREFUSED")) return error;
  return new BackendError(error.kind, `${error.message}. Start it with: ollama serve`);
}
