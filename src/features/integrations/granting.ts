// The ways in which an owner gives a skill a secret.
import { createHash } from "node:crypto";
import type { Tx } from "../../contracts/store.ts";
import type { Actor } from "../audit/api.ts";
import { type Skill, SkillError, Skills } from "../skills/api.ts";
import { checkedHosts, checkedValue, Vault } from "../vault/api.ts";
import { allGrants, credentialsOf, type Grant, grant, type Place } from "./grants.ts";
import { programsOf } from "./types.ts";

const declares = (skill: Skill, name: string): boolean => credentialsOf(skill).some(({ key }) => key === name);

function checkDeclared(skill: Skill, keys: string[]): void {
  if (keys.every((key) => declares(skill, key))) return;
  const declared = credentialsOf(skill).map(({ key }) => key);
  throw new SkillError(
    `${skill.id} asks for ${declared.length > 0 ? `only ${declared.join(", ")}` : "no credential"}.`,
  );
}

/** The form. It never overwrites a secret that is not this skill's own, nor takes a name from the config. */
export async function storeCredentials(
  place: Place,
  skill: Skill,
  { values, hosts }: { values: Record<string, string>; hosts: string[] },
  by: Actor,
): Promise<void> {
  checkDeclared(skill, Object.keys(values));
  for (const value of Object.values(values)) checkedValue(value);
  if (checkedHosts({ name: "_", hosts }).length === 0 && programsOf(skill).length === 0) {
    throw new SkillError("Name the hosts that these credentials may be sent to, such as api.github.com.");
  }
  const vault = new Vault(place);
  const { referred } = place.environment;
  for (const [credential, value] of Object.entries(values)) {
    const taken = [...(await vault.list()).map(({ name }) => name), ...referred];
    const own = (await allGrants(place.store)).find(
      (each) => each.skill === skill.id && each.credential === credential && each.kind !== "lent",
    );
    const name = own && !referred.has(own.secret) ? own.secret : freeName(credential, skill.id, taken);
    await vault.set({ name, hosts, value }, by.actor, (tx) =>
      grant(tx, place, skill, { credential, secret: name, kind: "own" }, by),
    );
  }
}

function freeName(key: string, id: string, taken: string[]): string {
  let name = key;
  while (name.length > 64 || taken.includes(name)) {
    name = `${key.slice(0, 57)}_${createHash("sha256").update(`${id} ${name}`).digest("hex").slice(0, 6).toUpperCase()}`;
  }
  return name;
}

/** Lets a skill use a secret that is in the vault already, or renews a grant that has lapsed. */
export async function grantStored(place: Place, skill: Skill, credential: string, by: Actor): Promise<string> {
  checkDeclared(skill, [credential]);
  const earlier = (await allGrants(place.store)).find(
    (each) => each.skill === skill.id && each.credential === credential,
  );
  const { secret = credential, kind = "lent" } = earlier ?? {};
  if (place.environment.referred.has(secret)) {
    throw new SkillError(
      `paw's config refers to ${secret}, so no skill can have it. Enter another on the Skills page.`,
    );
  }
  if (!(await new Vault(place).list()).some(({ name }) => name === secret)) {
    throw new SkillError(
      `The vault has no ${secret}. Enter it on the Skills page, or run: paw secret set ${secret} --host HOST`,
    );
  }
  await place.store.write((tx) => grant(tx, place, skill, { credential, secret, kind }, by));
  return grantedText(skill, credential);
}

function grantedText(skill: Skill, key: string): string {
  const programs = programsOf(skill);
  const beyond = programs.length > 0 ? ` That includes ${programs.join(", ")}, which can reach any host.` : "";
  return `${key} is granted to the skill ${skill.id}.${beyond}`;
}

/**
 * Setting a secret by name grants it to the one skill that asks for it. A new value for a skill's secret stays with
 * that skill, and where several ask, none is favoured. Resolves to what runs in the secret's transaction and says so.
 */
export async function grantOnSet(place: Place, name: string, by: Actor): Promise<(tx: Tx) => Promise<string>> {
  const library = new Skills(place);
  const asking = (await library.all()).skills.filter((skill) => declares(skill, name));
  const switchedOn = asking.length > 0 ? await library.switchedOn() : [];
  return async (tx) => {
    if (place.environment.referred.has(name)) return "";
    const holds = ({ secret, kind, skill }: Grant): boolean =>
      secret === name && (kind !== "offered" || switchedOn.includes(skill));
    const holders = (await allGrants(tx)).filter(holds).map(({ skill }) => skill);
    const chosen = asking.filter(({ id, origin }) => origin !== "built-in" || switchedOn.includes(id));
    const rivals = (chosen.length > 0 ? chosen : asking).filter(({ id }) => !holders.includes(id));
    const [skill] = rivals;
    if (holders.length > 0 || rivals.length !== 1 || !skill) {
      return [
        ...(holders.length > 0 ? [`It stays granted to ${holders.join(", ")}.`] : []),
        ...rivals.map(({ id }) => `The skill ${id} asks for it, and does not have it: paw skill grant ${id} ${name}`),
      ].join("\n");
    }
    const kind = chosen.length > 0 ? "own" : "offered";
    await grant(tx, place, skill, { credential: name, secret: name, kind }, by);
    const only = "only agents that have that skill can use it.";
    return `${grantedText(skill, name)} ${kind === "own" ? "From now on" : "While any agent has it enabled,"} ${only}`;
  };
}
