// What `skill_output` takes, and keeps for the dashboard.
import * as z from "zod";
import type { Host } from "../../contracts/host.ts";
import type { Reader } from "../../contracts/store.ts";
import type { ToolContext, ToolResult } from "../../contracts/tool.ts";
import type { Output } from "../../contracts/widget.ts";
import { describeIssues, isRecord } from "../../kit/parse.ts";
import { clip } from "../../kit/text.ts";
import { FIELD_TYPES, type Skill, type Widget } from "../skills/api.ts";
import type { OutputInput } from "./inputs.ts";
import type { FilledWidget } from "./types.ts";

const MAX_BYTES = 64 * 1024;
const MAX_ROWS = 100;
const MAX_COLUMNS = 12;
const MAX_CELL_LENGTH = 500;

const string = z.string().transform((value) => clip(value, MAX_CELL_LENGTH));
const cell = z.union([string, z.number(), z.boolean(), z.null()], "must be text or a number");
const text = cell.transform((value) => String(value ?? ""));
const type = z.enum(FIELD_TYPES).optional().catch(undefined);
const list = <T>(item: z.ZodType<T>, max = MAX_ROWS): z.ZodType<T[]> => z.array(item).max(max, `may have ${max} items`);

const status = z.object({ icon: text.optional(), text, badge: text.optional() });
const metric = z.object({ value: cell, unit: text.optional(), change: cell.optional(), trend: text.optional() });
const log = z.object({ entries: list(z.object({ time: cell.optional(), text, level: text.optional() })) });
const kv = z.object({ pairs: list(z.object({ key: text, value: cell, type })) });
const column = z.preprocess(
  (value) => (isRecord(value) ? { ...value, key: value.key ?? value.label } : { key: value }),
  z.object({ key: text, label: text.optional(), type }),
);
const table = z.object({
  columns: list(column, MAX_COLUMNS).optional(),
  rows: list(
    z.union(
      [list(cell, MAX_COLUMNS), z.record(z.string(), cell)],
      `must be a list of up to ${MAX_COLUMNS} texts or numbers`,
    ),
  ),
});

function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (error) throw new Error(`Wrong data: ${clip(describeIssues(error), 1000)}`);
  return data;
}

/** A column or a pair that names one of the manifest's fields, by key or label, takes that field's label and type. */
export function outputOf({ widget_type: type, title: given, data }: OutputInput, widget: Widget): Output {
  const title = given ?? widget.title;
  const fieldFor = (name: string): Widget["fields"][number] | undefined =>
    widget.fields.find(({ key, label }) => [key, label].some((each) => each.toLowerCase() === name.toLowerCase()));
  if (type === "status") return { type, title, data: parse(status, data) };
  if (type === "metric") return { type, title, data: parse(metric, data) };
  if (type === "log") return { type, title, data: parse(log, data) };
  if (type === "kv") {
    const pairs = parse(kv, data).pairs.map(({ key, value, type }) => {
      const field = fieldFor(key);
      return { key: field?.label ?? key, value, type: type ?? field?.type ?? "text" };
    });
    return { type, title, data: { pairs } };
  }
  const written = parse(table, data);
  const columns = (written.columns ?? widget.fields.slice(0, MAX_COLUMNS)).map(({ key, label, type }) => {
    const field = fieldFor(key);
    return { keys: [key, field?.key ?? key], label: label ?? field?.label ?? key, type: type ?? field?.type ?? "text" };
  });
  if (columns.length === 0) throw new Error("Wrong data: a table needs columns.");
  const rows = written.rows.map((row) => {
    if (Array.isArray(row)) {
      if (row.length > columns.length)
        throw new Error(`Wrong data: a row has more than the ${columns.length} columns.`);
      return columns.map((_, at) => row[at] ?? null);
    }
    return columns.map(
      ({ keys, label }) => Object.entries(row).find(([key]) => [...keys, label].includes(key))?.[1] ?? null,
    );
  });
  return { type, title, data: { columns: columns.map(({ label, type }) => ({ label, type })), rows } };
}

export function show(host: Host, { id, widget }: Skill, input: OutputInput, { turn }: ToolContext): ToolResult {
  if (!widget) throw new Error(`The skill ${id} has no widget.`);
  // Redacted before it is cut, since half a secret would not be recognised.
  const redacted = JSON.parse(JSON.stringify(input), (_key, value) =>
    typeof value === "string" ? host.redact(value) : value,
  );
  const output = JSON.stringify(outputOf(redacted, widget));
  if (Buffer.byteLength(output) > MAX_BYTES) throw new Error(`A widget can hold ${MAX_BYTES} bytes. Show less.`);
  return {
    text: "The widget is updated.",
    async commit(tx) {
      await tx.run(
        `INSERT INTO skill_widgets (skill, output, updated_at) VALUES (?, ?, ?)
         ON CONFLICT (skill) DO UPDATE SET output = excluded.output, updated_at = excluded.updated_at`,
        ...[id, output, Date.now()],
      );
      await tx.run("UPDATE skill_refreshes SET filled = 1 WHERE skill = ? AND errand = ?", id, turn.id);
      host.changed(tx);
    },
  };
}

export async function allWidgets(reader: Reader): Promise<Map<string, FilledWidget>> {
  const rows = await reader.all<{ skill: string; output: string; updated_at: number }>("SELECT * FROM skill_widgets");
  return new Map(rows.map(({ skill, output, updated_at }) => [skill, { ...JSON.parse(output), updated_at }]));
}
