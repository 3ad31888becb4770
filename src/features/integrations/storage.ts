// An extension's records.
import { isDeepStrictEqual } from "node:util";
import type { Host } from "../../contracts/host.ts";
import { holdLock, type Reader } from "../../contracts/store.ts";
import { isUntrusted, type ToolContext, type ToolResult } from "../../contracts/tool.ts";
import type { Distrust } from "../../contracts/turn.ts";
import { isRecord, parseJson } from "../../kit/parse.ts";
import { clip } from "../../kit/text.ts";
import { holdsNewLink } from "../injection/api.ts";
import type { Skill } from "../skills/api.ts";
import type { QueryInput, RecordInput, SetInput } from "./inputs.ts";
import type { Extension } from "./types.ts";

export const QUOTA_BYTES = 5 * 1024 * 1024;
const MAX_RECORDS = 5000;
const MAX_RECORD_BYTES = 16 * 1024;
const MAX_RESULT_LENGTH = 24_000;
const SHOWN = { rows: 100, columns: 12, length: 300 };
const ONE = "skill = ? AND collection = ? AND id = ?";

interface Row {
  id: string;
  data: string;
  /** Set if it was written after reading untrusted content. */
  distrust: Distrust | null;
}

function fieldsOf({ data }: Row): Record<string, unknown> {
  const fields = parseJson(data);
  return isRecord(fields) ? fields : {};
}

const lineOf = ({ id, data }: Pick<Row, "id" | "data">): string => `{"id":${JSON.stringify(id)},"data":${data}}`;
const distrustOf = (rows: Row[]): Distrust | undefined =>
  (["suspect", "outside"] as const).find((level) => rows.some(({ distrust }) => distrust === level));

/** The links of an "outside" record are followed unasked, as a feed's must be. So none may be the model's own work. */
function distrustOfNew(host: Host, line: string, context: ToolContext): Distrust | null {
  if (!context.past.readings.some(isUntrusted)) return null;
  return holdsNewLink(line, context, host.tools()) ? "suspect" : "outside";
}

const newest = (reader: Reader, skill: string, table: string, limit: number): Promise<Row[]> =>
  reader.all(
    "SELECT id, data, distrust FROM skill_records WHERE skill = ? AND collection = ? ORDER BY updated_at DESC, id LIMIT ?",
    skill,
    table,
    limit,
  );

const usageOf = (reader: Reader, skill: string): Promise<{ collection: string; count: number; bytes: number }[]> =>
  reader.all(
    "SELECT collection, COUNT(*) AS count, SUM(bytes) AS bytes FROM skill_records WHERE skill = ? GROUP BY collection",
    skill,
  );

const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);

export function set(host: Host, skill: Skill, { table, id, data }: SetInput, context: ToolContext): ToolResult {
  const text = JSON.stringify(data, (_key, value) => (typeof value === "string" ? host.redact(value) : value));
  const bytes = Buffer.byteLength(id + text);
  if (bytes > MAX_RECORD_BYTES) throw new Error(`A record can have ${MAX_RECORD_BYTES} bytes, and this has ${bytes}.`);
  const distrust = distrustOfNew(host, lineOf({ id, data: text }), context);
  return {
    text: `Stored ${id} in ${table}.`,
    async commit(tx) {
      await holdLock(tx, `records ${skill.id}`);
      await tx.run(
        `INSERT INTO skill_records (skill, collection, id, data, bytes, distrust, updated_at) VALUES (?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (skill, collection, id) DO UPDATE
         SET data = excluded.data, bytes = excluded.bytes, distrust = excluded.distrust, updated_at = excluded.updated_at`,
        ...[skill.id, table, id, text, bytes, distrust, Date.now()],
      );
      const usage = await usageOf(tx, skill.id);
      if (sum(usage.map(({ count }) => count)) > MAX_RECORDS || sum(usage.map((each) => each.bytes)) > QUOTA_BYTES) {
        throw new Error(`the storage of ${skill.id} is full, at ${MAX_RECORDS} records or 5 MiB. Delete some first.`);
      }
      host.changed(tx);
    },
  };
}

const find = ({ store }: Host, skill: Skill, { table, id }: RecordInput): Promise<Row | undefined> =>
  store.get(`SELECT id, data, distrust FROM skill_records WHERE ${ONE}`, skill.id, table, id);

export async function get(host: Host, skill: Skill, input: RecordInput): Promise<ToolResult> {
  const row = await find(host, skill, input);
  return row
    ? { text: lineOf(row), distrust: distrustOf([row]) }
    : { text: `${input.table} has no record ${input.id}.` };
}

export async function remove(host: Host, skill: Skill, input: RecordInput): Promise<ToolResult> {
  const { table, id } = input;
  if (!(await find(host, skill, input))) return { text: `${table} has no record ${id}.` };
  return {
    text: `Deleted ${id} from ${table}.`,
    async commit(tx) {
      await tx.run(`DELETE FROM skill_records WHERE ${ONE}`, skill.id, table, id);
      host.changed(tx);
    },
  };
}

export async function query(
  { store }: Host,
  skill: Skill,
  { table, filter = {}, offset = 0 }: QueryInput,
): Promise<ToolResult> {
  const matches = (await newest(store, skill.id, table, MAX_RECORDS)).filter((row) => {
    const fields: Record<string, unknown> = { id: row.id, ...fieldsOf(row) };
    return Object.entries(filter).every(([name, value]) => isDeepStrictEqual(fields[name], value));
  });
  let room = MAX_RESULT_LENGTH;
  const shown = matches.slice(offset).filter((row) => {
    room -= lineOf(row).length + 1;
    return room >= 0;
  });
  const next = offset + shown.length;
  const more = next < matches.length ? ` For more, query again with offset ${next}.` : "";
  return {
    text: [`${matches.length} found, newest first.${more}`, ...shown.map(lineOf)].join("\n"),
    distrust: distrustOf(shown),
  };
}

/** For the extension's page. A table that an update has dropped is shown while it holds anything. */
export async function overviewOf(reader: Reader, { id, storage }: Skill): Promise<Pick<Extension, "tables" | "bytes">> {
  const usage = await usageOf(reader, id);
  const tables: Extension["tables"] = [];
  for (const name of new Set([...(storage?.tables ?? []), ...usage.map(({ collection }) => collection)])) {
    const records = (await newest(reader, id, name, SHOWN.rows)).map(
      (row) => new Map(Object.entries({ id: row.id, ...fieldsOf(row) })),
    );
    const columns = [...new Set(records.flatMap((fields) => [...fields.keys()]))].slice(0, SHOWN.columns);
    const cell = (value: unknown = ""): string =>
      clip(typeof value === "string" ? value : JSON.stringify(value), SHOWN.length);
    const rows = records.map((fields) => columns.map((column) => cell(fields.get(column))));
    tables.push({
      name,
      count: usage.find(({ collection }) => collection === name)?.count ?? 0,
      columns: columns.map(cell),
      rows,
    });
  }
  return { tables, bytes: sum(usage.map(({ bytes }) => bytes)) };
}
