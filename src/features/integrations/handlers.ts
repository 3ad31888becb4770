// What the routes under /api/v1/integrations and /api/v1/extensions do.
import * as z from "zod";
import type { Host } from "../../contracts/host.ts";
import { readBody } from "../../contracts/http.ts";
import { API_OWNER } from "../access/api.ts";
import type { Skills } from "../skills/api.ts";
import { Vault } from "../vault/api.ts";
import { grantStored, storeCredentials } from "./granting.ts";
import { allGrants, credentialsOf, heldBy, revoke } from "./grants.ts";
import { editOf, setInstructions } from "./instructions.ts";
import { readiness } from "./readiness.ts";
import { refreshOf, switchOff, switchOn } from "./refresh.ts";
import { overviewOf, QUOTA_BYTES } from "./storage.ts";
import { type Detail, type Extension, MAX_INSTRUCTIONS_LENGTH, type Overview } from "./types.ts";
import { allWidgets } from "./widgets.ts";

interface Call {
  host: Host;
  skills: Skills;
  request: Request;
  id: string;
}

type Done = { result: string };

const BY = { actor: API_OWNER.user };

function done(host: Host, result: string): Done {
  host.changed();
  return { result };
}

export async function overview({ host, skills }: Call): Promise<Overview> {
  const [all, lacks, widgets] = await Promise.all([skills.all(), readiness(host), allWidgets(host.store)]);
  return {
    agents: Object.keys(host.config.agents),
    skills: all.skills.map((skill) => ({ id: skill.id, missing: lacks(skill), widget: widgets.get(skill.id) ?? null })),
  };
}

export async function detail({ host, skills, id }: Call): Promise<Detail> {
  const skill = await skills.get(id);
  const [grants, secrets, edit] = await Promise.all([
    allGrants(host.store),
    new Vault(host).list(),
    editOf(host.store, skill.id),
  ]);
  const credentials = credentialsOf(skill).map((credential) => {
    const given = grants.find((each) => each.skill === skill.id && each.credential === credential.key);
    const secret = secrets.find(({ name }) => name === (given?.secret ?? credential.key));
    const held = given && heldBy(skill, [given], host).length > 0;
    const in_vault = secret !== undefined && !host.environment.referred.has(secret.name);
    return { ...credential, hosts: held && secret ? secret.hosts : null, in_vault };
  });
  const refresh = await refreshOf(host.store, skill.id);
  return { credentials, instructions: host.redact(edit ?? skill.instructions), edited: edit !== undefined, refresh };
}

export async function setCredentials({ host, skills, request, id }: Call): Promise<Done> {
  const values = z
    .record(z.string(), z.string())
    .refine((given) => Object.keys(given).length > 0, "must hold a credential");
  const form = await readBody(request, z.object({ values, hosts: z.array(z.string()).default([]) }));
  await storeCredentials(host, await skills.get(id), form, BY);
  return done(host, `Stored ${Object.keys(form.values).join(", ")}.`);
}

export async function grant({ host, skills, request, id }: Call): Promise<Done> {
  const { key } = await readBody(request, z.object({ key: z.string() }));
  return done(host, await grantStored(host, await skills.get(id), key, BY));
}

export async function revokeAll({ host, id }: Call): Promise<Done> {
  const keys = await host.store.write((tx) => revoke(tx, host, id, BY));
  return done(host, keys.length > 0 ? `Revoked ${keys.join(", ")}.` : "It has no credentials.");
}

export async function edit({ host, skills, request, id }: Call): Promise<Done> {
  const { text } = await readBody(
    request,
    z.object({ text: z.string().trim().min(1).max(MAX_INSTRUCTIONS_LENGTH).nullable() }),
  );
  await setInstructions(host.store, (await skills.get(id)).id, text && host.redact(text), BY);
  return done(host, text === null ? "The original instructions are back." : "The instructions are saved.");
}

export async function refresh({ host, skills, request, id }: Call): Promise<Done> {
  const { agent } = await readBody(request, z.object({ agent: z.string().max(200).nullable() }));
  await (agent === null ? switchOff(host, id, BY) : switchOn(host, skills, await skills.get(id), agent, BY));
  return done(host, `Refreshing is ${agent === null ? "off" : "on"}.`);
}

/** The menu's entries: the extensions that any agent has. */
export async function menu({ host, skills }: Call): Promise<{ id: string; title: string }[]> {
  const enabled = (await Promise.all(Object.keys(host.config.agents).map((agent) => skills.enabled(agent)))).flat();
  const titles = new Map(enabled.flatMap(({ id, view }) => (view ? [[id, view.label] as const] : [])));
  return Array.from(titles, ([id, title]) => ({ id, title }));
}

export async function extension({ host, skills, id }: Call): Promise<Extension> {
  const skill = await skills.get(id);
  const widget = (await allWidgets(host.store)).get(skill.id) ?? null;
  const { description, view } = skill;
  return {
    description,
    layout: view?.layout ?? "widget",
    widget,
    ...(await overviewOf(host.store, skill)),
    quota: QUOTA_BYTES,
  };
}
