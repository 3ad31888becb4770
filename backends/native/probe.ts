// Asks a provider for its models, which proves the key and costs nothing.
import * as z from "zod";
import type { ProviderConfig } from "../../src/contracts/config.ts";
import { SetupError } from "../../src/contracts/errors.ts";
import type { Offer, ProbeContext } from "../../src/contracts/probe.ts";
import { NetworkError } from "../../src/kit/network.ts";
import { parseJson } from "../../src/kit/parse.ts";
import { oneLine } from "../../src/kit/text.ts";
import { anthropicApi } from "./anthropic/request.ts";
import { refusal } from "./failure.ts";
import { geminiApi } from "./gemini/request.ts";
import { ollamaApi } from "./ollama.ts";
import { type Api, bearer, below } from "./wire.ts";

const UNTESTED = "it lists no models, so the key is untested. If replies fail, check base_url: most end in /v1";

const ids = z.array(z.object({ id: z.string() })).transform((models) => models.map(({ id }) => id));
const names = z
  .array(z.object({ name: z.string() }))
  .transform((models) => models.map(({ name }) => name.replace(/^models\//, "")));
const Listing = z.union([
  z.object({ data: ids }).transform(({ data }) => data),
  z.object({ models: names.nullable() }).transform(({ models }) => models ?? []),
  ids,
]);

function listRequest(provider: ProviderConfig): Api {
  const { type, base_url, api_key } = provider;
  if (type === "anthropic") return below(anthropicApi(provider), "/models?limit=1000");
  if (type === "google" || type === "gemini") return below(geminiApi(provider), "/models?pageSize=1000");
  if (type === "elevenlabs")
    return { url: `${base_url}/models`, headers: api_key ? { "xi-api-key": api_key.reveal() } : {} };
  if (type === "ollama") return below(ollamaApi(provider), "/tags");
  return { url: `${base_url}/models`, headers: bearer({ provider }) };
}

export async function probe(provider: ProviderConfig, { network, signal }: ProbeContext): Promise<Offer> {
  const { url, headers } = listRequest(provider);
  const isOllama = provider.type === "ollama";
  /** `undefined` when the server has no such thing, or keeps it from a key that is good for the rest. */
  const get = async (address: string): Promise<string | undefined> => {
    const response = await network.request(address, { headers, signal }).catch((error) => {
      if (!(error instanceof NetworkError)) throw error;
      throw new Error(
        `${error.message}. ${isOllama ? "Start Ollama with `ollama serve`, or check" : "Check"} base_url`,
      );
    });
    const body = await response.text();
    if (response.ok) return body;
    const { kind, message } = refusal(body, response.status);
    if (kind === "setup" || /missing scopes|missing_permissions/i.test(body)) return undefined;
    if (kind === "auth")
      throw new SetupError(`the key was refused (${message}). Make a new one, and set api_key to it`);
    if (kind === "quota") throw new SetupError(`the account is out of credit (${message}). Top it up`);
    throw new Error(`the provider answered ${message}. Try again later`);
  };

  // OpenRouter lists its models to anyone.
  if (provider.type === "openrouter") await get(`${provider.base_url}/key`);
  const body = await get(url);
  // Its list leaves out the models that transcribe.
  if (provider.type === "elevenlabs") return body === undefined ? { warnings: [UNTESTED] } : {};
  const models = Listing.safeParse(parseJson(body ?? "")).data;
  if (models) return { models: models.map((name) => oneLine(name, 200)) };
  if (body !== undefined || isOllama) throw new SetupError("the answer is not a list of models. Check base_url");
  return { warnings: [UNTESTED] };
}
