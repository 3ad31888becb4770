import * as z from "zod";
import type { Usage } from "../../../contracts/backend.ts";
import { BackendError, type BackendFailure } from "../../../contracts/errors.ts";
import { JsonApi, Refusal } from "../../../contracts/json-api.ts";
import type { Upload } from "../../../kit/multipart.ts";
import { NetworkError, type RequestOptions } from "../../../kit/network.ts";
import { type HttpResponse, readAtMost } from "../../../kit/response.ts";
import { MAX_SOUND_BYTES, TOKENS_A_MINUTE_HEARD } from "../limits.ts";
import type { VoiceHost } from "../settings.ts";
import { identify, type Sound } from "../sound.ts";

/** One attempt each. `usage` is absent when the provider reports none. */
export interface Provider {
  transcribe(sound: Sound, signal: AbortSignal): Promise<{ value: string; usage?: Usage }>;
  speak(text: string, signal: AbortSignal): Promise<{ value: Sound; usage?: Usage }>;
}

/** A figure that a provider may leave out. */
export const amount = z.number().positive().optional().catch(undefined);

const Words = z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]);
const Fault = z.union([
  z.object({ error: Words }).transform(({ error }) => error),
  z.object({ detail: Words }).transform(({ detail }) => detail),
  Words,
]);

const FAILURES: Record<number, BackendFailure> = {
  401: "auth",
  402: "quota",
  403: "auth",
  404: "setup",
  429: "rate_limit",
};

/** Throws `BackendError` only for a call that surely cost nothing. */
export class SoundApi extends JsonApi {
  constructor(host: VoiceHost, name: string, root: string, headers: Record<string, string>) {
    // It is redacted before it is cut short, since half of an echoed key would not be recognised.
    const explain = (body: unknown): { reason: string } => ({ reason: host.redact(Fault.safeParse(body).data ?? "") });
    super(host.network, { name, root, headers, explain });
  }

  override async request(path: string, options: RequestOptions): Promise<HttpResponse> {
    try {
      return await super.request(path, options);
    } catch (error) {
      if (error instanceof NetworkError && !error.connected) throw new BackendError("unavailable", error.message);
      if (!(error instanceof Refusal)) throw error;
      throw new BackendError(FAILURES[error.status] ?? (error.status < 500 ? "invalid" : "unavailable"), error.message);
    }
  }

  async sound(path: string, options: RequestOptions): Promise<Sound> {
    const { body, headers } = await this.request(path, options);
    const sound = identify(await readAtMost(body, MAX_SOUND_BYTES), headers["content-type"]);
    if (!sound) throw new Error("the provider's answer is not a sound file. Check its base_url");
    return sound;
  }
}

export const usageFor = (seconds: number): Usage => ({
  input: Math.ceil((seconds * TOKENS_A_MINUTE_HEARD) / 60),
  cached: 0,
  output: 0,
});

/** Endpoints go by a file's extension, and some refuse Telegram's `.oga`. The sender's name for it is not passed on. */
export const uploadOf = ({ bytes, format }: Sound): Upload => ({
  name: `audio.${format.extension}`,
  mime: format.mime,
  bytes,
});
