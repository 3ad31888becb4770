// What the flags of `paw init` ask for. On a terminal, the questions fill in the rest.
import * as z from "zod";
import { parseEnvFile } from "../../../config/variables.ts";
import { splitModel } from "../../contracts/config.ts";
import { formOf } from "../../contracts/setup/draft.ts";
import type { Answers, Form } from "../../contracts/setup/forms.ts";
import { AnswerError, type Site, tableAt } from "../../contracts/setup/site.ts";
import { decodeText } from "../../kit/decode.ts";
import { readAtMost } from "../../kit/response.ts";

const MAX_INPUT_BYTES = 64 * 1024;
export const NONE = "none";

const word = z.string().trim().optional();
export const Flags = z.object({
  provider: word,
  model: word,
  baseUrl: word,
  channel: word,
  apiUrl: word,
  owner: word,
  set: z.array(z.string()).default([]),
  check: z.boolean().default(true),
  stdin: z.boolean().default(false),
  pull: z.boolean().default(false),
  service: z.boolean().default(false),
  yes: z.boolean().default(false),
  json: z.boolean().default(false),
});
export type Flags = z.output<typeof Flags>;

export interface Wish {
  form: Form;
  answers: Answers;
}

export interface Wishes {
  provider?: Wish;
  model?: string;
  channel?: Wish;
}

export async function wishesOf(site: Site, flags: Flags): Promise<Wishes> {
  const wishes = { ...(await providerWish(site, flags)), channel: await channelWish(site, flags) };
  if (flags.stdin) await addSecrets([wishes.provider ?? [], wishes.channel ?? []].flat());
  return wishes;
}

async function providerWish(site: Site, { provider, model, baseUrl }: Flags): Promise<Wishes> {
  const named = provider ?? (model?.includes("/") ? splitModel(model).provider : undefined);
  if (!named && (model || baseUrl)) throw new AnswerError("Say which provider that is for, with --provider.");
  if (!named || named === NONE) return {};
  const form = await formOf(site, "providers", named);
  // With --provider, its name in front of the model's is a repeat, unless its own models are called so.
  const repeats = model?.startsWith(`${named}/`) && !(provider && form.exampleModel?.startsWith(`${named}/`));
  const answers: Answers = baseUrl ? { base_url: baseUrl } : {};
  return { provider: { form, answers }, model: repeats ? model?.slice(named.length + 1) : model };
}

async function channelWish(site: Site, { channel, apiUrl, set }: Flags): Promise<Wish | undefined> {
  if (!channel || channel === NONE) {
    if (apiUrl || set.length > 0) throw new AnswerError("Say which channel that is for, with --channel.");
    return undefined;
  }
  const form = await formOf(site, "channels", channel);
  const answers: Answers = {};
  if (apiUrl) answers[form.fields.some(({ key }) => key === "url") ? "url" : "api_url"] = apiUrl;
  for (const setting of set) {
    const [, key, value] = setting.match(/^\s*(\w+)\s*=(.*)$/s) ?? [];
    if (!key || value === undefined) throw new AnswerError("--set takes KEY=VALUE, such as --set nick=paw.");
    const variable = form.fields.find((field) => field.key === key)?.variable;
    if (variable) {
      throw new AnswerError(
        `${key} is a secret, and other programs can read a command line. ${secretAdvice(variable)}`,
      );
    }
    answers[key] = value;
  }
  return { form, answers };
}

export const secretAdvice = (variable: string): string =>
  `Set ${variable} in the environment, or send the line ${variable}=… to --stdin.`;

async function addSecrets(wishes: Wish[]): Promise<void> {
  if (process.stdin.isTTY) throw new AnswerError("--stdin reads a pipe or a file: paw init --stdin … < FILE");
  const bytes = await readAtMost(process.stdin, MAX_INPUT_BYTES).catch(() => {
    throw new AnswerError("--stdin takes at most 64 KiB.");
  });
  const given = Object.entries(parseEnvFile(decodeText(bytes)));
  const slots = wishes.flatMap(({ form, answers }) =>
    form.fields.flatMap(({ key, variable }) => (variable ? { key, variable, answers } : [])),
  );
  // A line that was misread may be a secret itself, so none is quoted.
  const misread = new AnswerError(
    `--stdin takes lines of NAME=VALUE, and here knows ${slots.map(({ variable }) => variable).join(", ") || "no name"}.`,
  );
  if (given.length === 0) throw misread;
  for (const [name, value] of given) {
    const slot = slots.find(({ variable }) => variable === name);
    if (!slot) throw misread;
    slot.answers[slot.key] = String(value);
  }
}

/** `--owner` as `CHANNEL:USER`. An id may hold a colon of its own, so only a channel's name counts as the first part. */
export function ownerOf(site: Site, { owner }: Flags, added: string | undefined): string | undefined {
  if (owner === undefined) return undefined;
  const configured = Object.keys(tableAt(site.written, "channels") ?? {});
  const known = [...configured, ...(added ? [added] : [])];
  if (known.some((name) => owner.startsWith(`${name}:`))) return owner;
  const channel = added ?? (configured.length === 1 ? configured[0] : undefined);
  if (channel && owner && !site.adapters.some(({ type }) => owner.startsWith(`${type}:`))) return `${channel}:${owner}`;
  throw new AnswerError(
    `--owner takes CHANNEL:USER, on a channel that is set up: ${known.join(", ") || "none is yet"}.`,
  );
}
