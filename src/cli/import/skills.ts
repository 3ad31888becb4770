import { CLI } from "../../features/audit/api.ts";
import { Skills } from "../../features/skills/api.ts";
import { install, type Place, prepare, setEnabled } from "../../features/skills/install-api.ts";
import { errorMessage } from "../../kit/errors.ts";
import { Network } from "../../kit/network.ts";
import { type Destination, OVERWRITE } from "./destination.ts";
import type { Plan, SkillFolder, Verdict } from "./plan.ts";

export async function bringSkills(to: Destination, config: Place["config"], { skills }: Plan): Promise<void> {
  const place = { ...to, config, network: new Network(config.network) };
  const builtIn = (await new Skills(place).all()).skills.filter(({ origin }) => origin === "built-in");
  for (const found of skills) {
    const isTaken = !found.as && builtIn.some(({ id }) => id === found.name.toLowerCase());
    const skill = isTaken ? { ...found, as: `${found.name}-imported` } : found;
    to.progress(`skill ${skill.name}`);
    const verdict = await bring(place, skill).catch((error): Verdict => {
      const note = errorMessage(error).replace(
        'with "as" (--as ID)',
        `with \`paw skill install ${skill.folder} --as ID\``,
      );
      return { outcome: "stays", note };
    });
    to.report({ kind: "skill", name: skill.as ?? skill.name, ...verdict });
  }
}

/** Nobody reads the review here, so a skill that it warns of is given to no agent. */
async function bring(
  place: Destination & Place & { network: Network },
  { folder, as, agents }: SkillFolder,
): Promise<Verdict> {
  const candidate = await prepare(place, { source: folder, as }, { cwd: folder }, new AbortController().signal);
  const { skill, hash, replaces, warnings } = candidate.review;
  if (replaces) {
    const own = await new Skills(place).get(skill.id).catch(() => undefined);
    if (own?.pin?.hash === hash) return { outcome: "present", note: "" };
    if (!place.overwrite) return { outcome: "stays", note: OVERWRITE };
  }
  const concerns = [
    ...warnings.filter((warning) => !skill.warnings.includes(warning)),
    ...(skill.mcp ? ["It starts an MCP server."] : []),
  ];
  const users = concerns.length > 0 ? [] : agents.filter((agent) => Object.hasOwn(place.config.agents, agent));
  if (!place.dryRun) {
    // An earlier copy may be on, and is switched off before the new one takes its place.
    for (const agent of replaces && concerns.length > 0 ? Object.keys(place.config.agents) : []) {
      await setEnabled(place, skill.id, agent, false, { actor: CLI });
    }
    await install(place, candidate, { actor: CLI });
    for (const agent of users) await setEnabled(place, skill.id, agent, true, { actor: CLI });
  }
  const off = concerns.length > 0 ? `Off until you have read it. ${concerns.join(" ")}` : "Off, as it was.";
  return {
    outcome: "moves",
    note: users.length > 0 ? `On for ${users.join(", ")}.` : `${off} To use it: paw skill enable ${skill.id}`,
  };
}
