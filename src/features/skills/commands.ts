// What the `paw skill` commands do.
import { realpathSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { type CliContext, type Printed, textFlag } from "../../contracts/feature.ts";
import { expandHome } from "../../kit/paths.ts";
import { CLI } from "../audit/api.ts";
import { readiness } from "../integrations/api.ts";
import { Skills } from "./api.ts";
import * as changes from "./changes.ts";
import { listText } from "./listing.ts";
import { describesSkill, parseSkill, readDescribing } from "./parse.ts";
import type { settings } from "./settings.ts";
import { MAX_BYTES, readPlain } from "./tree.ts";
import { MANIFEST_FILE, MARKDOWN_FILE, SkillError } from "./types.ts";

export { install, search } from "./install-command.ts";
export { create } from "./wizard.ts";

type Context = CliContext<typeof settings>;

const BY = { actor: CLI };

const argument = ({ args }: Context): string => args[0]?.trim() ?? "";

export async function list(context: Context): Promise<Printed> {
  const [list, lacks] = await Promise.all([new Skills(context).list(), readiness(context)]);
  const skills = list.skills.map((skill) => ({ ...skill, missing: lacks(skill) }));
  return { data: { ...list, skills }, text: listText(list, lacks) };
}

export async function check(context: Context): Promise<Printed> {
  const path = resolve(expandHome(argument(context)));
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new SkillError(`There is no file or folder ${path}.`);
  const publish = context.flags.publish === true;
  const name = describesSkill(basename(path)) ? basename(path) : /\.toml$/i.test(path) ? MANIFEST_FILE : MARKDOWN_FILE;
  const skill = stats.isDirectory()
    ? parseSkill(await readDescribing(path), path, publish)
    : parseSkill([{ path: name, bytes: await readPlain(realpathSync(path), MAX_BYTES) }], dirname(path), publish);
  const verdict = publish ? "It meets the hub's rules." : "It loads.";
  const lines = [
    `${skill.id} (${skill.tier}): ${skill.description}`,
    ...skill.warnings.map((warning) => `Warning: ${warning}`),
    verdict,
  ];
  return { data: skill, text: lines.join("\n") };
}

async function setEnabled(context: Context, enabled: boolean): Promise<Printed> {
  const [id, agent] = [argument(context).normalize("NFC"), changes.agentNamed(context, textFlag(context.flags.agent))];
  return { data: { id, agent, enabled }, text: await changes.setEnabled(context, id, agent, enabled, BY) };
}

export const enable = (context: Context): Promise<Printed> => setEnabled(context, true);
export const disable = (context: Context): Promise<Printed> => setEnabled(context, false);

export async function remove(context: Context): Promise<Printed> {
  const id = argument(context).normalize("NFC");
  return { data: { id }, text: await changes.remove(context, id, BY) };
}
