import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { SkillFolder } from "../plan.ts";
import type { Agent } from "./agents.ts";
import { credential } from "./credentials.ts";
import { isFolder, namesIn, readText } from "./files.ts";
import type { Installation } from "./installation.ts";
import { isOff, slug, tableOf, tablesIn, textsOf, variableName } from "./values.ts";

const MAX_DEPTH = 6;

export function readSkills(claw: Installation, agents: Agent[]): void {
  const { entries, load } = tableOf(claw.config.skills);
  const found = new Map<string, SkillFolder>();
  const keyNames = new Map<string, string | undefined>();
  for (const agent of agents) {
    const allowed = agent.settings.skills ?? agent.defaults.skills;
    const taken = new Set<string>();
    for (const folder of rootsOf(claw, agent, textsOf(tableOf(load).extraDirs)).flatMap((root) =>
      skillsUnder(root, 0),
    )) {
      const text = claw.attempt("skill", basename(folder), () => readText(join(folder, "SKILL.md")));
      const name = text?.match(/^name:\s*["']?([^\n"']+)/m)?.[1]?.trim() ?? basename(folder);
      if (text === undefined || taken.has(name)) continue;
      taken.add(name);
      keyNames.set(name, text.match(/primaryEnv["']?\s*:\s*["']?(\w+)/)?.[1]);
      const clashes = [...found.values()].some((other) => other.name === name);
      const skill = found.get(folder) ?? {
        name,
        folder,
        as: clashes ? slug(`${name}-${agent.name}`) : undefined,
        agents: [],
      };
      found.set(folder, skill);
      const on =
        !isOff(tableOf(tableOf(entries)[name]).enabled) && (allowed === undefined || textsOf(allowed).includes(name));
      if (on) skill.agents.push(agent.name);
    }
  }
  claw.plan.skills.push(...found.values());

  for (const [name, { apiKey, env, enabled }] of tablesIn(entries)) {
    if (!keyNames.has(name)) {
      if (!isOff(enabled))
        claw.plan.leave("skill", name, "It is not in this folder, so it came with OpenClaw. Try `paw skill search`.");
      continue;
    }
    const values = {
      ...(apiKey ? { [keyNames.get(name) ?? variableName(name, "API_KEY")]: apiKey } : {}),
      ...tableOf(env),
    };
    for (const [variable, value] of Object.entries(values)) {
      claw.plan.loose.push({ skill: name, credential: credential(claw, variable, { value }) });
    }
  }
}

/** Of two skills with one name, the one under the earlier root counts. */
function rootsOf(claw: Installation, { workspace, folder }: Agent, extra: string[]): string[] {
  const own = workspace ? [join(workspace, "skills"), join(workspace, ".agents", "skills")] : [];
  const personal = basename(claw.folder) === ".openclaw" ? [join(dirname(claw.folder), ".agents", "skills")] : [];
  return [
    ...own,
    ...personal,
    join(claw.folder, "skills"),
    join(folder, "workshop-skills"),
    ...extra.map((path) => claw.locate(path)),
  ];
}

function skillsUnder(folder: string, depth: number): string[] {
  if (existsSync(join(folder, "SKILL.md"))) return [folder];
  const below = namesIn(folder).filter((name) => depth < MAX_DEPTH && !name.startsWith(".") && name !== "node_modules");
  return below
    .map((name) => join(folder, name))
    .filter(isFolder)
    .flatMap((each) => skillsUnder(each, depth + 1));
}
