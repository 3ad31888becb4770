import * as z from "zod";
import type { Embedded, Model } from "../../src/contracts/backend.ts";
import { BackendError } from "../../src/contracts/errors.ts";
import type { Network } from "../../src/kit/network.ts";
import { detail } from "../../src/kit/parse.ts";
import { geminiEndpoint } from "./gemini/request.ts";
import { ollamaApi } from "./ollama.ts";
import { exchange } from "./transport.ts";
import { bearer, below, type WireRequest } from "./wire.ts";

/** The most that pgvector stores. */
const MAX_DIMENSIONS = 16_000;

const Vector = z.array(z.number()).min(1).max(MAX_DIMENSIONS);
const tokens = detail(z.number().positive());

const Answer: z.ZodType<Embedded> = z.union([
  z
    .object({
      data: z.array(z.object({ index: z.number().catch(0), embedding: Vector })),
      usage: detail(z.object({ prompt_tokens: tokens })),
    })
    .transform(({ data, usage }) => ({
      vectors: data.sort((a, b) => a.index - b.index).map(({ embedding }) => embedding),
      tokens: usage?.prompt_tokens,
    })),
  z
    .object({ embeddings: z.array(Vector), prompt_eval_count: tokens })
    .transform(({ embeddings, prompt_eval_count }) => ({ vectors: embeddings, tokens: prompt_eval_count })),
  z
    .object({ embeddings: z.array(z.object({ values: Vector })) })
    .transform(({ embeddings }) => ({ vectors: embeddings.map(({ values }) => values) })),
]);

function request(model: Model, texts: string[]): WireRequest {
  const { type, base_url } = model.provider;
  if (type === "anthropic") throw new BackendError("setup", "Anthropic has no embeddings. Use another provider");
  if (type === "google" || type === "gemini") {
    const { url, headers } = geminiEndpoint(model);
    const name = url.slice(url.lastIndexOf("/models/") + 1);
    const requests = texts.map((text) => ({ model: name, content: { parts: [{ text }] } }));
    return { url: `${url}:batchEmbedContents`, headers, json: { requests } };
  }
  const json = { model: model.name, input: texts };
  if (type === "ollama") return { ...below(ollamaApi(model.provider), "/embed"), json };
  return { url: `${base_url}/embeddings`, headers: bearer(model), json };
}

export async function embed(network: Network, model: Model, texts: string[], signal: AbortSignal): Promise<Embedded> {
  for await (const frame of exchange(network, request(model, texts), signal)) {
    const answer = Answer.safeParse(frame).data;
    const lengths = new Set(answer?.vectors.map(({ length }) => length));
    if (answer?.vectors.length === texts.length && lengths.size === 1) return answer;
  }
  throw new BackendError("setup", `${model.id} did not give one vector for each text. Is it an embedding model?`);
}
