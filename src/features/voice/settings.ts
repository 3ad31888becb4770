import * as z from "zod";
import { resolveModel } from "../../contracts/backend.ts";
import type { Configured } from "../../contracts/config.ts";
import type { CheckContext } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { integer, oneOf, table, text } from "../../contracts/settings.ts";

/** Which replies are spoken. "auto": those to a voice note. */
export const MODES = ["auto", "on", "off"] as const;
export type Mode = (typeof MODES)[number];

const ENGINE = 'must be "PROVIDER/MODEL", or a command as a list of words, such as ["espeak-ng", "--stdout"]';

const engine = z.union([text, z.array(z.string().regex(/^[^\0]*$/)).min(1)], ENGINE).optional();

export const settings = {
  root: {
    voice: table({
      transcribe: engine,
      speak: engine,
      speaker: text.optional(),
      language: text.regex(/^[a-z]{2,3}$/, 'must be a language\'s code, such as "en" or "de"').optional(),
      replies: oneOf(MODES).default("auto"),
      timeout_seconds: integer(1, 240).default(120),
    }),
  },
};

export type VoiceHost = Host<typeof settings>;

const WITHOUT_SOUND = ["anthropic", "deepseek", "ollama"];

export function check(config: Configured<typeof settings>, { report }: CheckContext): void {
  for (const key of ["transcribe", "speak"] as const) {
    const value = config.voice[key];
    if (typeof value !== "string") continue;
    const type = resolveModel(config, value)?.provider.type;
    if (!/^[\w-]+\/\S+$/.test(value)) report(["voice", key], ENGINE);
    else if (!type) report(["voice", key], "names a provider that has neither its key nor a [providers] table");
    else if (WITHOUT_SOUND.includes(type))
      report(["voice", key], `names ${type}, which has no API for sound. Use another provider, or a command`);
  }
}
