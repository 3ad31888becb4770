import { isDeepStrictEqual } from "node:util";
import type { ConfigEdit } from "../../contracts/config.ts";
import { VaultKeyError } from "../../features/vault/api.ts";
import { errorMessage } from "../../kit/errors.ts";
import type { ConfigDraft } from "./config-draft.ts";
import { type Destination, OVERWRITE } from "./destination.ts";
import type { Item, Plan, Setting, Verdict } from "./plan.ts";
import { Secrets } from "./secrets.ts";

const ADDRESS_KEYS = ["base_url", "api_url"];

/** Resolves to the channels that are now as the plan has them. No other gets an owner, a route or a schedule's result. */
export async function bringSettings(
  to: Destination,
  draft: ConfigDraft,
  plan: Plan,
  owner: string | undefined,
): Promise<Set<string>> {
  const secrets = new Secrets(to);
  const channels = new Set<string>();
  const implied = impliedChannels(to, draft);
  const judge = async (about: Pick<Item, "kind" | "name">, step: () => Promise<Verdict>): Promise<Verdict> => {
    to.progress(`${about.kind} ${about.name}`);
    const verdict = await step().catch((error): Verdict => {
      if (error instanceof VaultKeyError) throw error;
      return { outcome: "stays", note: errorMessage(error) };
    });
    to.report({ kind: about.kind, name: about.name, ...verdict });
    return verdict;
  };

  for (const setting of plan.settings) {
    const { outcome } = await judge(setting, () => bring(to, draft, secrets, setting));
    if (setting.kind === "channel" && outcome !== "stays") channels.add(setting.name);
  }
  if (channels.size > 0) await draft.edit(implied.filter(({ path }) => draft.written(path) === undefined));
  for (const user of new Set([...(owner ? [owner] : []), ...plan.owners])) {
    const channel = user === owner ? undefined : user.split(":")[0];
    await judge({ kind: "access", name: `owner ${user}` }, () =>
      append(draft, "owners", user, channel === undefined || channels.has(channel)),
    );
  }
  for (const route of plan.routes) {
    const { agent, ...where } = route;
    const name = `route ${Object.values(where).join(":")} to ${agent}`;
    await judge({ kind: "agent", name }, () => append(draft, "routes", route, channels.has(route.channel)));
  }
  for (const { skill, credential } of plan.loose) {
    await judge({ kind: "skill", name: `${skill}: ${credential.name}` }, async () => {
      const name = await secrets.nameFor(credential);
      const note = `In the vault as ${name}. The skill gets it only by \`paw skill grant\`.`;
      return { outcome: (await secrets.keep(name, credential)) ? "moves" : "present", note };
    });
  }
  if (to.dryRun) return channels;
  // In this order the config never names a secret that is not there.
  await secrets.save();
  await draft.save();
  return channels;
}

async function bring(to: Destination, draft: ConfigDraft, secrets: Secrets, setting: Setting): Promise<Verdict> {
  const { table, whole, needs = [], note } = setting;
  const lacking = needs.find((path) => draft.written(path) === undefined && !draft.uses(path));
  if (lacking) return { outcome: "stays", note: `It needs [${lacking.join(".")}], which does not move.` };
  const credentials = [];
  for (const [key, credential] of Object.entries(setting.secrets ?? {})) {
    credentials.push({ key, credential, name: await secrets.nameFor(credential) });
  }
  const references = credentials.map(({ key, name }) => [key, `\${${name}}`]);
  const values: Record<string, unknown> = JSON.parse(
    JSON.stringify({ ...Object.fromEntries(references), ...setting.values }),
  );
  const differing = Object.entries(values)
    .map(([key, value]) => ({ path: [...table, key], value }))
    .filter(({ path, value }) => !isDeepStrictEqual(draft.written(path), value));
  const isNew = table.length > 0 && draft.written(table) === undefined;
  const isAnother =
    values.base_url !== undefined || credentials.some(({ name, credential }) => name !== credential.name);
  const clashes = isNew
    ? isAnother && draft.uses(table)
    : differing.some(({ path }) => whole || draft.written(path) !== undefined);
  if (clashes && !to.overwrite) return { outcome: "stays", note: OVERWRITE };

  // The new secret must not go to the address of the one that it replaces.
  const stale = ADDRESS_KEYS.filter((key) => whole && !(key in values));
  const edits = [...differing, ...stale.map((key) => ({ path: [...table, key], value: undefined }))];
  if (differing.length > 0) await draft.edit(isNew ? [{ path: table, value: values }] : edits);
  let stored = false;
  for (const { name, credential } of credentials) stored = (await secrets.keep(name, credential)) || stored;
  const kept = credentials.map(({ name }) => name).join(", ");
  return {
    outcome: differing.length > 0 || stored ? "moves" : "present",
    note: stored ? `${note} In the vault: ${kept}.` : note,
  };
}

async function append(draft: ConfigDraft, key: string, item: unknown, hasChannel: boolean): Promise<Verdict> {
  const list: unknown[] = [draft.written([key]) ?? []].flat();
  if (list.some((each) => isDeepStrictEqual(each, item))) return { outcome: "present", note: "" };
  if (!hasChannel) return { outcome: "stays", note: "Its channel does not move." };
  await draft.edit([{ path: [key], value: [...list, item] }]);
  return { outcome: "moves", note: "" };
}

/** A token's variable is enough for a channel only while no channel has a table, so such a one is about to need its own. */
function impliedChannels({ catalog }: Destination, draft: ConfigDraft): ConfigEdit[] {
  return catalog.adapters.flatMap(({ type, detect }) => {
    const path = ["channels", type];
    const isImplied = detect && draft.uses(path) && draft.written(path) === undefined;
    return isImplied ? { path, value: { [detect.key]: `\${${detect.variable}}` } } : [];
  });
}
