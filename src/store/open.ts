import { existsSync } from "node:fs";
import { join } from "node:path";
import { CommandError } from "../contracts/errors.ts";
import { errorMessage } from "../kit/errors.ts";
import { Database } from "./database.ts";
import type { Engine } from "./engine.ts";
import { migrate, type Schema } from "./migrate.ts";
import { coreMigrations } from "./schema.ts";
import { SqliteEngine } from "./sqlite.ts";

export interface StoreOptions {
  home: string;
  /** PostgreSQL's address. Without one, the store is SQLite in `home`. */
  url?: string;
  features: Schema[];
  /** Refuse a PostgreSQL database that another daemon is using. */
  asDaemon?: boolean;
}

export const sqliteFile = (home: string): string => join(home, "paw.db");

export async function openDatabase({ home, url, features, asDaemon }: StoreOptions): Promise<Database> {
  const postgres = url === undefined ? undefined : new (await import("./postgres.ts")).PostgresEngine(url);
  const database = new Database(postgres ?? openSqlite(sqliteFile(home)));
  try {
    if (asDaemon && postgres && !(await postgres.lockForDaemon())) {
      throw new CommandError("Another paw is already running on this PostgreSQL database. Stop it first.");
    }
    await migrate(database.engine, [{ name: "core", migrations: coreMigrations }, ...features]);
    return database;
  } catch (error) {
    await database.close();
    return database.rethrow(error);
  }
}

/** For looking only: nothing is created or migrated. `undefined` while there is no database. */
export async function openUnchanged({ home, url }: Pick<StoreOptions, "home" | "url">): Promise<Database | undefined> {
  if (url !== undefined) return new Database(new (await import("./postgres.ts")).PostgresEngine(url));
  return existsSync(sqliteFile(home)) ? new Database(openSqlite(sqliteFile(home))) : undefined;
}

function openSqlite(file: string): Engine {
  try {
    return new SqliteEngine(file);
  } catch (error) {
    throw new CommandError(
      `Cannot open ${file}: ${errorMessage(error)}. Check the file, its owner and the free space.`,
    );
  }
}
