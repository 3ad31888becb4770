import * as z from "zod";
import type { Model } from "../../../contracts/backend.ts";
import { multipart } from "../../../kit/multipart.ts";
import type { VoiceHost } from "../settings.ts";
import { amount, type Provider, SoundApi, uploadOf, usageFor } from "./provider.ts";

/** The voice that ElevenLabs' own examples use. */
const GEORGE = "JBFqnCBsd6RMkjVDRZzb";

const Transcription = z.object({ text: z.string(), audio_duration_secs: amount });

export function elevenLabs(host: VoiceHost, { id, name: model_id, provider }: Model): Provider {
  const { language, speaker = GEORGE } = host.config.voice;
  const key = provider.api_key?.reveal();
  const api = new SoundApi(host, id, provider.base_url, key ? { "xi-api-key": key } : {});
  return {
    async transcribe(sound, signal) {
      const options = { tag_audio_events: "false", ...(language && { language_code: language }) };
      const form = multipart({ model_id, ...options, file: uploadOf(sound) });
      const { text, audio_duration_secs: seconds } = await api.call("/speech-to-text", Transcription, {
        ...form,
        signal,
      });
      return { value: text, usage: seconds ? usageFor(seconds) : undefined };
    },
    async speak(text, signal) {
      const path = `/text-to-speech/${encodeURIComponent(speaker)}?output_format=opus_48000_32`;
      return { value: await api.sound(path, { json: { text, model_id }, signal }) };
    },
  };
}
