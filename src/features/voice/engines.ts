// From sound to text and back, through a provider or a program.
import { dirname } from "node:path";
import { type Model, resolveModel } from "../../contracts/backend.ts";
import type { Turn } from "../../contracts/turn.ts";
import { errorMessage } from "../../kit/errors.ts";
import { findProgram } from "../../kit/sandbox/program-files.ts";
import { Slots } from "../../kit/slots.ts";
import { SECOND, withDeadline } from "../../kit/time.ts";
import { type Filter, filter } from "./command.ts";
import { MAX_SOUND_BYTES, PROGRAMS_AT_ONCE, TOKENS_A_CHARACTER_SPOKEN } from "./limits.ts";
import { elevenLabs } from "./providers/elevenlabs.ts";
import { google } from "./providers/google.ts";
import { openAi } from "./providers/openai.ts";
import { type Provider, usageFor } from "./providers/provider.ts";
import type { VoiceHost } from "./settings.ts";
import { type Format, guessSeconds, identify, OGG, opusSeconds, type Sound, WAV } from "./sound.ts";

export type Transcriber = (sound: Sound, turn: Turn, signal: AbortSignal) => Promise<string>;
export type Speaker = (text: string, turn: Turn, signal: AbortSignal) => Promise<Sound>;

const AS_VOICE_NOTE = ["-c:a", "libopus", "-b:a", "32k"];
/** What whisper.cpp reads. */
const AS_PLAIN_SAMPLES = ["-c:a", "pcm_s16le", "-ar", "16000"];
/** OpenAI's endpoint refuses these. */
const UNCOMMON = ["amr", "aac"];

export class Engines {
  readonly #programs: Slots;

  constructor(private readonly host: VoiceHost) {
    this.#programs = host.lasting(() => new Slots(PROGRAMS_AT_ONCE));
  }

  transcriber(engine: string | string[]): Transcriber {
    if (typeof engine !== "string") {
      return async (sound, _turn, signal) => {
        const { bytes, format } = await this.#convert(sound, WAV, AS_PLAIN_SAMPLES, signal);
        const said = await this.#run({ command: engine, input: bytes, from: format.extension, to: "txt" }, signal);
        // This is how whisper.cpp writes silence.
        return said.toString().replaceAll("[BLANK_AUDIO]", "");
      };
    }
    const { model, provider } = this.#connect(engine);
    return async (received, turn, signal) => {
      const isUncommon = UNCOMMON.includes(received.format.extension);
      const sound = isUncommon ? await this.#convert(received, OGG, AS_VOICE_NOTE, signal) : received;
      const call = this.#inTime((limited) => provider.transcribe(sound, limited));
      return this.host.spend(turn, { model, expected: usageFor(guessSeconds(sound)), call }, signal);
    };
  }

  speaker(engine: string | string[]): Speaker {
    const speak = typeof engine === "string" ? this.#hostedSpeaker(engine) : this.#localSpeaker(engine);
    return async (text, turn, signal) => {
      const sound = await speak(text, turn, signal);
      if (opusSeconds(sound)) return sound;
      return this.#convert(sound, OGG, AS_VOICE_NOTE, signal).catch((error: unknown) => {
        signal.throwIfAborted();
        this.host.log.warn(`speech is sent as it came, since it was not converted: ${errorMessage(error)}`);
        return sound;
      });
    };
  }

  #hostedSpeaker(engine: string): Speaker {
    const { model, provider } = this.#connect(engine);
    return (text, turn, signal) => {
      const expected = { input: text.length * TOKENS_A_CHARACTER_SPOKEN, cached: 0, output: 0 };
      const call = this.#inTime((limited) => provider.speak(text, limited));
      return this.host.spend(turn, { model, expected, call }, signal);
    };
  }

  #localSpeaker(command: string[]): Speaker {
    return async (text, _turn, signal) => {
      const sound = identify(await this.#run({ command, input: `${text}\n`, from: "txt", to: "wav" }, signal));
      if (!sound) throw new Error(`${command[0]} gave no sound. It must write it to standard output or to {output}`);
      return sound;
    };
  }

  #connect(id: string): { model: Model; provider: Provider } {
    const model = resolveModel(this.host.config, id);
    if (!model) throw new Error(`no provider has the model ${id}`);
    const { type } = model.provider;
    const kind = type === "elevenlabs" ? elevenLabs : type === "google" || type === "gemini" ? google : openAi;
    return { model, provider: kind(this.host, model) };
  }

  /** Without ffmpeg the sound stays as it is. */
  async #convert(sound: Sound, format: Format, encoding: string[], signal: AbortSignal): Promise<Sound> {
    if (!findProgram("ffmpeg", process.env.PATH)) return sound;
    const reading = ["-protocol_whitelist", "file", "-f", sound.format.demuxer, "-i", "{input}"];
    // It stops just past the limit, so that a recording which is too long is refused, not cut.
    const writing = ["-vn", "-ac", "1", ...encoding, "-fs", String(MAX_SOUND_BYTES + 1), "{output}"];
    const command = ["ffmpeg", "-nostdin", "-loglevel", "error", ...reading, ...writing];
    const bytes = await this.#run({ command, input: sound.bytes, from: "sound", to: format.extension }, signal);
    return { bytes, format };
  }

  #run(job: Omit<Filter, "cwd">, signal: AbortSignal): Promise<Buffer> {
    const cwd = dirname(this.host.configFile);
    return this.#programs.run(() => this.#inTime((limited) => filter({ ...job, cwd }, limited))(signal));
  }

  #inTime<T>(work: (signal: AbortSignal) => Promise<T>): (signal: AbortSignal) => Promise<T> {
    return (signal) => withDeadline(this.host.config.voice.timeout_seconds * SECOND, signal, work);
  }
}
