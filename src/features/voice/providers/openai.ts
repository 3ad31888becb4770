// OpenAI's two audio endpoints, which most other servers copy.
import * as z from "zod";
import type { Model, Usage } from "../../../contracts/backend.ts";
import { BackendError } from "../../../contracts/errors.ts";
import { multipart } from "../../../kit/multipart.ts";
import type { VoiceHost } from "../settings.ts";
import type { Sound } from "../sound.ts";
import { amount, type Provider, SoundApi, uploadOf, usageFor } from "./provider.ts";

const Billed = z.object({ seconds: amount, input_tokens: amount, output_tokens: amount, cost: amount });
const Transcription = z.object({ text: z.string(), usage: Billed.optional().catch(undefined) });

function usageOf({
  seconds,
  input_tokens: input,
  output_tokens: output = 0,
  cost: usd,
}: z.infer<typeof Billed>): Usage | undefined {
  if (input) return { input, cached: 0, output, usd };
  return seconds ? { ...usageFor(seconds), usd } : undefined;
}

export function openAi(host: VoiceHost, { id, name: model, provider }: Model): Provider {
  const { language, speaker = "alloy" } = host.config.voice;
  const key = provider.api_key?.reveal();
  const api = new SoundApi(host, id, provider.base_url, key ? { authorization: `Bearer ${key}` } : {});
  return {
    async transcribe(sound, signal) {
      const form = multipart({ model, response_format: "json", ...(language && { language }), file: uploadOf(sound) });
      const { text, usage } = await api.call("/audio/transcriptions", Transcription, { ...form, signal });
      return { value: text, usage: usage && usageOf(usage) };
    },
    async speak(input, signal) {
      const ask = (response_format: string): Promise<Sound> =>
        api.sound("/audio/speech", { json: { model, input, voice: speaker, response_format }, signal });
      const value = await ask("opus").catch((error: unknown) => {
        // Not every server makes Opus.
        if (error instanceof BackendError && error.kind === "invalid" && /format|opus/i.test(error.message))
          return ask(/\bmp3\b/.test(error.message) ? "mp3" : "wav");
        throw error;
      });
      return { value };
    },
  };
}
