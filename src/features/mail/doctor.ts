import { type DoctorContext, explain, type Finding, fail, ok, skip, warn } from "../../contracts/doctor.ts";
import { withImap } from "../../contracts/mail/imap.ts";
import { probeSmtp, tlsWarnings } from "../../contracts/mail/sign-in.ts";
import { type Identity, type ProbeContext, probe } from "../../contracts/probe.ts";
import { foldersOf, specialFolder } from "./mailbox.ts";
import type { MailAccount, settings } from "./settings.ts";

const FOLDER_FOR = [
  ["draft", "Drafts"],
  ["send", "Sent"],
  ["delete", "Trash"],
] as const;

export async function examine({ config, network }: DoctorContext<typeof settings>): Promise<Finding[]> {
  const findings = Object.entries(config.mail).map(async ([name, account]) => {
    const subject = `mail.${name}`;
    const fallback = `Check [${subject}] and the network.`;
    const warnings = (texts: string[] = []): Finding[] =>
      texts.map((text) => warn(subject, ...explain(text, fallback)));
    const cleartext = warnings(tlsWarnings(account));
    const probed = network && (await probe({ probe: signIn }, account, network));
    if (!probed) return [skip(subject, "not tried while offline"), ...cleartext];
    if (!probed.ok) return [fail(subject, ...explain(probed.problem, fallback)), ...cleartext];
    const may = account.permissions.join(", ") || "do nothing";
    return [
      ok(subject, `signs in as ${probed.identity}; agents may ${may}`),
      ...warnings(probed.warnings),
      ...cleartext,
    ];
  });
  return (await Promise.all(findings)).flat();
}

async function signIn(account: MailAccount, context: ProbeContext): Promise<Identity> {
  const folders = await withImap(account, context, foldersOf);
  if (account.permissions.includes("send")) await probeSmtp(account, context);
  const warnings = FOLDER_FOR.filter(
    ([may, use]) => account.permissions.includes(may) && !specialFolder(folders, use),
  ).map(([may, use]) => `there is no ${use} folder, which "${may}" uses. Create it in your mail program`);
  return { identity: account.address, warnings };
}
