import type { ProviderKind } from "../../src/contracts/config.ts";

const google: ProviderKind = {
  type: "google",
  baseUrl: "https://generativelanguage.googleapis.com/v1beta",
  keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
  exampleModel: "gemini-flash-latest",
  contextWindow: 1_000_000,
};

const xai: ProviderKind = {
  type: "xai",
  baseUrl: "https://api.x.ai/v1",
  keyVariables: ["XAI_API_KEY"],
  exampleModel: "grok-4.7",
  contextWindow: 128_000,
};

const kinds: ProviderKind[] = [
  {
    type: "openai",
    baseUrl: "https://api.openai.com/v1",
    keyVariables: ["OPENAI_API_KEY"],
    exampleModel: "gpt-5-mini",
    contextWindow: 128_000,
  },
  {
    type: "anthropic",
    baseUrl: "https://api.anthropic.com",
    keyVariables: ["ANTHROPIC_API_KEY"],
    exampleModel: "claude-sonnet-4-6",
    contextWindow: 200_000,
  },
  google,
  { ...google, type: "gemini" },
  // Ollama allocates the whole window, so this one is modest.
  { type: "ollama", baseUrl: "http://localhost:11434", keyVariables: [], exampleModel: "qwen3", contextWindow: 16_384 },
  {
    type: "openrouter",
    baseUrl: "https://openrouter.ai/api/v1",
    keyVariables: ["OPENROUTER_API_KEY"],
    exampleModel: "openrouter/auto",
    contextWindow: 128_000,
  },
  {
    type: "deepseek",
    baseUrl: "https://api.deepseek.com",
    keyVariables: ["DEEPSEEK_API_KEY"],
    exampleModel: "deepseek-flash",
    contextWindow: 128_000,
  },
  xai,
  { ...xai, type: "grok" },
  {
    type: "mistral",
    baseUrl: "https://api.mistral.ai/v1",
    keyVariables: ["MISTRAL_API_KEY"],
    exampleModel: "mistral-medium-latest",
    contextWindow: 128_000,
  },
  {
    type: "moonshot",
    baseUrl: "https://api.moonshot.ai/v1",
    keyVariables: ["MOONSHOT_API_KEY"],
    exampleModel: "kimi-k3",
    contextWindow: 128_000,
  },
  { type: "openai-compatible", keyVariables: [], contextWindow: 32_768 },
];

export const providers: ProviderKind[] = kinds.map((kind) => ({
  ...kind,
  probe: async (provider, context) => (await import("./probe.ts")).probe(provider, context),
}));
