// Every change to the skills, each with its entry in the audit record.
import { randomUUID } from "node:crypto";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { suggestion } from "../../contracts/settings.ts";
import type { Tx } from "../../contracts/store.ts";
import { errorCode } from "../../kit/errors.ts";
import { type Actor, record } from "../audit/api.ts";
import { forgetSkill } from "../integrations/api.ts";
import { builtInFolder, dataFolder, foldersIn, Loader } from "./loader.ts";
import { configuredIds, enabledIds, pinOf } from "./records.ts";
import type { Place } from "./settings.ts";
import type { Tree } from "./tree.ts";
import { type Review, SkillError } from "./types.ts";

/** The agent that was named, or else the only one or "default". */
export function agentNamed({ config }: Pick<Place, "config">, name: string | undefined): string {
  const agents = Object.keys(config.agents);
  const agent = name ?? (agents.length === 1 ? agents[0] : undefined) ?? "default";
  if (!agents.includes(agent)) throw new SkillError(`There is no agent "${agent}". ${suggestion(agent, agents)}`);
  return agent;
}

export async function setEnabled(
  place: Place,
  id: string,
  agent: string,
  enabled: boolean,
  by: Actor,
): Promise<string> {
  // One that is broken or gone can still be switched off.
  if (enabled || !(await enabledIds(place.store, place.config, agent)).includes(id)) await new Loader(place).one(id);
  await place.store.write((tx) => throwSwitch(tx, place, id, agent, enabled, by));
  return `${id} is ${enabled ? "enabled" : "disabled"} for the agent ${agent}.`;
}

/** "Off" is stored only against the config, so that listing the skill there later has its effect. */
async function throwSwitch(
  tx: Tx,
  { config }: Place,
  id: string,
  agent: string,
  enabled: boolean,
  by: Actor,
): Promise<void> {
  await tx.run("DELETE FROM skill_switches WHERE agent = ? AND id = ?", agent, id);
  if (enabled !== configuredIds(config, agent).includes(id))
    await tx.run(
      "INSERT INTO skill_switches (agent, id, enabled) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
      agent,
      id,
      Number(enabled),
    );
  await record(tx, { kind: "skill", action: enabled ? "enabled" : "disabled", subject: id, ...by, agent });
}

const asideIn = (home: string): string => join(dataFolder(home), `.${randomUUID()}`);

export async function writeTree(folder: string, tree: Tree): Promise<void> {
  for (const { path, bytes, executable } of tree) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), bytes, { flag: "wx", flush: true, mode: executable ? 0o755 : 0o644 });
  }
}

/** The pin is stored before the files move in, so a crash between the two leaves nothing loaded unchecked. */
export async function install(
  place: Place,
  { review, tree }: { review: Review; tree: Tree },
  by: Actor,
  enableFor?: string,
): Promise<void> {
  const {
    skill: { id },
    source,
    hash,
  } = review;
  const [folder, fresh, old] = [join(dataFolder(place.home), id), asideIn(place.home), asideIn(place.home)];
  try {
    await writeTree(fresh, tree);
    await place.store.write(async (tx) => {
      await tx.run(
        "INSERT INTO skill_pins (id, source, hash) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET source = excluded.source, hash = excluded.hash",
        id,
        source,
        hash,
      );
      // An earlier skill of this id may have been deleted by hand.
      if (!review.replaces) await forgetSkill(tx, place, id, by);
      await record(tx, { kind: "skill", action: "installed", subject: id, detail: `${source} ${hash}`, ...by });
      if (enableFor) await throwSwitch(tx, place, id, enableFor, true, by);
    });
    await rename(folder, old).catch((error) => {
      if (errorCode(error) !== "ENOENT") throw error;
    });
    await rename(fresh, folder);
  } finally {
    for (const leftover of [fresh, old]) await rm(leftover, { recursive: true, force: true });
  }
}

/** The files go before the pin, so that a crash cannot leave them loaded without it. */
export async function remove(place: Place, id: string, by: Actor): Promise<string> {
  const { home, store, config } = place;
  const folder = foldersIn(dataFolder(home)).get(id);
  const pin = await pinOf(store, id);
  if (!folder && !pin) {
    if (foldersIn(builtInFolder()).has(id)) throw new SkillError(`${id} is built in, so it can only be disabled.`);
    throw new SkillError(`No skill "${id}" is installed. \`paw skill list\` shows them.`);
  }
  const aside = asideIn(home);
  if (folder) await rename(folder, aside);
  await store.write(async (tx) => {
    await tx.run("DELETE FROM skill_pins WHERE id = ?", id);
    await tx.run("DELETE FROM skill_switches WHERE id = ?", id);
    if (!foldersIn(builtInFolder()).has(id)) await forgetSkill(tx, place, id, by);
    await record(tx, { kind: "skill", action: "removed", subject: id, ...by });
  });
  // A folder that was never installed may be its author's only copy.
  if (pin) await rm(aside, { recursive: true, force: true });
  const kept = pin ? "" : ` Its folder is kept as ${aside}.`;
  const listed = Object.keys(config.agents).filter((agent) => configuredIds(config, agent).includes(id));
  return `${id} is removed.${kept}${listed.map((agent) => ` Take it out of agents.${agent}.skills in the config too.`).join("")}`;
}
