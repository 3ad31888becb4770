import { basename, join } from "node:path";
import { isTimezone } from "../../../kit/time.ts";
import type { Route } from "../plan.ts";
import { type Channel, channelFor, chatIn } from "./channels.ts";
import { isFolder } from "./files.ts";
import type { Installation } from "./installation.ts";
import { listOf, lower, slug, type Table, tableOf, tablesIn, textOf } from "./values.ts";

export interface Agent {
  /** In OpenClaw. */
  id: string;
  /** In paw, where the one that answers by default is "default". */
  name: string;
  settings: Table;
  defaults: Table;
  workspace: string | undefined;
  /** Where its credentials are. */
  folder: string;
}

export function readAgents(claw: Installation): Agent[] {
  const { entries, list, defaults: shared } = tableOf(claw.config.agents);
  const defaults = tableOf(shared);
  const listed = listOf(list).map((item): [string, Table] => [textOf(tableOf(item).id) ?? "main", tableOf(item)]);
  const roster = entries ? tablesIn(entries) : listed;
  if (roster.length === 0) roster.push(["main", {}]);
  const first =
    roster.find(([, settings]) => settings.default === true) ??
    (entries ? roster.find(([id]) => id === "main") : undefined) ??
    roster[0];
  const timezone = textOf(defaults.userTimezone);
  if (timezone && isTimezone(timezone))
    claw.plan.settings.push({ kind: "config", name: "timezone", table: [], values: { timezone }, note: timezone });

  return roster.map((entry) => {
    const [id, settings] = entry;
    const name = entry === first ? "default" : slug(id).replace(/^default$/, "default-2");
    const shown =
      textOf(tableOf(settings.identity).name) ?? textOf(settings.name) ?? (entry === first ? undefined : id);
    if (shown)
      claw.plan.settings.push({
        kind: "agent",
        name,
        table: ["agents", name],
        values: { name: shown },
        note: shown === name ? "" : `Was ${id}, and is called ${shown}.`,
      });
    const folder = claw.locate(textOf(settings.agentDir) ?? join("agents", id, "agent"));
    return {
      id: id.toLowerCase(),
      name,
      settings,
      defaults,
      folder,
      workspace: workspaceOf(claw, entry, defaults, entry === first),
    };
  });
}

function workspaceOf(
  claw: Installation,
  [id, settings]: [string, Table],
  defaults: Table,
  isFirst: boolean,
): string | undefined {
  if (claw.workspaceOnly) return claw.folder;
  const [own, root] = [textOf(settings.workspace), textOf(defaults.workspace)];
  const isFleet = tableOf(claw.config.agents).ownership === "explicit";
  const apart = [...(root ? [join(root, id)] : []), `workspace-${id}`];
  const usual = isFleet ? [...apart, root ?? "workspace"] : [root ?? "workspace", ...apart];
  const paths = own ? [own] : isFirst ? usual : apart;
  // A workspace from another machine may have been copied into the folder.
  const found = [...paths, ...paths.map((path) => basename(path))].map((path) => claw.locate(path)).find(isFolder);
  return (
    found ??
    claw.plan.leave("identity", `${id}'s workspace`, `There is no folder ${paths[0]}. Copy it into ${claw.folder}.`)
  );
}

/** In OpenClaw the most specific binding wins, and in paw the first, so they are put in that order. */
export function readBindings(claw: Installation, agents: Agent[], channels: Channel[]): void {
  const ranked = listOf(claw.config.bindings).flatMap((binding): { rank: number; route: Route }[] => {
    const { agentId, match, type = "route" } = tableOf(binding);
    const { channel, accountId, peer, guildId, teamId, roles } = tableOf(match);
    const agent = agents.find(({ id }) => id === lower(agentId))?.name;
    const named = channelFor(channels, textOf(channel), textOf(accountId));
    const reached = channels.filter((each) => (accountId === "*" ? each.type === channel : each === named));
    const leave = (why: string): [] =>
      claw.plan.leave("agent", `binding of ${textOf(channel)} to ${textOf(agentId)}`, why) ?? [];
    const { kind, id } = tableOf(peer);
    const place = textOf(id);
    if (!agent || reached.length === 0) return leave("Its agent or its channel does not move.");
    if (type !== "route" || roles || (peer ? !place || place === "*" : (guildId ?? teamId))) {
      return leave(
        "paw routes by channel, chat, thread or user. Add a [[routes]] table, or the default agent answers there.",
      );
    }
    return reached.map(({ name, type, platform }) => {
      if (!place) return { rank: accountId === "*" ? 3 : 2, route: { channel: name, agent } };
      const chat = chatIn(type, place);
      const byUser = (kind === "direct" || kind === "dm") && !platform.userIsChat;
      return { rank: chat.thread ? 0 : 1, route: { channel: name, ...(byUser ? { user: chat.chat } : chat), agent } };
    });
  });
  const routes = ranked.sort((a, b) => a.rank - b.rank).map(({ route }) => route);
  if (routes.some(({ agent }) => agent !== "default")) claw.plan.routes.push(...routes);
}
