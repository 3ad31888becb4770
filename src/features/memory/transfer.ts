// The file that `paw memory export` writes and `import` reads: a JSON object a line.
import * as z from "zod";
import { CommandError } from "../../contracts/errors.ts";
import type { Store } from "../../contracts/store.ts";
import { describeIssues, isRecord, parseJson } from "../../kit/parse.ts";
import { sleep } from "../../kit/time.ts";
import * as field from "./fields.ts";
import { add, BATCH, type Draft } from "./records.ts";
import { type Memory, type Scope, SOURCES } from "./types.ts";

const MAX_PROBLEMS = 10;

const word = <T extends z.ZodType>(schema: T): z.ZodType<z.output<T>> =>
  z.preprocess((value) => (typeof value === "string" ? value.trim().toLowerCase() : value), schema);

const time = z
  .string()
  .trim()
  .overwrite((text) => text.replace(" ", "T").replace(/([+-]\d\d)(\d\d)$/, "$1:$2"))
  .pipe(z.union([z.iso.datetime({ offset: true }), z.iso.date()], "must be like 2026-01-31 or 2026-01-31T09:00:00Z"))
  .transform((text) => Date.parse(text));

/** Strict, because a misspelt `kind` or `agent` would hand a memory to someone else. */
const Line = z.strictObject({
  holder: field.holder,
  kind: word(field.kind).default("person"),
  agent: z.string().trim().min(1).max(200).default("default"),
  content: field.content,
  category: word(field.category).optional(),
  importance: z.preprocess((value) => (typeof value === "string" ? Number(value) : value), field.importance).optional(),
  source: word(z.enum(SOURCES)).default("import"),
  author: field.holder.optional(),
  untrusted: z.boolean().optional(),
  created_at: time.optional(),
  updated_at: time.optional(),
});

/** Oldest first, which is the order to import them in. */
export function exported(newestFirst: Memory[]): object[] {
  return newestFirst.toReversed().map(({ id: _id, author, untrusted, ...memory }) => ({
    ...memory,
    author: author || undefined,
    untrusted: untrusted || undefined,
    created_at: new Date(memory.created_at).toISOString(),
    updated_at: new Date(memory.updated_at).toISOString(),
  }));
}

/** All of a file's memories, or else an error that names each bad line. One JSON array or object is read too. */
export function parseExport(text: string, file: string): (Scope & Draft)[] {
  const whole = parseJson(text.trim());
  const items =
    whole === undefined
      ? text.split("\n").flatMap((line, at) => (line.trim() ? { at: `:${at + 1}`, value: parseJson(line.trim()) } : []))
      : [whole].flat().map((value: unknown, at) => ({ at: `, item ${at + 1}`, value }));
  const problems: string[] = [];
  const memories = items.flatMap(({ at, value }) => {
    const parsed = isRecord(value) ? Line.safeParse(withoutBlanks(value)) : undefined;
    if (parsed?.success) return parsed.data;
    const why = parsed
      ? describeIssues(parsed.error)
      : 'not a JSON object such as {"holder":"telegram:1001","content":"…"}';
    problems.push(`${file}${at}: ${why}`);
    return [];
  });
  if (problems.length === 0) return memories;
  const more = problems.length > MAX_PROBLEMS ? [`… and ${problems.length - MAX_PROBLEMS} more.`] : [];
  throw new CommandError([...problems.slice(0, MAX_PROBLEMS), ...more, "Nothing was imported."].join("\n"));
}

const withoutBlanks = (record: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(record).filter(([, value]) => value !== null && value !== ""));

/** Resolves to how many were new. The others are left as they are, so an import that broke off can be run again. */
export async function importAll(store: Store, memories: (Scope & Draft)[]): Promise<number> {
  const byScope = new Map<string, { scope: Scope; drafts: Draft[] }>();
  for (const { kind, holder, agent, ...draft } of memories) {
    const key = JSON.stringify([kind, holder, agent]);
    byScope.get(key)?.drafts.push(draft) ?? byScope.set(key, { scope: { kind, holder, agent }, drafts: [draft] });
  }
  let added = 0;
  for (const { scope, drafts } of byScope.values()) {
    for (let at = 0; at < drafts.length; at += BATCH) {
      const began = Date.now();
      const stored = await store.write((tx) => add(tx, scope, drafts.slice(at, at + BATCH)));
      added += stored.filter(({ known }) => !known).length;
      // A daemon beside this process needs a gap in which to get SQLite's one lock.
      await sleep(Math.min(Date.now() - began, 50));
    }
  }
  return added;
}
