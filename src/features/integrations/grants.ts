// Which skill may use which secret. A manifest only asks: nothing but a row here gives.
import { createHash } from "node:crypto";
import type { Host } from "../../contracts/host.ts";
import type { Reader, Tx } from "../../contracts/store.ts";
import { type Actor, record } from "../audit/api.ts";
import { type Credential, enabledIds, type Manifest, type Skill } from "../skills/api.ts";
import { removeSecret } from "../vault/api.ts";

/** What both the daemon and a command have. */
export type Place = Pick<Host, "config" | "environment" | "home" | "store"> & Partial<Pick<Host, "conceal">>;

export interface Grant {
  skill: string;
  /** The manifest's key. */
  credential: string;
  /** Its name in the vault, which differs when the key's was taken. */
  secret: string;
  /**
   * "own": stored for this skill, so only agents with a skill that holds it can use it.
   * "offered": set by the name that a built-in skill uses. It counts as "own" while any agent has that skill.
   * "lent": it was there before, and stays what it was.
   */
  kind: "own" | "offered" | "lent";
  powers: string;
}

type Asking = Pick<Manifest, "credentials" | "required_env_vars">;

/** paw's own environment is no skill's to read, so a variable that one requires is a credential like the others. */
export function credentialsOf({ credentials, required_env_vars }: Asking): Credential[] {
  const variables = [...new Set(required_env_vars)].filter((name) => !credentials.some(({ key }) => key === name));
  return [
    ...credentials.map((each) => ({ ...each, required: each.required || required_env_vars.includes(each.key) })),
    ...variables.map((key) => ({ key, label: key, required: true })),
  ];
}

/** Programs are not held to a secret's hosts, so a grant lapses when an update names other ones. */
const powersOf = ({ required_binaries, mcp }: Omit<Skill, "instructions">): string =>
  createHash("sha256")
    .update(JSON.stringify([required_binaries.toSorted(), mcp]))
    .digest("hex");

export const allGrants = (reader: Reader): Promise<Grant[]> =>
  reader.all("SELECT * FROM skill_grants ORDER BY skill, credential");

/** The grants that hold for a skill as it is now. */
export function heldBy(
  skill: Omit<Skill, "instructions">,
  grants: Grant[],
  { environment }: Pick<Place, "environment">,
): Grant[] {
  const keys = credentialsOf(skill).map(({ key }) => key);
  return grants.filter(
    (grant) =>
      grant.skill === skill.id &&
      keys.includes(grant.credential) &&
      grant.powers === powersOf(skill) &&
      !environment.referred.has(grant.secret),
  );
}

/** The secrets that are for skills alone, each with the skill that it was stored for. */
export async function reservedSecrets({ store, config }: Place, known?: Grant[]): Promise<Map<string, string>> {
  const grants = known ?? (await allGrants(store));
  const agents = grants.some(({ kind }) => kind === "offered") ? Object.keys(config.agents) : [];
  const enabled = (await Promise.all(agents.map((agent) => enabledIds(store, config, agent)))).flat();
  const reserving = grants.filter(
    ({ kind, skill }) => kind === "own" || (kind === "offered" && enabled.includes(skill)),
  );
  return new Map(reserving.map(({ secret, skill }) => [secret, skill]));
}

export async function grant(
  tx: Tx,
  place: Place,
  skill: Skill,
  given: Omit<Grant, "skill" | "powers">,
  by: Actor,
): Promise<void> {
  const { credential, secret, kind } = given;
  const earlier = (await allGrants(tx)).find((each) => each.skill === skill.id && each.credential === credential);
  if (earlier && earlier.secret !== secret) await withdraw(tx, place, earlier, by);
  await tx.run(
    `INSERT INTO skill_grants (skill, credential, secret, kind, powers) VALUES (?, ?, ?, ?, ?)
     ON CONFLICT (skill, credential) DO UPDATE SET kind = excluded.kind, powers = excluded.powers`,
    skill.id,
    credential,
    secret,
    kind,
    powersOf(skill),
  );
  await record(tx, { kind: "skill", action: "granted", subject: skill.id, detail: secret, ...by });
}

/** A skill's own secret goes with its grant, since it would otherwise fall to every agent. The config's never does. */
async function withdraw(
  tx: Tx,
  { environment }: Pick<Place, "environment">,
  { skill, credential, secret, kind }: Grant,
  by: Actor,
): Promise<void> {
  await tx.run("DELETE FROM skill_grants WHERE skill = ? AND credential = ?", skill, credential);
  await record(tx, { kind: "skill", action: "revoked", subject: skill, detail: secret, ...by });
  if (kind !== "lent" && !environment.referred.has(secret)) await removeSecret(tx, secret, by.actor);
}

/** Resolves to the keys that it had. It works on a skill that no longer loads. */
export async function revoke(tx: Tx, place: Place, id: string, by: Actor): Promise<string[]> {
  const grants = (await allGrants(tx)).filter(({ skill }) => skill === id);
  for (const each of grants) await withdraw(tx, place, each, by);
  return grants.map(({ credential }) => credential);
}

/** Leaves nothing for another skill that takes the same id. */
export async function forgetSkill(tx: Tx, place: Place, id: string, by: Actor): Promise<void> {
  await revoke(tx, place, id, by);
  for (const table of ["skill_edits", "skill_widgets", "skill_refreshes", "skill_records"]) {
    await tx.run(`DELETE FROM ${table} WHERE skill = ?`, id);
  }
}
