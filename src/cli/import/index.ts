// `paw import openclaw`: reads the folder into a plan, and brings each part of that in through its feature.
import { toolNamesOf } from "../../contracts/catalog.ts";
import type { Config } from "../../contracts/config.ts";
import { CommandError, EXIT } from "../../contracts/errors.ts";
import { type Printed, textFlag } from "../../contracts/feature.ts";
import { API_OWNER, ownerChats } from "../../features/access/api.ts";
import type { SchedulesConfig } from "../../features/schedules/api.ts";
import type { Place } from "../../features/skills/install-api.ts";
import { Progress } from "../../kit/progress.ts";
import { oneLine } from "../../kit/text.ts";
import { reloadDaemon } from "../call-daemon.ts";
import { concealStored, loadFullConfig } from "../full-config.ts";
import type { Invocation } from "../invocation.ts";
import { ConfigDraft } from "./config-draft.ts";
import { type Destination, withStore } from "./destination.ts";
import { bringIdentity } from "./identity.ts";
import { bringMemories } from "./memories.ts";
import { readOpenClaw } from "./openclaw/read.ts";
import type { Item, Plan } from "./plan.ts";
import { reportText } from "./report.ts";
import { bringSchedules } from "./schedules.ts";
import { bringSettings } from "./settings.ts";
import { bringSkills } from "./skills.ts";

const MAX_STEP_LENGTH = 60;
const MAX_NAME_LENGTH = 200;
const MAX_NOTE_LENGTH = 1000;

export async function importOpenClaw(invocation: Invocation): Promise<Printed> {
  const {
    catalog,
    args: [folder = ""],
  } = invocation;
  const progress = new Progress();
  try {
    progress.show("Reading");
    const plan = readOpenClaw(folder, process.env, { providers: catalog.providers, toolNames: toolNamesOf(catalog) });
    return await bringIn(plan, invocation, progress);
  } finally {
    progress.clear();
  }
}

function bringIn(plan: Plan, { catalog, file, flags }: Invocation, progress: Progress): Promise<Printed> {
  const dryRun = flags.dryRun === true;
  return withStore(catalog, { file, dryRun }, async (store) => {
    const loaded = await loadFullConfig(catalog, { file, env: process.env, offline: true, store });
    const { config, home, environment, redactor } = loaded;
    const named = namedOwner(textFlag(flags.owner), config, plan);
    await concealStored(catalog, loaded, store);
    for (const secret of plan.secrets) redactor.add(secret);
    const redact = (text: string): string => redactor.redact(text);
    const items: Item[] = [];
    const to: Destination = {
      ...{ catalog, home, environment, store, dryRun, redact },
      overwrite: flags.force === true,
      progress: (text) =>
        progress.show(`${dryRun ? "Checking" : "Importing"} ${oneLine(redact(text), MAX_STEP_LENGTH)}`),
      report: ({ name, note, ...item }) =>
        items.push({
          ...item,
          name: oneLine(redact(name), MAX_NAME_LENGTH),
          note: oneLine(redact(note), MAX_NOTE_LENGTH),
        }),
    };

    const draft = new ConfigDraft(to, file, config);
    const channels = await bringSettings(to, draft, plan, named);
    // The catalog's features have added their keys, which the core's type does not know.
    const edited = draft.config as Config & Place["config"] & SchedulesConfig;
    const owners = (await ownerChats(store, edited)).map(({ user }) => user);
    const people = plan.people.filter((user) => channels.has(user.split(":")[0] ?? ""));
    const holder =
      named ??
      plan.owners.find((user) => owners.includes(user)) ??
      owners[0] ??
      (people.length === 1 ? people[0] : undefined);
    await bringIdentity(to, plan);
    await bringMemories(to, plan, holder ?? API_OWNER.user);
    await bringSkills(to, edited, plan);
    await bringSchedules(to, edited, plan, channels);
    for (const item of plan.left) to.report(item);

    const moved = items.some(({ outcome }) => outcome === "moves");
    const next = [
      owners.length === 0 &&
        "paw has no owner in a chat yet. To be one, and have the memories there, add --owner CHANNEL:USER.",
      dryRun && "Nothing was written. Leave out --dry-run to import.",
      !dryRun && moved && `The config is ${draft.file}. ${await reloadDaemon(home)}`,
      moved && channels.size > 0 && "Stop OpenClaw before paw runs: two programs cannot share a bot.",
    ];
    return {
      data: { dry_run: dryRun, items },
      text: `${reportText(items, dryRun)}\n\n${next.filter(Boolean).join("\n")}`.trim(),
    };
  });
}

function namedOwner(flag: string | undefined, config: Config, { settings }: Plan): string | undefined {
  if (flag === undefined) return undefined;
  const planned = settings.filter(({ kind }) => kind === "channel").map(({ name }) => name);
  const channels = [...new Set([...planned, ...Object.keys(config.channels)])];
  if (channels.includes(flag.match(/^([\w-]+):\S{1,300}$/)?.[1] ?? "")) return flag;
  throw new CommandError(
    `--owner must be CHANNEL:USER, such as telegram:1001. The channels are ${channels.join(", ")}.`,
    EXIT.usage,
  );
}
