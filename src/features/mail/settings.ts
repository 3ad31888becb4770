import * as z from "zod";
import type { Configured } from "../../contracts/config.ts";
import type { CheckContext } from "../../contracts/feature.ts";
import { accountSettings } from "../../contracts/mail/account.ts";
import { oneOf, suggestion, table, text } from "../../contracts/settings.ts";

const PERMISSIONS = ["read", "draft", "send", "move", "delete"] as const;
export type Permission = (typeof PERMISSIONS)[number];

const account = table({
  ...accountSettings,
  smtp: accountSettings.smtp.optional(),
  permissions: z.array(oneOf(PERMISSIONS)).default(["read", "draft"]),
  agents: z.array(text).optional(),
});

export type MailAccount = z.output<typeof account>;

export const settings = { root: { mail: z.record(z.string(), account).default({}) } };

export function check({ mail, agents }: Configured<typeof settings>, { report }: CheckContext): void {
  for (const [name, own] of Object.entries(mail)) {
    if (!/^[\w-]{1,40}$/.test(name)) report(["mail", name], "must be named with up to 40 letters, digits, _ or -");
    if (own.permissions.includes("send") && !own.smtp) report(["mail", name, "smtp"], 'is missing. "send" needs it');
    for (const agent of own.agents?.filter((each) => !Object.hasOwn(agents, each)) ?? [])
      report(["mail", name, "agents"], `names no agent "${agent}". ${suggestion(agent, Object.keys(agents))}`);
  }
}
