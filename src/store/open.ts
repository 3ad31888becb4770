import { existsSync } from "node:fs";
import { join } from "node:path";
import { CommandError } from "../contracts/errors.ts";
import { errorMessage } from "../kit/errors.ts";
import { Database } from "./database.ts";
import type { Engine } from "./engine.ts";
import { isBehind, migrate, refuseNewer, type Schema, versionsOf, withCore } from "./migrate.ts";
import { SqliteEngine } from "./sqlite.ts";

export interface StoreOptions {
  home: string;
  /** PostgreSQL's address. Without one, the store is SQLite in `home`. */
  url?: string;
  features: Schema[];
  /** Hears of an upgrade. Without it, that goes to standard error. */
  tell?(news: string): void;
}

export const SQLITE_FILE = "paw.db";
export const sqliteFile = (home: string): string => join(home, SQLITE_FILE);

export async function openDatabase(options: StoreOptions): Promise<Database> {
  const { home, url } = options;
  const postgres = url === undefined ? undefined : new (await import("./postgres.ts")).PostgresEngine(url);
  const database = new Database(postgres ?? openSqlite(sqliteFile(home)));
  try {
    await bringUpToDate(database.engine, options);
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

async function bringUpToDate(engine: Engine, { home, url, features, tell = toStderr }: StoreOptions): Promise<void> {
  const schemas = withCore(features);
  const versions = await versionsOf(engine, engine.name);
  refuseNewer(versions, schemas, "This database", ", or restore a backup or a snapshot from before the upgrade");
  if (!isBehind(versions, schemas)) return;
  const upgrade = (): Promise<void> => engine.transact((sql) => migrate(engine, sql, schemas));
  if (versions.size === 0) return upgrade();
  const { withSnapshot } = await import("./snapshot.ts");
  tell(await withSnapshot(home, url === undefined ? { file: sqliteFile(home) } : { url }, upgrade));
}

const toStderr = (news: string): void => void process.stderr.write(`${news}\n`);

function openSqlite(file: string): Engine {
  try {
    return new SqliteEngine(file);
  } catch (error) {
    throw new CommandError(
      `Cannot open ${file}: ${errorMessage(error)}. Check the file, its owner and the free space.`,
    );
  }
}
