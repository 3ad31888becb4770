import { plural } from "../../../kit/text.ts";
import { type Access, type Account, readAccess } from "./access.ts";
import { credential } from "./credentials.ts";
import type { Installation } from "./installation.ts";
import { bareId, PLATFORMS, UNLIKE } from "./platforms.ts";
import { isOff, slug, type Table, tableOf, tablesIn, textOf, textsOf, variableName } from "./values.ts";

export type Channel = Account & Access & { isDefault: boolean };

const NOT_CHANNELS = ["defaults", "modelByChannel"];
const TOKEN_KEYS = ["botToken", "tokenFile", "token", "accessToken", "privateKey", "nick"];

/** Each account becomes a channel: the default one under the platform's name, and others as `telegram-work`. */
export function readChannels(claw: Installation): Channel[] {
  const tables = tablesIn(claw.config.channels).filter(([type]) => !NOT_CHANNELS.includes(type));
  const channels = tables.flatMap(([type, table]) => {
    const accounts = accountsOf(claw, type, table);
    const first = accounts.find(({ id }) => id === (textOf(table.defaultAccount) ?? "default")) ?? accounts[0];
    return accounts.flatMap((account) => {
      const obstacle =
        isOff(table.enabled) || isOff(account.settings.enabled)
          ? "It is switched off."
          : account.platform.obstacle?.(account.settings);
      if (obstacle) return claw.plan.leave("channel", account.name, obstacle) ?? [];
      return { ...account, ...readAccess(claw, account), isDefault: account === first };
    });
  });
  for (const channel of channels) plan(claw, channel);
  readOwners(claw, channels);
  return channels;
}

function accountsOf(claw: Installation, type: string, { accounts, ...shared }: Table): Account[] {
  const platform = Object.hasOwn(PLATFORMS, type) ? PLATFORMS[type] : undefined;
  if (!platform) return claw.plan.leave("channel", type, UNLIKE[type] ?? "paw has no such channel.") ?? [];
  const named = tablesIn(accounts);
  const hasOwnBot = TOKEN_KEYS.some((key) => shared[key] !== undefined);
  if (named.length === 0 || (hasOwnBot && !named.some(([id]) => id === "default"))) named.unshift(["default", {}]);
  // Another account is another bot, so it never takes the default one's token.
  const inherited = Object.fromEntries(Object.entries(shared).filter(([key]) => !TOKEN_KEYS.includes(key)));
  return named.map(([id, own]) => {
    const dm = { ...tableOf(shared.dm), ...tableOf(own.dm) };
    // An account's own rules win, even where it writes them the old way and the platform's table the new way.
    const { policy, allowFrom } = tableOf(own.dm);
    const base = id === "default" ? shared : inherited;
    const settings = { ...base, dmPolicy: policy ?? base.dmPolicy, allowFrom: allowFrom ?? base.allowFrom, ...own, dm };
    return { name: id === "default" ? type : `${type}-${slug(id)}`, type, id, platform, settings, shared };
  });
}

function plan(claw: Installation, { name, type, id, platform, settings, access, allow, allow_chats }: Channel): void {
  const secrets = Object.entries(platform.secrets(settings)).map(([key, places]) => {
    const [usual] = places.variables;
    const found =
      id === "default"
        ? credential(claw, usual, places)
        : credential(claw, variableName(usual, id), { ...places, variables: [] });
    return [key, found];
  });
  const who = [
    `Access: ${access}.`,
    allow.length > 0 && `Allowed, in private and in any group that the bot is in: ${allow.join(", ")}.`,
    allow_chats.length > 0 && `Open to all in ${plural(allow_chats.length, "group")}.`,
  ];
  claw.plan.people.push(...allow.map((user) => `${name}:${user}`));
  claw.plan.settings.push({
    kind: "channel",
    name,
    table: ["channels", name],
    whole: true,
    values: { type, ...platform.values(settings), access, allow, allow_chats },
    secrets: Object.fromEntries(secrets),
    note: who.filter(Boolean).join(" "),
  });
}

/** Being an owner gave no access there, as it does in paw. So it moves only to where they are let in, or could pair. */
function readOwners(claw: Installation, channels: Channel[]): void {
  for (const written of textsOf(tableOf(claw.config.commands).ownerAllowFrom)) {
    const owners = channels.flatMap(({ name, type, platform, access, allow }) => {
      const user = bareId(type, written);
      // Without its platform, an id could be a stranger's on another one.
      const meant = written.toLowerCase().startsWith(`${type}:`) || (user === written && allow.includes(user));
      return meant && platform.user.test(user) && (access !== "allowlist" || allow.includes(user))
        ? `${name}:${user}`
        : [];
    });
    if (owners.length === 0) claw.plan.leave("access", `owner ${written}`, "No channel that moves lets this id in.");
    claw.plan.owners.push(...owners);
  }
}

/** The channel that stands for an account, or for a platform's default one. */
export const channelFor = (
  channels: Channel[],
  type: string | undefined,
  account: string | undefined,
): Channel | undefined =>
  channels.find(
    (channel) => channel.type === type && (account === undefined ? channel.isDefault : channel.id === account),
  );

/** `-100123:topic:7` as a chat and a thread. */
export function chatIn(type: string, written: string): { chat: string; thread?: string } {
  const id = bareId(type, written);
  const [, chat = id, thread] = id.match(/^(-?\d+):(?:topic:)?(\d+)$/) ?? [];
  return thread ? { chat, thread } : { chat };
}
