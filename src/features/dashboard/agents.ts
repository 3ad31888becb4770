// An agent's settings and identity files, for the Agents page. An edit says what it started `from`.
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { namedModels } from "../../contracts/backend.ts";
import type { AgentConfig } from "../../contracts/config.ts";
import { HttpError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import { type HttpCall, readBody } from "../../contracts/http.ts";
import { errorMessage } from "../../kit/errors.ts";
import { isRecord } from "../../kit/parse.ts";
import { parseToml } from "../../kit/toml.ts";
import { IDENTITY_FILES, MAX_CHARACTERS } from "../identity/api.ts";
import { audited, reworded } from "./changes.ts";
import { readIdentity, writeIdentity } from "./identity-files.ts";
import { type AgentDetail, type AgentSettings, LIST_KEYS, type Saved, TEXT_KEYS } from "./types.ts";

const KEYS = [...TEXT_KEYS, ...LIST_KEYS];
const value = z.union([z.string(), z.array(z.string()).max(1000)]);
const withoutLine = reworded(() => "");

export async function read(host: Host, { params: { name = "" } }: HttpCall): Promise<AgentDetail> {
  const { backend, workspace } = agentNamed(host, name);
  const models = [...namedModels(host.config), ...Object.keys(host.config.providers).map((id) => `${id}/`)];
  return {
    backend,
    workspace,
    settings: shown(host, written(host, name)),
    models: [...new Set(models.map(host.redact))],
    files: await Promise.all(IDENTITY_FILES.map((file) => readIdentity(host, name, file))),
  };
}

export async function add(host: Host, { request }: HttpCall): Promise<{ name: string }> {
  const { name, model } = await readBody(
    request,
    z.object({
      name: z
        .string()
        .regex(/^[a-z\d][\w-]{0,63}$/i, "must be up to 64 letters, digits, - and _, and start with a letter or digit"),
      model: z.string().trim().min(1, "must not be empty"),
    }),
  );
  // Its folder bears its name, and some file systems ignore case.
  const taken = Object.keys({ ...host.config.agents, ...writtenAgents(host) });
  if (taken.some((other) => other.toLowerCase() === name.toLowerCase())) {
    throw new HttpError(409, `There is already an agent named ${name}.`);
  }
  await host.editConfig([{ path: ["agents", name, "model"], value: model }]).catch(withoutLine);
  await audited(host, { action: "added", subject: `agents.${name}`, agent: name });
  return { name };
}

/** Only the keys that it names must be unchanged, so two edits of different keys both hold. */
export async function edit(host: Host, { request, params: { name = "" } }: HttpCall): Promise<Saved> {
  agentNamed(host, name);
  const changes = await readBody(request, z.partialRecord(z.enum(KEYS), z.object({ from: value, to: value })));
  const now = written(host, name);
  const edits = KEYS.flatMap((key) => {
    const change = changes[key];
    if (!change) return [];
    if (!isDeepStrictEqual(shown(host, now)[key], now[key])) {
      throw new HttpError(409, `${key} holds a secret, so it can be changed only in the file.`);
    }
    if (!isDeepStrictEqual(change.from, now[key])) {
      throw new HttpError(409, `${key} was changed elsewhere since you began. Nothing was saved.`);
    }
    return [{ path: ["agents", name, key], value: change.to.length > 0 ? change.to : undefined }];
  });
  if (edits.length === 0) throw new HttpError(400, `Name a key to change: ${KEYS.join(", ")}.`);
  const warnings = await host.editConfig(edits).catch(withoutLine);
  const told = Object.entries(changes).map(([key, { to }]) =>
    key === "instructions" ? key : `${key} = ${JSON.stringify(to)}`,
  );
  await audited(host, {
    action: "edited",
    subject: `agents.${name}`,
    agent: name,
    detail: host.redact(told.join(", ")),
  });
  return { warnings };
}

export async function editFile(host: Host, { request, params }: HttpCall): Promise<{ name: string }> {
  const { name = "", file = "" } = params;
  agentNamed(host, name);
  if (!IDENTITY_FILES.includes(file)) throw new HttpError(404, `The identity files are ${IDENTITY_FILES.join(", ")}.`);
  const { from, to } = await readBody(request, z.object({ from: z.string(), to: z.string().max(MAX_CHARACTERS) }));
  if (host.redact(to) !== to)
    throw new HttpError(400, "The text holds a secret, which no model may read. Take it out.");
  const { text, locked } = await readIdentity(host, name, file);
  if (locked) throw new HttpError(409, locked);
  if (text !== from) throw new HttpError(409, `${file} was changed elsewhere since you began. Nothing was saved.`);
  await writeIdentity(host, name, file, to);
  await audited(host, { action: "edited", subject: file, agent: name });
  return { name: file };
}

function agentNamed({ config: { agents } }: Host, name: string): AgentConfig {
  const agent = Object.hasOwn(agents, name) && agents[name];
  if (!agent) throw new HttpError(404, "There is no such agent.");
  return agent;
}

function writtenAgents(host: Host): Record<string, unknown> {
  try {
    const { agents } = parseToml(host.configText());
    return isRecord(agents) ? agents : {};
  } catch (error) {
    throw new HttpError(409, `The config file has a fault at line ${errorMessage(error)} Mend it in Settings.`);
  }
}

function written(host: Host, name: string): AgentSettings {
  const table = writtenAgents(host)[name];
  return settingsOf(isRecord(table) ? table : {}, String);
}

const shown = (host: Host, settings: AgentSettings): AgentSettings =>
  settingsOf(settings, (text) => host.redact(String(text)));

const settingsOf = (table: Record<string, unknown>, word: (value: unknown) => string): AgentSettings =>
  Object.fromEntries([
    ...TEXT_KEYS.map((key) => [key, word(table[key] ?? "")]),
    ...LIST_KEYS.map((key) => [key, [table[key] ?? []].flat().map(word)]),
  ]);
