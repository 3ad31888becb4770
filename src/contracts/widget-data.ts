// Reads a widget's data as a model writes it.
import * as z from "zod";
import { describeIssues, isRecord } from "../kit/parse.ts";
import { clip } from "../kit/text.ts";
import { RefusedError } from "./errors.ts";
import { FIELD_TYPES, type FieldType, type Output } from "./widget.ts";

interface Field {
  key: string;
  label: string;
  type: FieldType;
}

const MAX_ROWS = 100;
const MAX_COLUMNS = 12;
const MAX_CELL_LENGTH = 500;

const string = z.string().transform((value) => clip(value, MAX_CELL_LENGTH));
const cell = z.union([string, z.number(), z.boolean(), z.null()], "must be text or a number");
export const text = cell.transform((value) => String(value ?? ""));
const type = z.enum(FIELD_TYPES).optional().catch(undefined);
export const list = <T>(item: z.ZodType<T>, max = MAX_ROWS): z.ZodType<T[]> =>
  z.array(item).max(max, `may have ${max} items`);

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

export function parseData<T>(schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (error) throw new RefusedError(`Wrong data: ${clip(describeIssues(error), 1000)}`);
  return data;
}

/** A column or a pair that names one of the `fields`, by key or label, takes that field's label and type. */
export function outputOf(type: Output["type"], title: string, data: unknown, fields: Field[] = []): Output {
  const fieldFor = (name: string): Field | undefined =>
    fields.find(({ key, label }) => [key, label].some((each) => each.toLowerCase() === name.toLowerCase()));
  if (type === "status") return { type, title, data: parseData(status, data) };
  if (type === "metric") return { type, title, data: parseData(metric, data) };
  if (type === "log") return { type, title, data: parseData(log, data) };
  if (type === "kv") {
    const pairs = parseData(kv, data).pairs.map(({ key, value, type }) => {
      const field = fieldFor(key);
      return { key: field?.label ?? key, value, type: type ?? field?.type ?? "text" };
    });
    return { type, title, data: { pairs } };
  }
  const written = parseData(table, data);
  const columns = (written.columns ?? fields.slice(0, MAX_COLUMNS)).map(({ key, label, type }) => {
    const field = fieldFor(key);
    return { keys: [key, field?.key ?? key], label: label ?? field?.label ?? key, type: type ?? field?.type ?? "text" };
  });
  if (columns.length === 0) throw new RefusedError("Wrong data: a table needs columns.");
  const rows = written.rows.map((row) => {
    if (Array.isArray(row)) {
      if (row.length > columns.length)
        throw new RefusedError(`Wrong data: a row has more than the ${columns.length} columns.`);
      return columns.map((_, at) => row[at] ?? null);
    }
    return columns.map(
      ({ keys, label }) => Object.entries(row).find(([key]) => [...keys, label].includes(key))?.[1] ?? null,
    );
  });
  return { type, title, data: { columns: columns.map(({ label, type }) => ({ label, type })), rows } };
}

/** Do this before the data is read and cut, since half a secret would not be recognised. */
export const withoutSecrets = <T extends object>(data: T, redact: (text: string) => string): T =>
  JSON.parse(JSON.stringify(data), (_key, value) => (typeof value === "string" ? redact(value) : value));
