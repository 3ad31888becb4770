import type { Model, ModelMessage } from "../../../src/contracts/backend.ts";
import type { ProviderConfig } from "../../../src/contracts/config.ts";
import { unlessEmpty } from "../../../src/kit/parse.ts";
import { bySpeaker } from "../history.ts";
import type { Api, Prompt, WireRequest } from "../wire.ts";
import { Replay } from "./replay.ts";

const BUDGETS = { off: 0, low: 1024, medium: 8192, high: 24_576 };
/** Gemini 3 refuses an unsigned call, and takes this for one that it did not make. */
const FOREIGN_SIGNATURE = "skip_thought_signature_validator";

export const geminiApi = ({ base_url, api_key }: ProviderConfig): Api => ({
  url: /\/v\d\w*$/.test(base_url) ? base_url : `${base_url}/v1beta`,
  headers: api_key ? { "x-goog-api-key": api_key.reveal() } : {},
});

/** The model's address, to which the name of a method is added. */
export function geminiEndpoint({ provider, name }: Model): Api {
  const { url, headers } = geminiApi(provider);
  return { url: `${url}/models/${encodeURIComponent(name.replace(/^models\//, ""))}`, headers };
}

export function request(prompt: Prompt): WireRequest {
  const { model, system, tools, think } = prompt;
  const { url, headers } = geminiEndpoint(model);
  const isOld = /^(models\/)?gemini-[12]\./.test(model.name);
  const depth =
    think && (isOld ? { thinkingBudget: BUDGETS[think] } : { thinkingLevel: think.replace("off", "minimal") });
  const declarations = tools.map(({ parameters, ...tool }) => ({ ...tool, parametersJsonSchema: parameters }));
  const ownIds = new Set<string>();
  const turns = bySpeaker(prompt.messages, (message) =>
    toParts(message, ownIds, isOld ? undefined : FOREIGN_SIGNATURE),
  );
  return {
    url: `${url}:streamGenerateContent?alt=sse`,
    headers,
    json: {
      generationConfig: {
        temperature: prompt.temperature,
        maxOutputTokens: prompt.maxTokens,
        thinkingConfig: depth && { ...depth, includeThoughts: think !== "off" },
      },
      tools: unlessEmpty(declarations) && [{ functionDeclarations: declarations }],
      systemInstruction: system ? { parts: [{ text: system }] } : undefined,
      contents: turns.map(({ fromModel, parts }) => ({ role: fromModel ? "model" : "user", parts })),
    },
  };
}

/** Results pair with calls by order. Ids go back only where Gemini gave them, which `ownIds` collects. */
function toParts(message: ModelMessage, ownIds: Set<string>, standIn: string | undefined): object[] {
  const { role, text } = message;
  if (role === "tool") {
    const id = ownIds.has(message.call) ? message.call : undefined;
    return [
      { functionResponse: { id, name: message.name, response: { [message.failed ? "error" : "output"]: text } } },
    ];
  }
  if (role === "user") {
    const images = message.images.map(({ mime, base64 }) => ({ inlineData: { mimeType: mime, data: base64 } }));
    return text ? [...images, { text }] : images;
  }
  const replay = Replay.parse(message.replay ?? { calls: [] });
  const calls = message.calls.map(({ name, arguments: input }, at) => {
    const { id, signature = at === 0 ? standIn : undefined } = replay.calls[at] ?? {};
    if (id) ownIds.add(id);
    return { functionCall: { id, name, args: JSON.parse(input) }, thoughtSignature: signature };
  });
  return text ? [{ text, thoughtSignature: replay.text }, ...calls] : calls;
}
