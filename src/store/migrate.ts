import { CommandError } from "../contracts/errors.ts";
import type { Dialect, Migration, Reader } from "../contracts/store.ts";
import type { Engine, Statements } from "./engine.ts";
import { coreMigrations } from "./schema.ts";

/** The tables of the core or of one feature. Its version is the number of its migrations that have been applied. */
export interface Schema {
  name: string;
  migrations?: Migration[];
}

export type Versions = Map<string, number>;

export const withCore = (features: Schema[]): Schema[] => [{ name: "core", migrations: coreMigrations }, ...features];

const HAS_VERSIONS: Record<Dialect, string> = {
  sqlite: "SELECT 1 FROM sqlite_schema WHERE name = 'schemas'",
  postgres: "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'schemas'",
};

/** Empty for a new database. */
export async function versionsOf(reader: Reader, dialect: Dialect): Promise<Versions> {
  if (!(await reader.get(HAS_VERSIONS[dialect]))) return new Map();
  const rows = await reader.all<{ name: string; version: number }>("SELECT name, version FROM schemas");
  return new Map(rows.map(({ name, version }) => [name, version]));
}

/** Tables of a feature that this paw lacks count as newer too: it would neither prune them nor erase a person there. */
export function refuseNewer(versions: Versions, schemas: Schema[], what = "This database", orElse = ""): void {
  for (const [name, version] of versions) {
    const known = schemas.find((schema) => schema.name === name)?.migrations?.length ?? 0;
    if (version <= known) continue;
    throw new CommandError(
      `${what} was written by a newer paw (${name} is at version ${version}, and this paw knows ${known}). Nothing was changed. Upgrade paw${orElse}.`,
    );
  }
}

export const isBehind = (versions: Versions, schemas: Schema[]): boolean =>
  schemas.some(({ name, migrations = [] }) => (versions.get(name) ?? 0) < migrations.length);

/** Applies what is missing. Inside one transaction, so that a failure or a crash leaves the database as it was. */
export async function migrate(engine: Engine, sql: Statements, schemas: Schema[]): Promise<void> {
  if (engine.lockSchema) await sql.script(engine.lockSchema);
  await sql.script("CREATE TABLE IF NOT EXISTS schemas (name TEXT PRIMARY KEY, version INTEGER NOT NULL)");
  const versions = await versionsOf(sql, engine.name);
  refuseNewer(versions, schemas);
  for (const { name, migrations = [] } of schemas) {
    const version = versions.get(name) ?? 0;
    if (version === migrations.length) continue;
    for (const script of migrations.slice(version)) {
      await sql.script(typeof script === "string" ? script : script[engine.name]);
    }
    await sql.run(
      "INSERT INTO schemas (name, version) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET version = excluded.version",
      name,
      migrations.length,
    );
  }
}
