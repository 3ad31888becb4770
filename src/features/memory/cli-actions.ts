import { readFile, stat, writeFile } from "node:fs/promises";
import * as z from "zod";
import { CommandError, cannotCreate, EXIT } from "../../contracts/errors.ts";
import type { CliContext, Printed } from "../../contracts/feature.ts";
import { suggestion } from "../../contracts/settings.ts";
import { decodeText } from "../../kit/decode.ts";
import { errorMessage } from "../../kit/errors.ts";
import { describeIssues } from "../../kit/parse.ts";
import { columns, oneLine } from "../../kit/text.ts";
import { CLI } from "../audit/api.ts";
import { eraseWithLinked } from "./erase.ts";
import * as field from "./fields.ts";
import { browse, listHolders, redacted, spacesFor } from "./manage.ts";
import { add, change, newest, remove } from "./records.ts";
import { linkedTo } from "./spaces.ts";
import { exported, importAll, parseExport } from "./transfer.ts";
import { MAX_CONTENT_LENGTH } from "./types.ts";

const MAX_IMPORT_BYTES = 256 * 1024 * 1024;

const Whose = z.object({ holder: field.holder.optional(), agent: z.string().optional(), before: field.id.optional() });
const Details = z.object({
  category: field.category.optional(),
  importance: z.coerce.number().pipe(field.importance).optional(),
});

function read<T>(schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new CommandError(describeIssues(parsed.error), EXIT.usage);
  return parsed.data;
}

const missing = (number: number): CommandError =>
  new CommandError(`There is no memory ${number}. \`paw memory list\` shows them.`);

export async function holders({ store }: CliContext): Promise<Printed> {
  const holders = await listHolders(store);
  const rows = holders.map((row) => [
    oneLine(row.holder, 200),
    row.kind,
    row.agent,
    `${row.memories}`,
    row.linked.join(", "),
  ]);
  return {
    data: { holders },
    text: rows.length > 0 ? columns([["HOLDER", "KIND", "AGENT", "MEMORIES", "LINKED"], ...rows]) : "No memories.",
  };
}

export async function list(context: CliContext): Promise<Printed> {
  const { store, flags, args } = context;
  const { before, ...whose } = read(Whose, flags);
  const data = await browse(context, await spacesFor(store, whose), args.join(" "), before);
  const rows = data.memories.map(({ id, holder, agent, category, content }) =>
    [`${id}`, holder, agent, category, content].map((cell) => oneLine(cell, MAX_CONTENT_LENGTH)),
  );
  const table = rows.length > 0 ? columns([["ID", "HOLDER", "AGENT", "CATEGORY", "CONTENT"], ...rows]) : "No memories.";
  return { data, text: data.next === null ? table : `${table}\n\nAdd --before ${data.next} for older ones.` };
}

export async function create({ store, config, redact, flags, args: [holder, ...words] }: CliContext): Promise<Printed> {
  const New = Details.extend({ holder: field.holder, content: field.content, agent: z.string().default("default") });
  const draft = read(New, { ...flags, holder, content: redact(words.join(" ")) });
  const agents = Object.keys(config.agents);
  if (!agents.includes(draft.agent))
    throw new CommandError(`There is no agent named ${draft.agent}. ${suggestion(draft.agent, agents)}`, EXIT.usage);
  const scope = { ...draft, kind: flags.group ? "group" : "person" } as const;
  const [data] = await store.write((tx) => add(tx, scope, [{ ...draft, source: "owner" }]));
  return { data, text: data?.known ? `That is memory ${data.id} already.` : `Stored as memory ${data?.id}.` };
}

export async function edit({ store, redact, flags, args: [number, ...words] }: CliContext): Promise<Printed> {
  const content = words.length > 0 ? redact(words.join(" ")) : undefined;
  const to = read(Details.extend({ id: field.id, content: field.content.optional() }), {
    ...flags,
    id: number,
    content,
  });
  if (!(to.content ?? to.category ?? to.importance))
    throw new CommandError("Give a new text, --category or --importance.", EXIT.usage);
  const data = await store.write((tx) => change(tx, to.id, to));
  if (!data) throw missing(to.id);
  return { data: { ...data, content: redact(data.content) }, text: `Changed memory ${to.id}.` };
}

export async function forget({ store, args }: CliContext): Promise<Printed> {
  const data = read(z.object({ id: field.id }), { id: args[0] });
  if ((await store.write((tx) => remove(tx, "id = ? AND transcript IS NULL", data.id))) === 0) throw missing(data.id);
  return { data, text: `Forgot memory ${data.id}.` };
}

export async function save(context: CliContext): Promise<Printed> {
  const { store, flags, args } = context;
  const [file] = args;
  const all = await newest(store, await spacesFor(store, read(Whose, flags)), Number.MAX_SAFE_INTEGER);
  const memories = exported(redacted(context, all));
  const text = memories.map((memory) => JSON.stringify(memory)).join("\n");
  if (file === undefined) return { data: memories, text };
  await writeFile(file, `${text}\n`, { mode: 0o600 }).catch((error) => {
    throw cannotCreate(file, error);
  });
  return { data: { file, exported: memories.length }, text: `Exported ${memories.length} to ${file}.` };
}

export async function load({ store, config, redact, args: [file = ""] }: CliContext): Promise<Printed> {
  const text = await readText(file).catch((error) => {
    throw new CommandError(`Cannot read ${file}: ${errorMessage(error)}.`);
  });
  const memories = parseExport(text, file).map((memory) => ({ ...memory, content: redact(memory.content) }));
  const imported = await importAll(store, memories);
  const data = { imported, known: memories.length - imported };
  const strays = [...new Set(memories.map(({ agent }) => agent))].filter((name) => !Object.hasOwn(config.agents, name));
  const note = strays.length > 0 ? ` Those of ${oneLine(strays.join(", "), 200)} wait for an agent of that name.` : "";
  return { data, text: `Imported ${imported}, and skipped ${data.known} that were there already.${note}` };
}

async function readText(file: string): Promise<string> {
  if ((await stat(file)).size > MAX_IMPORT_BYTES) throw new Error("it is larger than 256 MiB. Split it between lines");
  return decodeText(await readFile(file));
}

export async function erase(context: CliContext): Promise<Printed> {
  const { user } = read(z.object({ user: field.holder }), { user: context.args[0] });
  if (!context.flags.yes) {
    const accounts = [user, ...(await linkedTo(context.store, user))].join(", ");
    throw new CommandError(`That erases all the data of ${accounts} for good. Add --yes to go on.`, EXIT.usage);
  }
  const erased = await eraseWithLinked(context, user, CLI);
  return { data: { erased }, text: `Erased ${erased.join(", ")}. Take them out of the config too, if it names them.` };
}
