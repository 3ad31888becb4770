// Every row of a SQLite file into PostgreSQL. Tables, columns and their order come from the engines' own catalogs.
import BetterSqlite from "better-sqlite3";
import { CommandError } from "../contracts/errors.ts";
import type { Conversion, Feature } from "../contracts/feature.ts";
import type { Reader, Tx } from "../contracts/store.ts";
import { errorMessage } from "../kit/errors.ts";
import { storable } from "../kit/text.ts";
import type { Engine, Statements } from "./engine.ts";
import { migrate, type Schema, withCore } from "./migrate.ts";
import { SqliteEngine } from "./sqlite.ts";

const BATCH_CHARACTERS = 2 * 1024 * 1024;

type Row = Record<string, unknown>;

export interface Transfer {
  tables: { name: string; rows: number; left_behind: number }[];
  notes: string[];
}

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** One transaction, tables included, which commits only when every count agrees. `file` is a scratch copy. */
export async function transfer(
  file: string,
  target: Engine,
  features: Feature[],
  onProgress: (fraction: number) => void,
): Promise<Transfer> {
  const schemas = withCore(features);
  const source = new SqliteEngine(file);
  // The engine neither streams rows nor reads 64-bit integers whole.
  const rows = new BetterSqlite(file, { readonly: true }).defaultSafeIntegers();
  try {
    await source.transact((sql) => migrate(source, sql, schemas));
    const counts = await countsOf(source);
    const countsWhenNew = await countsOfNew(`${file}.new`, schemas);
    const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
    return await target.transact(async (sql) => {
      await sql.script(`SET LOCAL idle_in_transaction_session_timeout = 0; ${target.lockSchema}`);
      await refuseUsed(sql, countsWhenNew);
      await migrate(target, sql, schemas);
      const conversions = await conversionsOf(features, source, sql);
      const converters: Conversion["rows"] = Object.assign({}, ...conversions.map((each) => each.rows));
      const tables: Transfer["tables"] = [];
      let read = 0;
      for (const name of await parentsFirst(sql, [...counts.keys()])) {
        const convert = converters[name] ?? ((row) => row);
        const left_behind = await copyTable(rows, sql, name, (row) => {
          onProgress(++read / total);
          return convert(row);
        });
        tables.push({ name, rows: (counts.get(name) ?? 0) - left_behind, left_behind });
        await continueSequences(source, sql, name);
      }
      for (const { name, rows: expected } of tables) {
        const found = await countOf(sql, name);
        if (found !== expected) throw new Error(`${name} has ${found} rows there, and should have ${expected}`);
      }
      return { tables, notes: conversions.flatMap(({ note }) => note ?? []) };
    });
  } finally {
    rows.close();
    await source.close();
  }
}

const countOf = async (reader: Reader, table: string): Promise<number> =>
  (await reader.get<{ count: number }>(`SELECT COUNT(*) AS count FROM ${quoted(table)}`))?.count ?? 0;

/** A virtual table is a search index, and its shadow tables hold it. PostgreSQL builds its own from the rows. */
async function countsOf(source: Reader): Promise<Map<string, number>> {
  const tables = await source.all<{ name: string }>(
    `SELECT name FROM pragma_table_list
     WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*' AND name <> 'schemas' ORDER BY name`,
  );
  return new Map(await Promise.all(tables.map(async ({ name }) => [name, await countOf(source, name)] as const)));
}

/** Some migrations put in a first row. */
async function countsOfNew(file: string, schemas: Schema[]): Promise<Map<string, number>> {
  const blank = new SqliteEngine(file);
  try {
    await blank.transact((sql) => migrate(blank, sql, schemas));
    return await countsOf(blank);
  } finally {
    await blank.close();
  }
}

/** paw's own tables may be there if they are as new, since any command makes them once `store.url` is set. */
async function refuseUsed(sql: Statements, countsWhenNew: Map<string, number>): Promise<void> {
  const tables = await sql.all<{ name: string }>(
    "SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema() AND tablename <> 'schemas' ORDER BY 1",
  );
  for (const { name } of tables) {
    const allowed = countsWhenNew.get(name);
    if (allowed !== undefined && (await countOf(sql, name)) <= allowed) continue;
    throw new CommandError(
      `The PostgreSQL database is not empty: see its table ${name}. Nothing was changed. Move into a new database.`,
    );
  }
  const others = `SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'`;
  if (tables.length > 0 && (await sql.get(others))) {
    throw new CommandError(
      "Something is connected to the PostgreSQL database, perhaps a running paw. Nothing was changed. Stop it first.",
    );
  }
}

async function conversionsOf(features: Feature[], source: Reader, sql: Statements): Promise<Conversion[]> {
  const tx: Tx = { ...sql, dialect: "postgres", afterCommit() {}, afterRollback() {} };
  const conversions: Conversion[] = [];
  for (const { toPostgres } of features) if (toPostgres) conversions.push(await toPostgres(source, tx));
  return conversions;
}

async function parentsFirst(sql: Reader, tables: string[]): Promise<string[]> {
  const references = await sql.all<{ child: string; parent: string }>(
    `SELECT child.relname AS child, parent.relname AS parent FROM pg_constraint
     JOIN pg_class child ON child.oid = conrelid JOIN pg_class parent ON parent.oid = confrelid
     WHERE contype = 'f' AND pg_table_is_visible(conrelid)`,
  );
  const seen = new Set<string>();
  const withParents = (table: string): string[] => {
    if (seen.has(table) || !tables.includes(table)) return [];
    seen.add(table);
    return [...references.flatMap(({ child, parent }) => (child === table ? withParents(parent) : [])), table];
  };
  return tables.flatMap(withParents);
}

/** Resolves to the number of rows that `convert` left behind. */
async function copyTable(
  source: BetterSqlite.Database,
  sql: Statements,
  name: string,
  convert: (row: Row) => Row | undefined,
): Promise<number> {
  const table = quoted(name);
  const stored = source.prepare<[string], string>("SELECT name FROM pragma_table_info(?)").pluck().all(name);
  const columns = stored.map(quoted).join(", ");
  // Through JSON, PostgreSQL reads each value as its column's type, whatever that is.
  const insert = `INSERT INTO ${table} (${columns}) OVERRIDING SYSTEM VALUE
    SELECT ${columns} FROM json_populate_recordset(CAST(NULL AS ${table}), CAST(? AS json))`;
  let [batch, leftBehind] = ["", 0];
  const flush = async (): Promise<void> => {
    if (batch) await sql.run(insert, `[${batch.slice(1)}]`);
    batch = "";
  };
  try {
    // A migration may have put rows in, and the source has those too.
    await sql.run(`DELETE FROM ${table}`);
    for (const row of source.prepare<[], Row>(`SELECT ${columns} FROM ${table}`).iterate()) {
      const converted = convert(row);
      if (converted) batch += `,${toJson(converted)}`;
      else leftBehind++;
      if (batch.length > BATCH_CHARACTERS) await flush();
    }
    await flush();
    return leftBehind;
  } catch (error) {
    throw new Error(`${name}: ${errorMessage(error)}`, { cause: error });
  }
}

const toJson = (row: Row): string =>
  JSON.stringify(Object.fromEntries(Object.entries(row).map(([column, value]) => [column, literal(value)])));

function literal(value: unknown): unknown {
  if (Buffer.isBuffer(value)) return `\\x${value.toString("hex")}`;
  if (typeof value === "bigint") return String(value);
  return typeof value === "string" ? storable(value) : value;
}

/** New rows are numbered after every id that was ever given, deleted ones included. */
async function continueSequences(source: Reader, sql: Statements, table: string): Promise<void> {
  const serials = await sql.all<{ name: string; sequence: string | null }>(
    `SELECT column_name AS name, pg_get_serial_sequence(quote_ident(table_name), column_name) AS sequence
     FROM information_schema.columns WHERE table_schema = current_schema() AND table_name = ?`,
    table,
  );
  for (const { name, sequence } of serials) {
    if (sequence === null) continue;
    await sql.get(
      `SELECT setval(?, GREATEST(MAX(${quoted(name)}), CAST(? AS BIGINT)) + 1, false) FROM ${quoted(table)}`,
      sequence,
      await lastIdGiven(source, table),
    );
  }
}

async function lastIdGiven(source: Reader, table: string): Promise<number> {
  if (!(await source.get("SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_sequence'"))) return 0;
  return (await source.get<{ seq: number }>("SELECT seq FROM sqlite_sequence WHERE name = ?", table))?.seq ?? 0;
}
