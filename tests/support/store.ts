// The database behind a `Paw`, on either engine.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import BetterSqlite from "better-sqlite3";
import pg from "pg";
import { inject } from "vitest";
import { createDatabase, postgresProgram, query } from "./postgres.ts";

/** The `store` of a test that is about SQLite's own files. */
export const SQLITE = {};

/** Resolves to a `store` on the run's PostgreSQL, or to nothing in a run on SQLite. */
export async function freshStore(onEnd) {
  const server = inject("postgres");
  if (!server) return undefined;
  const name = `paw_${randomUUID().slice(0, 8)}`;
  const url = await createDatabase(server, name);
  onEnd(() => query(server, `DROP DATABASE ${name} WITH (FORCE)`));
  return { url };
}

/** Runs one statement on a daemon's database. Returns a query's rows, or else `{ changes }`. */
export function sql(paw, text, ...params) {
  if (paw.store?.url) return onPostgres(paw.store.url, text, params);
  const db = new BetterSqlite(join(paw.home, "paw.db"));
  try {
    const statement = db.prepare(text);
    return statement.reader ? statement.all(...params) : statement.run(...params);
  } finally {
    db.close();
  }
}

/** Through psql, since the driver has no synchronous calls. */
function onPostgres(url, text, params) {
  const literal = (value) => (typeof value === "string" ? pg.escapeLiteral(value) : String(value));
  const statement = text.replaceAll("?", () => literal(params.shift()));
  const psql = (input) =>
    execFileSync(postgresProgram("psql"), ["-XAt", "-v", "ON_ERROR_STOP=1", url], {
      input,
      encoding: "utf8",
      env: { PGCLIENTENCODING: "UTF8" },
      maxBuffer: Number.POSITIVE_INFINITY,
    });
  if (!/^\s*SELECT\b|\bRETURNING\b/.test(text)) return { changes: Number(psql(statement).split(" ").at(-1)) };
  return JSON.parse(psql(`WITH found AS (${statement}) SELECT coalesce(json_agg(found), '[]') FROM found`));
}

/** Every row of every table, as one text. */
export function everythingStored(paw) {
  if (paw.store?.url) {
    const dump = ["--data-only", paw.store.url];
    return execFileSync(postgresProgram("pg_dump"), dump, { encoding: "utf8", maxBuffer: Number.POSITIVE_INFINITY });
  }
  const tables = sql(paw, "SELECT name FROM sqlite_schema WHERE type = 'table'");
  return JSON.stringify(tables.map(({ name }) => sql(paw, `SELECT * FROM ${name}`)));
}

/** No message can be stored while `work` runs. */
export async function withBrokenInbox(paw, work) {
  sql(paw, "ALTER TABLE inbox RENAME TO away");
  await work();
  sql(paw, "ALTER TABLE away RENAME TO inbox");
}
