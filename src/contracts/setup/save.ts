// The one step of set-up that writes: secrets to the vault, then their names and the rest to the config.
import { Secret } from "../../kit/secret.ts";
import type { ConfigEdit } from "../config.ts";
import type { Draft } from "./draft.ts";
import { AnswerError, referenceIn, type Site, tableAt } from "./site.ts";

export interface Plan {
  provider?: Draft;
  /** The default agent's, by the name that `provider` knows. */
  model?: string;
  channel?: Draft;
  /** `CHANNEL:USER`, to join those that the config has. */
  owner?: string;
}

export const modelFault = (name: string): string | undefined =>
  /^[^\s\p{C}]{1,200}$/u.test(name) && !name.includes("${")
    ? undefined
    : "A model's name is one word of up to 200 characters.";

/** Saves all of it or nothing. Resolves to the names of the secrets that it stored. */
export async function save(site: Site, plan: Plan): Promise<string[]> {
  const secrets = new Map<string, string>();
  const edits = [...modelEdits(site, plan), ...ownerEdits(site, plan), ...detectedChannels(site, plan)];
  for (const draft of [plan.provider, plan.channel]) if (draft) edits.push(...(await tableEdits(site, draft, secrets)));

  // The config is checked with its `${NAME}`s filled in, so the vault goes first and is put back on a failure.
  const replaced = new Map<string, string | undefined>();
  try {
    for (const [name, value] of secrets) {
      const before = await site.stored(name);
      if (before === value) continue;
      await site.store(name, value);
      replaced.set(name, before);
    }
    await site.edit(edits);
  } catch (error) {
    for (const [name, before] of replaced) await site.store(name, before);
    throw error;
  }
  return [...replaced.keys()];
}

async function tableEdits(site: Site, draft: Draft, secrets: Map<string, string>): Promise<ConfigEdit[]> {
  const { section, name, type, written } = draft.subject;
  const edits: ConfigEdit[] = written ? [] : [{ path: [section, name, "type"], value: type }];
  for (const [key, value] of Object.entries(draft.changes)) {
    const variable = value instanceof Secret && (await variableFor(site, draft, key, value));
    if (variable) secrets.set(variable, value.reveal());
    edits.push({ path: [section, name, key], value: variable ? `\${${variable}}` : value });
  }
  // A table's name is its type, so that key is there only to keep a table from being empty.
  return !written && edits.length > 1 ? edits.slice(1) : edits;
}

/** A name that will give this value. One that the environment sets otherwise would not, and another's secret stays. */
async function variableFor(site: Site, { subject }: Draft, key: string, secret: Secret): Promise<string> {
  const suits = (value: string | undefined): boolean => value === undefined || secret.matches(value);
  const own = referenceIn(subject.written?.[key]);
  if (own && suits(site.environment.get(own))) return own;
  for (let number = 1; ; number++) {
    const name = `${subject.variablesOf(key)[0]}${number > 1 ? `_${number}` : ""}`;
    if (suits(site.environment.get(name)) && suits(await site.stored(name))) return name;
  }
}

function modelEdits({ written }: Site, { provider, model }: Plan): ConfigEdit[] {
  if (!provider || model === undefined) return [];
  const fault = modelFault(model);
  if (fault) throw new AnswerError(fault);
  const edits: ConfigEdit[] = [{ path: ["agents", "default", "model"], value: `${provider.subject.name}/${model}` }];
  // Only the default backend uses providers.
  const backend = tableAt(written, "agents", "default")?.backend;
  return backend ? [...edits, { path: ["agents", "default", "backend"], value: undefined }] : edits;
}

function ownerEdits({ written }: Site, { owner }: Plan): ConfigEdit[] {
  const owners: unknown[] = Array.isArray(written.owners) ? written.owners : [];
  return owner && !owners.includes(owner) ? [{ path: ["owners"], value: [...owners, owner] }] : [];
}

/** A channel that runs from its variable alone would stop once the config has a table, so it gets one too. */
function detectedChannels({ written, adapters, environment }: Site, { channel }: Plan): ConfigEdit[] {
  if (!channel || Object.keys(tableAt(written, "channels") ?? {}).length > 0) return [];
  return adapters.flatMap(({ type, detect }) =>
    detect && type !== channel.subject.type && environment.get(detect.variable)
      ? { path: ["channels", type, detect.key], value: `\${${detect.variable}}` }
      : [],
  );
}
