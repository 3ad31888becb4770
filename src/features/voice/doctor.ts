import { dirname, resolve } from "node:path";
import { resolveModel } from "../../contracts/backend.ts";
import { type DoctorContext, type Finding, needsProgram, ok, warn } from "../../contracts/doctor.ts";
import { findProgram } from "../../kit/sandbox/program-files.ts";
import type { settings } from "./settings.ts";

/** A provider's key is tried with the other providers'. */
export function examine({ config, configFile }: DoctorContext<typeof settings>): Finding[] {
  const findings: Finding[] = [];
  const hasFfmpeg = findProgram("ffmpeg", process.env.PATH) !== undefined;
  for (const key of ["transcribe", "speak"] as const) {
    const engine = config.voice[key];
    if (engine === undefined) continue;
    const subject = `voice.${key}`;
    const type = typeof engine === "string" ? resolveModel(config, engine)?.provider.type : undefined;
    if (typeof engine === "string") findings.push(ok(subject, `uses ${engine}`));
    else {
      const [name = ""] = engine;
      const program = name.includes("/") ? resolve(dirname(configFile), name) : name;
      findings.push(needsProgram(subject, program, "Install it, or give its full path under [voice]."));
    }
    const converts = !type || (key === "speak" && (type === "google" || type === "gemini"));
    if (converts && !hasFfmpeg) findings.push(warn(subject, `without ffmpeg, ${LOSSES[key]}`, "Install ffmpeg."));
  }
  return findings;
}

const LOSSES = {
  transcribe: "the command gets each recording as it came, mostly as Opus, which whisper.cpp cannot read",
  speak: "speech is sent as a WAV file, which is no voice note, and which WhatsApp refuses",
};
