// Reading the source, which is never written to.
import { constants, copyFileSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import BetterSqlite from "better-sqlite3";
import JSON5 from "json5";
import { CommandError } from "../../../contracts/errors.ts";
import { decodeText } from "../../../kit/decode.ts";
import { errorCode, errorMessage } from "../../../kit/errors.ts";
import type { Table } from "./values.ts";

const MAX_TEXT_BYTES = 8 * 1024 * 1024;

export const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

export const namesIn = (folder: string): string[] => (isFolder(folder) ? readdirSync(folder).sort() : []);

export function readText(file: string): string {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > MAX_TEXT_BYTES) throw new Error("it is larger than 8 MiB");
    return decodeText(readFileSync(file)).replace(/\r\n?/g, "\n");
  } catch (error) {
    const cause = errorCode(error) === "ENOENT" ? "there is no such file" : errorMessage(error);
    throw new CommandError(`Cannot read ${file}: ${cause}.`);
  }
}

export function readJson5(file: string): unknown {
  const text = readText(file);
  try {
    return JSON5.parse(text);
  } catch (error) {
    throw new CommandError(`Cannot read ${file}: ${errorMessage(error).replace("JSON5: ", "")}.`);
  }
}

/**
 * The rows that each query finds, by its table. A table that is not there is left out. It reads a copy, because SQLite
 * makes files beside a database even to read it.
 */
export function readTables<T extends string>(file: string, queries: Record<T, string>): Partial<Record<T, Table[]>> {
  if (!existsSync(file)) return {};
  const folder = mkdtempSync(join(tmpdir(), "paw-import-"));
  let db: BetterSqlite.Database | undefined;
  try {
    for (const suffix of ["", "-wal"]) {
      if (existsSync(file + suffix))
        copyFileSync(file + suffix, join(folder, `db${suffix}`), constants.COPYFILE_FICLONE);
    }
    db = new BetterSqlite(join(folder, "db"));
    const present = db.prepare("SELECT name FROM sqlite_master").pluck().all();
    const found: Partial<Record<T, Table[]>> = {};
    for (const table in queries) {
      if (present.includes(table))
        found[table] = db.prepare<[], Table>(`SELECT * FROM ${table} WHERE ${queries[table]}`).all();
    }
    return found;
  } catch (error) {
    throw new CommandError(`Cannot read ${file}: ${errorMessage(error)}. Stop OpenClaw, and try again.`);
  } finally {
    db?.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
