import type { ProviderKind } from "../../src/contracts/config.ts";
import { ollamaAddress } from "./ollama-address.ts";

const google: ProviderKind = {
  type: "google",
  title: "Google Gemini",
  help: "Make a key at https://aistudio.google.com/apikey",
  baseUrl: "https://generativelanguage.googleapis.com/v1beta",
  keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
  exampleModel: "gemini-flash-latest",
  contextWindow: 1_000_000,
};

const xai: ProviderKind = {
  type: "xai",
  title: "xAI",
  help: "Make a key at https://console.x.ai",
  baseUrl: "https://api.x.ai/v1",
  keyVariables: ["XAI_API_KEY"],
  exampleModel: "grok-4.7",
  contextWindow: 128_000,
};

const kinds: ProviderKind[] = [
  {
    type: "openai",
    title: "OpenAI",
    help: "Make a key at https://platform.openai.com/api-keys",
    baseUrl: "https://api.openai.com/v1",
    keyVariables: ["OPENAI_API_KEY"],
    exampleModel: "gpt-5-mini",
    contextWindow: 128_000,
  },
  {
    type: "anthropic",
    title: "Anthropic",
    help: "Make a key at https://platform.claude.com",
    baseUrl: "https://api.anthropic.com",
    keyVariables: ["ANTHROPIC_API_KEY"],
    exampleModel: "claude-sonnet-4-6",
    contextWindow: 200_000,
  },
  google,
  { ...google, type: "gemini", title: undefined },
  // Ollama allocates the whole window, so this one is modest.
  {
    type: "ollama",
    title: "Ollama",
    help: "Install it from https://ollama.com/download, and start it with: ollama serve",
    baseUrl: "http://localhost:11434",
    keyVariables: [],
    exampleModel: "qwen3",
    contextWindow: 16_384,
    local: {
      address: (environment) => ollamaAddress(environment.get("OLLAMA_HOST")),
      async *pull(...call) {
        yield* (await import("./ollama-pull.ts")).pull(...call);
      },
    },
  },
  {
    type: "openrouter",
    title: "OpenRouter",
    help: "Make a key at https://openrouter.ai/keys",
    baseUrl: "https://openrouter.ai/api/v1",
    keyVariables: ["OPENROUTER_API_KEY"],
    exampleModel: "openrouter/auto",
    contextWindow: 128_000,
  },
  {
    type: "deepseek",
    title: "DeepSeek",
    help: "Make a key at https://platform.deepseek.com",
    baseUrl: "https://api.deepseek.com",
    keyVariables: ["DEEPSEEK_API_KEY"],
    exampleModel: "deepseek-flash",
    contextWindow: 128_000,
  },
  xai,
  { ...xai, type: "grok", title: undefined },
  {
    type: "mistral",
    title: "Mistral",
    help: "Make a key at https://console.mistral.ai",
    baseUrl: "https://api.mistral.ai/v1",
    keyVariables: ["MISTRAL_API_KEY"],
    exampleModel: "mistral-medium-latest",
    contextWindow: 128_000,
  },
  {
    type: "moonshot",
    title: "Moonshot",
    help: "Make a key at https://platform.moonshot.ai",
    baseUrl: "https://api.moonshot.ai/v1",
    keyVariables: ["MOONSHOT_API_KEY"],
    exampleModel: "kimi-k3",
    contextWindow: 128_000,
  },
  // It only hears and speaks, so it is no choice for an agent.
  {
    type: "elevenlabs",
    baseUrl: "https://api.elevenlabs.io/v1",
    keyVariables: ["ELEVENLABS_API_KEY"],
    contextWindow: 32_768,
  },
  {
    type: "openai-compatible",
    title: "An OpenAI-compatible server",
    help: "Its address is all that comes before /chat/completions.",
    keyVariables: [],
    contextWindow: 32_768,
  },
];

export const providers: ProviderKind[] = kinds.map((kind) => ({
  ...kind,
  probe: async (provider, context) => (await import("./probe.ts")).probe(provider, context),
}));
