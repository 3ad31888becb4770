import { CommandError } from "../../contracts/errors.ts";
import type { CliCommand, CliContext, Printed } from "../../contracts/feature.ts";
import { MIN_SECRET_LENGTH } from "../../kit/redactor.ts";
import { columns } from "../../kit/text.ts";
import { CLI } from "../audit/api.ts";
import { VaultInputError } from "./errors.ts";
import { findKey, KEY_VARIABLE, keyFile } from "./key.ts";
import { NUDGE_PATH } from "./types.ts";
import { checkedHosts, Vault } from "./vault.ts";

async function set(context: CliContext): Promise<Printed> {
  const { args, flags, home } = context;
  const [name = ""] = args;
  if (name.includes("=")) {
    throw new VaultInputError("The value goes on standard input, which keeps it out of your shell's history.");
  }
  const hosts = checkedHosts({ name, hosts: Array.isArray(flags.host) ? flags.host.map(String) : [] });
  const value = await (await import("./read-value.ts")).readValue(`Value of ${name} (not shown): `);
  if (!value.trim())
    throw new VaultInputError(`The value is empty. It goes on standard input: paw secret set ${name} < FILE`);
  const hadKey = findKey(context) !== undefined;
  const grant = await (await import("../integrations/api.ts")).grantOnSet(context, name, { actor: CLI });
  let granted = "";
  const data = await new Vault(context).set({ name, hosts, value }, CLI, async (tx) => {
    granted = await grant(tx);
  });
  await context.nudge(NUDGE_PATH);
  const lines = [
    hosts.length > 0
      ? `Stored ${name}. An owner's agent can send it to ${hosts.join(", ")} as {${name}}.`
      : granted
        ? `Stored ${name}. It has no --host, so fetch cannot send it.`
        : `Stored ${name}. It has no --host, so only the config can use it, as \${${name}}, from the next start.`,
    granted,
    value.trim().length < MIN_SECRET_LENGTH && `It is under ${MIN_SECRET_LENGTH} characters, too short to be redacted.`,
    !hadKey &&
      `Made the vault's key, ${keyFile(home)}. Keep a copy. A daemon that has ${KEY_VARIABLE} will not use it.`,
  ];
  return { data, text: lines.filter(Boolean).join("\n") };
}

async function list(context: CliContext): Promise<Printed> {
  const secrets = await new Vault(context).list();
  const rows = secrets.map(({ name, hosts, updated_at }) => [
    name,
    new Date(updated_at).toISOString(),
    hosts.join(", "),
  ]);
  const text = rows.length > 0 ? columns([["NAME", "SET AT", "HOSTS"], ...rows]) : "The vault is empty.";
  return { data: { secrets }, text };
}

async function remove(context: CliContext): Promise<Printed> {
  const [name = ""] = context.args;
  const removed = await new Vault(context).remove(name, CLI);
  if (!removed) throw new CommandError("There is no such secret. `paw secret list` shows their names.");
  await context.nudge(NUDGE_PATH);
  return { data: { name }, text: `Removed ${name}.` };
}

export const cli: CliCommand[] = [
  {
    usage: "secret set <name>",
    description: "Store or replace a secret. Its value comes on standard input",
    flags: { "--host <host[:port]>...": "where agents may send it; repeat for more" },
    storeOnly: true,
    run: set,
  },
  { usage: "secret list", description: "Show the secrets' names and hosts", storeOnly: true, run: list },
  { usage: "secret remove <name>", description: "Delete a secret", storeOnly: true, run: remove },
];
