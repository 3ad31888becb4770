// The three providers' audio APIs on one server. Like the real ones, it refuses a wrong key, field or format.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { json, listen } from "../../support/util.ts";

export const SOUND_KEY = "canary-sound-key-for-tests";
/** 1.5 seconds of a tone in Ogg Opus, made by ffmpeg. */
export const NOTE = readFileSync(join(import.meta.dirname, "note.ogg"));

const STARTS = {
  ogg: /^OggS/,
  wav: /^RIFF/,
  webm: /^.E\xdf\xa3/s,
  m4a: /^.{4}ftyp/s,
  mp3: /^(ID3|\xff)/,
  flac: /^fLaC/,
};

class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

function need(holds, message, status = 400) {
  if (!holds) throw new Refused(status, message);
}

const only = (fields, ...known) =>
  need(
    Object.keys(fields).every((name) => known.includes(name)),
    `unknown field among ${Object.keys(fields)}`,
  );

export class SoundServer {
  /** `{ name, bytes, language }` for each recording, and `{ text, speaker }` for each text. */
  heard = [];
  spoken = [];
  transcript = "Q7";
  /** What the recording is reported to have lasted. */
  seconds;
  formats = ["opus", "wav"];
  /** Gets "hear" or "speak" first. It may wait, or return `[status, message]` to refuse. */
  before = (_kind) => undefined;

  static async listen() {
    const server = new SoundServer();
    const { url, close } = await listen(async (request, response, body) => {
      try {
        const answer = await server.#answer(request, body);
        if (Buffer.isBuffer(answer))
          response.writeHead(200, { "content-type": "application/octet-stream" }).end(answer);
        else json(response, 200, answer);
      } catch (error) {
        const field = request.url.startsWith("/eleven") ? "detail" : "error";
        json(response, error.status ?? 500, { [field]: { message: error.message } });
      }
    });
    return Object.assign(server, { url, close });
  }

  get providers() {
    const at = (type, path) => ({ type, base_url: this.url + path, api_key: SOUND_KEY });
    return {
      sound: at("openai-compatible", "/openai/v1"),
      elevenlabs: at("elevenlabs", "/eleven/v1"),
      google: at("google", "/google"),
    };
  }

  async #note(kind, record) {
    const refusal = await this.before(kind);
    if (refusal) throw new Refused(...refusal);
    (kind === "hear" ? this.heard : this.spoken).push(record);
  }

  async #hear(file, language) {
    const bytes = Buffer.from(await file.arrayBuffer());
    need(STARTS[file.name.split(".").at(-1)]?.test(bytes.toString("latin1", 0, 12)), "Invalid file format.");
    await this.#note("hear", { name: file.name, bytes, language });
  }

  async #answer({ url, headers }, body) {
    const key = {
      openai: headers.authorization?.slice(7),
      eleven: headers["xi-api-key"],
      google: headers["x-goog-api-key"],
    };
    need(key[url.split("/")[1]] === SOUND_KEY, "Invalid API key", 401);
    const type = headers["content-type"] ?? "";
    const isForm = type.startsWith("multipart/");
    const fields = isForm
      ? Object.fromEntries(await new Response(body, { headers: { "content-type": type } }).formData())
      : JSON.parse(body.toString() || "{}");

    if (url === "/eleven/v1/models") return [{ model_id: "eleven_v3" }];
    if (url === "/openai/v1/audio/transcriptions") {
      only(fields, "file", "model", "language", "response_format");
      need(isForm && fields.model === "whisper-1", "no such model", 404);
      await this.#hear(fields.file, fields.language);
      return { text: this.transcript, usage: this.seconds && { type: "duration", seconds: this.seconds } };
    }
    if (url === "/openai/v1/audio/speech") {
      only(fields, "model", "input", "voice", "response_format");
      need(fields.model === "tts-1" && fields.voice && fields.input.length <= 4096, "bad model, voice or input");
      need(this.formats.includes(fields.response_format), `response_format must be one of ${this.formats}`);
      await this.#note("speak", { text: fields.input, speaker: fields.voice });
      return fields.response_format === "opus" ? NOTE : Buffer.from("RIFF\0\0\0\0WAVEbroken");
    }
    if (url === "/eleven/v1/speech-to-text") {
      only(fields, "file", "model_id", "language_code", "tag_audio_events");
      need(isForm && fields.model_id === "scribe_v2", "no such model", 422);
      await this.#hear(fields.file, fields.language_code);
      return { language_code: "eng", text: this.transcript, words: [], audio_duration_secs: this.seconds };
    }
    const [, speaker] = url.match(/^\/eleven\/v1\/text-to-speech\/(\w+)\?output_format=opus_48000_(32|64)$/) ?? [];
    if (speaker) {
      only(fields, "text", "model_id");
      need(fields.model_id === "eleven_v3", "no such model", 422);
      await this.#note("speak", { text: fields.text, speaker });
      return NOTE;
    }
    const [, model] = url.match(/^\/google\/v1beta\/models\/([\w.-]+):generateContent$/) ?? [];
    need(model, "Not found", 404);
    only(fields, "contents", "generationConfig");
    const content = { role: "model", parts: await this.#generate(model, fields) };
    const usageMetadata = { promptTokenCount: 90, totalTokenCount: 100 };
    return { candidates: [{ content, finishReason: "STOP" }], usageMetadata };
  }

  async #generate(model, { contents: [{ parts }], generationConfig: { responseModalities, speechConfig } }) {
    need(model.endsWith("-tts") === (String(responseModalities) === "AUDIO"), "That modality is not supported.");
    if (model.endsWith("-tts")) {
      await this.#note("speak", {
        text: parts[0].text,
        speaker: speechConfig.voiceConfig.prebuiltVoiceConfig.voiceName,
      });
      const data = Buffer.alloc(2 * 24_000 * 2).toString("base64");
      return [{ inlineData: { mimeType: "audio/L16;codec=pcm;rate=24000", data } }];
    }
    const { mimeType, data } = parts.find((part) => part.inlineData).inlineData;
    const name = `inline.${{ "audio/mpeg": "mp3", "audio/mp4": "m4a" }[mimeType] ?? mimeType.slice("audio/".length)}`;
    await this.#hear(new File([Buffer.from(data, "base64")], name), parts[0].text.match(/code is "(\w+)"/)?.[1]);
    return [{ text: "Let me listen.", thought: true }, { text: this.transcript }];
  }
}
