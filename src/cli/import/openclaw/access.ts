// Who may talk to an account. Whatever paw cannot say as narrowly as OpenClaw does is left out, and reported.
import { join } from "node:path";
import type { Installation } from "./installation.ts";
import { bareId, type Platform } from "./platforms.ts";
import { isOff, listOf, lower, type Table, tableOf, tablesIn, textOf, textsOf } from "./values.ts";

export interface Account {
  /** The channel's name in paw. */
  name: string;
  type: string;
  id: string;
  platform: Platform;
  /** Its own settings over those of the platform's table, which are `shared`. */
  settings: Table;
  shared: Table;
}

export interface Access {
  access: "pairing" | "allowlist" | "open";
  allow: string[];
  allow_chats: string[];
}

export const UNMATCHED_RULE =
  "paw has no tool rules for one sender, chat or model, so they may now have more tools. Route them to an agent with fewer.";
const TOOL_RULES = ["tools", "toolsBySender"];
/** With one of these, a group is open only to some, or for less than a member may do. */
const LIMITS = ["roles", "topics", ...TOOL_RULES];
const ANYONE = "*";

export function readAccess(claw: Installation, account: Account): Access {
  const { name, type, settings, shared } = account;
  const leave = (what: string, why: string): void => claw.plan.leave("access", `${name}: ${what}`, why);
  const dm = tableOf(settings.dm);
  const written = lower(settings.dmPolicy ?? dm.policy) ?? (type === "twitch" ? "allowlist" : "pairing");
  const policy = isOff(dm.enabled) ? "disabled" : written;
  const listed = listOf(settings.allowFrom ?? dm.allowFrom);
  const entries = [...listed, ...(policy === "pairing" ? paired(claw, account) : [])];
  const known = ["pairing", "allowlist", "open"].includes(policy);
  if (!known) leave(`dmPolicy ${policy}`, "paw lets nobody in, since whoever it lets in may also write in private.");
  const allow = known ? usersIn(claw, account, entries) : [];

  const groupPolicy =
    lower(settings.groupPolicy ?? tableOf(tableOf(claw.config.channels).defaults).groupPolicy) ?? "allowlist";
  const groups = groupPolicy === "disabled" ? [] : groupsOf(settings);
  const allow_chats = groups.flatMap(([id, rules]) => {
    if (isOff(rules.enabled) || isOff(rules.allow)) return [];
    const chat = bareId(type, id);
    if (account.platform.chat?.test(chat) && isOpen(account, rules, groupPolicy)) return chat;
    leave(`group ${id}`, "paw opens a group only by its id, and to all in it. Those in allow can use it there.");
    return [];
  });
  const groupOnly = textsOf(settings.groupAllowFrom).filter(
    (entry) => entry !== ANYONE && !allow.includes(bareId(type, entry)),
  );
  if (groupOnly.length > 0)
    leave(groupOnly.join(", "), "They could write only in groups. In paw they could write in private too.");
  const toolRules = toolRulesIn(settings);
  if (toolRules.length > 0) leave(toolRules.join(", "), UNMATCHED_RULE);

  if (policy !== "open") return { access: policy === "pairing" ? "pairing" : "allowlist", allow, allow_chats };
  const toAnyone = listed.includes(ANYONE) && listOf(shared.allowFrom ?? ANYONE).includes(ANYONE);
  const inAnyGroup = type === "nostr" || (groupPolicy === "open" && groups.length === 0 && groupOnly.length === 0);
  if (toAnyone && inAnyGroup) return { access: "open", allow, allow_chats };
  leave("dmPolicy open", 'It was not open to all everywhere, as access = "open" is. Strangers will be asked to pair.');
  return { access: "pairing", allow, allow_chats };
}

/** As dotted keys. */
const toolRulesIn = (table: Table): string[] =>
  tablesIn(table).flatMap(([key, below]) =>
    TOOL_RULES.includes(key) ? key : toolRulesIn(below).map((path) => `${key}.${path}`),
  );

function usersIn(claw: Installation, { name, type, platform }: Account, entries: unknown[]): string[] {
  const members = entries.flatMap((entry) => {
    const group = tableOf(tableOf(claw.config.accessGroups)[textOf(entry)?.match(/^accessGroup:(.+)/)?.[1] ?? ""]);
    const lists = tableOf(group.members);
    return group.type === "message.senders" ? [...listOf(lists[ANYONE]), ...listOf(lists[type])] : [entry];
  });
  const users = members.flatMap((entry) => {
    const text = textOf(entry);
    if (text && platform.user.test(bareId(type, text))) return bareId(type, text);
    if (typeof entry === "number")
      claw.plan.leave(
        "access",
        `${name}: a number near ${entry}`,
        "It is too long to be read exactly. Put it in quotes.",
      );
    else if (text && text !== ANYONE)
      claw.plan.leave("access", `${name}: ${text}`, "paw needs the user's id. Add it to allow, or let them pair.");
    return [];
  });
  return [...new Set(users)];
}

/** Once the database has entries, the files are no longer read, and may name someone who has since been removed. */
function paired(claw: Installation, { type, id }: Account): unknown[] {
  const rows = claw.state.channel_pairing_allow_entries;
  if (rows?.length)
    return rows.filter((row) => row.channel_key === type && row.account_id === id).map(({ entry }) => entry);
  const names = [`${type}-${id}`, ...(id === "default" ? [type] : [])];
  return names.flatMap((name) =>
    listOf(tableOf(claw.json("access", join(claw.folder, "credentials", `${name}-allowFrom.json`))).allowFrom),
  );
}

/** A Discord channel's rules are its server's, and then its own. */
function groupsOf({ groups, rooms, channels, guilds }: Table): [string, Table][] {
  const ofGuilds = tablesIn(guilds).flatMap(([guild, rules]): [string, Table][] => {
    const inside = tablesIn(rules.channels);
    return inside.length > 0 ? inside.map(([id, own]) => [id, { ...rules, ...own }]) : [[`server ${guild}`, rules]];
  });
  const listed = tablesIn(groups ?? rooms ?? channels);
  const common = Object.fromEntries(listed)[ANYONE];
  return [...listed.map(([id, own]): [string, Table] => [id, { ...common, ...own }]), ...ofGuilds];
}

function isOpen({ platform, settings }: Account, rules: Table, groupPolicy: string): boolean {
  const policy = lower(rules.groupPolicy) ?? groupPolicy;
  if (!["open", "allowlist"].includes(policy) || LIMITS.some((key) => rules[key] !== undefined)) return false;
  const senders = rules.users ?? rules.allowFrom ?? settings.groupAllowFrom;
  if (senders !== undefined) return listOf(senders).includes(ANYONE);
  return policy === "open" || platform.listedIsOpen === true;
}
