import type { Host } from "../../contracts/host.ts";
import type { Line } from "../../contracts/mail/dial.ts";
import { agentsOver, type Turn } from "../../contracts/turn.ts";
import type { MailAccount, Permission, settings } from "./settings.ts";

export type MailHost = Host<typeof settings>;
type Named = MailAccount & { key: string };

/** One tool call, on an account that permits it. */
export interface Job {
  host: MailHost;
  turn: Turn;
  account: Named;
  line: Line;
}

/** Work that is handed on may use an account only if every agent on its way may. */
export const accountsFor = ({ config }: MailHost, turn: Turn, permission: Permission): Named[] =>
  Object.entries(config.mail)
    .map(([key, account]) => ({ ...account, key }))
    .filter(({ permissions }) => permissions.includes(permission))
    .filter(({ agents }) => !agents || agentsOver(turn).every((agent) => agents.includes(agent)));

/** With several accounts, none is guessed: an id means another mail in each. */
export function pickAccount(host: MailHost, turn: Turn, permission: Permission, key: string | undefined): Named {
  const usable = accountsFor(host, turn, permission);
  const names = Object.keys(host.config.mail);
  const wanted = key ?? (names.length === 1 ? names[0] : undefined);
  const found = usable.find((account) => account.key === wanted);
  if (found) return found;
  const choices = `Accounts with the "${permission}" permission: ${usable.map(({ key }) => key).join(", ") || "none"}.`;
  throw new Error(
    wanted === undefined
      ? `Name the account. ${choices}`
      : `The owner has not allowed that for "${wanted}". ${choices}`,
  );
}
