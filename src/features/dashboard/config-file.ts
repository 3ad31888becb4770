// The config file as text, for the Settings page.
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { HttpError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import { type HttpCall, readBody } from "../../contracts/http.ts";
import { isRecord } from "../../kit/parse.ts";
import { fingerprint, Secret } from "../../kit/secret.ts";
import { keyName, type Path, parseToml } from "../../kit/toml.ts";
import { audited, reworded } from "./changes.ts";
import { type Masked, mask, unmask } from "./masking.ts";
import type { ConfigText, Saved } from "./types.ts";

export async function read(host: Host): Promise<ConfigText> {
  const { shown, hidden } = masked(host, host.configText());
  // Of what is shown, since a hash of the whole would let a short password be guessed.
  return { file: host.configFile, text: shown, version: fingerprint(shown), hidden: hidden.length };
}

export async function save(host: Host, { request }: HttpCall): Promise<Saved> {
  const body = await readBody(request, z.object({ text: z.string(), version: z.string() }));
  const old = host.configText();
  const current = masked(host, old);
  if (fingerprint(current.shown) !== body.version) {
    throw new HttpError(409, "The file has changed since you opened it. Nothing was saved.");
  }
  const { text, shownLine } = unmask(body.text, current);
  const warnings = await host.replaceConfig(text, old).catch(reworded((line) => `Line ${shownLine(line)}: `));
  await audited(host, { action: "edited", subject: "the config file", detail: host.redact(summary(old, text)) });
  return { warnings };
}

function masked(host: Host, text: string): Masked {
  // The redactor ignores short values.
  const secrets = secretsIn(host.config);
  return mask(text, (value) => secrets.includes(value.trim()) || host.redact(value) !== value);
}

function secretsIn(value: unknown): string[] {
  if (value instanceof Secret) return [value.reveal()];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(secretsIn) : [];
}

/** Names keys, and never their values. */
function summary(old: string, text: string): string {
  try {
    return differences(parseToml(old), parseToml(text), []).join(", ") || "only comments or layout";
  } catch {
    return "it replaces a file that could not be read";
  }
}

function differences(before: unknown = {}, after: unknown = {}, path: Path): string[] {
  if (!isRecord(before) || !isRecord(after)) return isDeepStrictEqual(before, after) ? [] : [keyName(path)];
  return Object.keys({ ...before, ...after }).flatMap((key) => differences(before[key], after[key], [...path, key]));
}
