import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { needProgram } from "../../support/programs.ts";
import { scratch, until } from "../../support/util.ts";
import { NOTE } from "./double.ts";
import { createVoice, HOSTED, OWNER, startVoice } from "./rig.ts";

const script = (code, ...words) => [process.execPath, "-e", code, ...words];
const WITHOUT_FFMPEG = { PATH: "/nonexistent" };

it("hears and speaks through ElevenLabs", async () => {
  const voice = {
    transcribe: "elevenlabs/scribe_v2",
    speak: "elevenlabs/eleven_v3",
    speaker: "abc123",
    language: "de",
  };
  const { sound, speakTo, hears } = await startVoice(voice);
  speakTo(OWNER);
  expect((await hears(OWNER)).file).toMatchObject({ kind: "voice", bytes: NOTE });
  expect([sound.heard[0].language, sound.spoken]).toEqual(["de", [{ text: "A7.", speaker: "abc123" }]]);
});

it("asks a server that makes no Opus for another format, and sends what ffmpeg cannot convert as a file", async () => {
  const { sound, speakTo, hears } = await startVoice(HOSTED);
  sound.formats = ["wav"];
  speakTo(OWNER);
  expect((await hears(OWNER)).file).toMatchObject({ kind: "document", name: "reply.wav" });
});

describe("with real programs", () => {
  const [espeak, ffmpeg] = [needProgram("espeak-ng"), needProgram("ffmpeg")];
  /** Decoded by ffmpeg, at 8 kHz. */
  const samplesOf = (input) => {
    const raw = execFileSync(ffmpeg, ["-loglevel", "error", "-i", "-", "-f", "s16le", "-ar", "8000", "-"], { input });
    return Array.from({ length: raw.length / 2 }, (_, i) => raw.readInt16LE(2 * i));
  };

  it("hears and speaks through Gemini, whose bare samples become a voice note", async () => {
    const { model, sound, speakTo, hears } = await startVoice({
      transcribe: "google/flash",
      speak: "google/flash-tts",
    });
    speakTo(OWNER);
    const { file } = await hears(OWNER);
    expect([file.kind, samplesOf(file.bytes).length]).toEqual(["voice", 2 * 8000]);
    expect(sound.spoken).toEqual([{ text: "A7.", speaker: "Kore" }]);
    expect(model.requests[0].said).not.toContain("Let me listen");
  });

  it("speaks with espeak-ng, which takes no reply for an option", async () => {
    const { telegram, model, paw, hears } = await startVoice({ speak: ["espeak-ng", "--stdout"], replies: "on" });
    model.respond = () => ({ text: "--version -w planted.wav; $(touch planted)" });
    telegram.say(OWNER, "Hi");
    const { file, params } = await hears(OWNER);
    const samples = samplesOf(file.bytes);
    expect([file.kind, file.bytes.includes("OpusHead")]).toEqual(["voice", true]);
    expect(samples.filter((sample) => Math.abs(sample) > 2000).length).toBeGreaterThan(2000);
    expect(Math.abs(params.duration - samples.length / 8000)).toBeLessThan(1.2);
    expect(["planted.wav", "planted"].filter((name) => existsSync(join(paw.folder, name)))).toEqual([]);
  });

  it("sends espeak-ng's own file where there is no ffmpeg", async () => {
    const speak = [espeak, "-f", "{input}", "-w", "{output}"];
    const { telegram, hears } = await startVoice({ speak, replies: "on" }, {}, WITHOUT_FFMPEG);
    telegram.say(OWNER, "Hi");
    const { file } = await hears(OWNER);
    expect([file.kind, file.name, samplesOf(file.bytes).length > 2000]).toEqual(["document", "reply.wav", true]);
  });

  it("gives a command 16 kHz WAV and a clean environment, and removes the file", async () => {
    const code = `const file = process.argv[1], wav = fs.readFileSync(file);
      console.log("Q5", JSON.stringify({ file, rate: wav.readUInt32LE(24), names: Object.keys(process.env) }))`;
    const { telegram, model, speakTo } = await startVoice(
      { transcribe: script(code, "{input}") },
      {},
      { SOME_KEY: "x" },
    );
    speakTo(OWNER);
    await telegram.shows(OWNER, /A5/);
    const { file, rate, names } = JSON.parse(model.requests[0].said.match(/\{.*\}/)[0]);
    expect([rate, names.sort(), existsSync(dirname(file))]).toEqual([16_000, ["HOME", "PATH"], false]);
  });

  it("converts AAC, which OpenAI refuses", async () => {
    const { telegram, sound, recording } = await startVoice({ transcribe: HOSTED.transcribe });
    const aac = execFileSync(ffmpeg, ["-loglevel", "error", "-i", "-", "-f", "adts", "-"], { input: NOTE });
    telegram.say(OWNER, undefined, recording(aac, "audio", { mime_type: "audio/aac" }));
    await telegram.shows(OWNER, /A7/);
    expect(sound.heard[0].name).toBe("audio.ogg");
  });
});

it.each([
  ["is missing", ["no-such-transcriber"], /no-such-transcriber is not installed/],
  ["fails", script("console.error('no model file'); process.exit(3)"), /exited with code 3: no model file/],
  ["floods", script("process.stdout.write(Buffer.alloc(30e6, 65))"), /too long/],
])("says so when a command %s", async (_, transcribe, notice) => {
  const { telegram, speakTo } = await startVoice({ transcribe }, {}, WITHOUT_FFMPEG);
  speakTo(OWNER);
  expect((await telegram.shows(OWNER, /could not transcribe/)).text).toMatch(notice);
});

it("ends a command that takes too long", async () => {
  const pidFile = join(scratch(), "pid");
  const transcribe = ["/bin/sh", "-c", 'echo $$ > "$0"; exec /bin/sleep 600', pidFile];
  const { telegram, speakTo } = await startVoice({ transcribe, timeout_seconds: 2 }, {}, WITHOUT_FFMPEG);
  speakTo(OWNER);
  await telegram.shows(OWNER, /no answer within/);
  const pid = readFileSync(pidFile, "utf8").trim();
  expect(await until("the command to end", () => !existsSync(`/proc/${pid}`))).toBe(true);
});

it("refuses a config that cannot work, and has the doctor try the rest", async () => {
  const { paw, config, sound } = await createVoice({ transcribe: "nowhere/whisper-1", speak: "espeak-ng --stdout" });
  const { code, stderr } = await paw.cli("config", "check");
  expect(code).toBe(78);
  expect(stderr).toMatch(/voice\.transcribe names a provider that has neither/);
  expect(stderr).toMatch(/voice\.speak must be "PROVIDER\/MODEL", or a command as a list/);

  const voice = { transcribe: "elevenlabs/scribe_v2", speak: ["no-such-speaker"] };
  const doctor = async (api_key) => {
    const providers = { local: config.providers.local, elevenlabs: { ...sound.providers.elevenlabs, api_key } };
    paw.configure({ ...config, providers, voice });
    return (await paw.cli("doctor")).stdout;
  };
  paw.env.PATH = WITHOUT_FFMPEG.PATH;
  const report = await doctor(sound.providers.elevenlabs.api_key);
  for (const line of ["uses elevenlabs/scribe_v2", "no-such-speaker was not found", "Install ffmpeg"]) {
    expect(report).toContain(line);
  }
  expect(report).not.toContain("providers.elevenlabs:");
  expect(await doctor("a-wrong-key-for-tests")).toMatch(/providers\.elevenlabs: the key was refused/);
});
