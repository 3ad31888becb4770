import { readFile, stat } from "node:fs/promises";
import { CommandError } from "../../contracts/errors.ts";
import type { CliContext, Printed } from "../../contracts/feature.ts";
import { decodeText } from "../../kit/decode.ts";
import { errorCode, errorMessage } from "../../kit/errors.ts";
import { oneLine } from "../../kit/text.ts";
import { CLI } from "../audit/api.ts";
import { Vault } from "../vault/api.ts";
import { type Foreign, readServer, serversIn } from "./foreign.ts";
import { withoutSecrets } from "./secrets.ts";
import { firstFault, MAX_SERVER_NAME, overlap, type settings } from "./settings.ts";

const MAX_FILE_BYTES = 16 * 1024 * 1024;

type Context = CliContext<typeof settings>;

interface Planned {
  name: string;
  server: Foreign;
  secrets: Map<string, string>;
  ignored: string[];
}

/** Adds tables to the end of the config, so all that is there stays as it was written. */
export async function importServers(context: Context): Promise<Printed> {
  const [file = ""] = context.args;
  const servers = await load(file).catch((error) => {
    throw new CommandError(
      `${file}: ${errorCode(error) === "ENOENT" ? "there is no such file" : errorMessage(error)}.`,
    );
  });
  const vault = new Vault(context);
  const stored = (await vault.list()).map(({ name }) => name);
  const planned: Planned[] = [];
  const skipped: { name: string; reason: string }[] = [];
  for (const [name, written] of Object.entries(servers)) {
    try {
      planned.push(plan(name, written, planned, stored, context));
    } catch (error) {
      skipped.push({ name: oneLine(name, 100), reason: errorMessage(error) });
    }
  }
  const refusals = skipped.map(({ name, reason }) => `Left out ${name}: ${reason}.`);
  if (planned.length === 0) throw new CommandError(refusals.join("\n"));

  for (const [name, value] of planned.flatMap(({ secrets }) => [...secrets]))
    await vault.set({ name, value, hosts: [] }, CLI);
  const applied = await context.editConfig(
    planned.map(({ name, server }) => {
      const filled = Object.entries(server).filter(([_, value]) => value && Object.keys(value).length > 0);
      return { path: ["mcp", name], value: Object.fromEntries(filled) };
    }),
  );
  const added = planned.map(({ name, server, secrets, ignored }) => ({
    name,
    ...server,
    secrets: [...secrets.keys()],
    ignored,
  }));
  const lines = added.map(({ name, secrets, ignored }) => {
    const kept = secrets.length > 0 ? ` Put in the vault: ${secrets.join(", ")}.` : "";
    return `Added [mcp.${name}].${kept}${ignored.length > 0 ? ` Not carried over: ${oneLine(ignored.join(", "), 200)}.` : ""}`;
  });
  return { text: [...lines, ...refusals, applied].join("\n"), data: { added, skipped } };
}

async function load(file: string): Promise<Record<string, unknown>> {
  if ((await stat(file)).size > MAX_FILE_BYTES) throw new Error("it is larger than 16 MiB");
  return serversIn(decodeText(await readFile(file)));
}

function plan(given: string, written: unknown, others: Planned[], stored: string[], context: Context): Planned {
  const taken = [...Object.keys(context.config.mcp), ...others.map(({ name }) => name)];
  const unaccented = given.normalize("NFKD").replace(/\p{M}/gu, "");
  const name = (unaccented.match(/[a-z\d]+/gi) ?? []).join("-").slice(0, MAX_SERVER_NAME);
  if (!name) throw new Error("its name needs some of the letters a to z");
  const rival = taken.find((other) => other === given || overlap(other, name));
  if (rival) throw new Error(`there is an [mcp.${rival}] already`);

  const { server: original, ignored } = readServer(written);
  const secrets = new Map<string, string>();
  const isUsed = (key: string): boolean =>
    stored.includes(key) || Boolean(context.environment.get(key)) || others.some((other) => other.secrets.has(key));
  const server = withoutSecrets(original, {
    keep(label, value) {
      const stem = (`MCP ${name} ${label}`.toUpperCase().match(/[A-Z\d]+/g) ?? []).join("_").slice(0, 60);
      let key = stem;
      for (let n = 2; isUsed(key) || secrets.has(key); n++) key = `${stem}_${n}`;
      secrets.set(key, value);
      return key;
    },
    needs(key) {
      // An unset one would keep paw from starting.
      if (!isUsed(key)) throw new Error(`it reads \${${key}}. Run \`paw secret set ${key}\`, then import again`);
    },
  });
  const fromVariable = "url" in original && original.url.startsWith("${");
  const fault = firstFault(name, fromVariable ? { ...original, url: "https://example.org" } : original, context.config);
  if (fault) throw new Error(fault);
  return { name, server, secrets, ignored };
}
