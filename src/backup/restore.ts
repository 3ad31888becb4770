import { accessSync, appendFileSync, constants, copyFileSync, existsSync, mkdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { CONFIG_NAME, configFileOf, createHome, homeOf } from "../../config/locate.ts";
import { Source } from "../../config/source.ts";
import { Variables } from "../../config/variables.ts";
import type { Catalog } from "../contracts/catalog.ts";
import { CommandError } from "../contracts/errors.ts";
import type { Printed } from "../contracts/feature.ts";
import { errorCode, errorMessage } from "../kit/errors.ts";
import { isRecord } from "../kit/parse.ts";
import { expandHome } from "../kit/paths.ts";
import { oneLine } from "../kit/text.ts";
import { copySqlite } from "../store/copy.ts";
import { Database } from "../store/database.ts";
import { lockHome } from "../store/home-lock.ts";
import { refuseNewer, versionsOf, withCore } from "../store/migrate.ts";
import { sqliteFile } from "../store/open.ts";
import { SqliteEngine } from "../store/sqlite.ts";
import { REPLACED } from "./contents.ts";
import { ENV_FILE, readEnvFile, splitEnv } from "./env-file.ts";
import { DUMP_FILE, kindOf, type Manifest } from "./format.ts";
import { planSwap, swap } from "./swap.ts";
import { unpack } from "./unpack.ts";
import { type Workbench, withWorkbench } from "./workbench.ts";

/** `paw restore`. It needs no config, since that may be what was lost. */
export async function restore(
  catalog: Catalog,
  configFlag: string | undefined,
  named: string,
  flags: { force?: unknown; check?: unknown },
): Promise<Printed> {
  const [file, home] = [resolve(expandHome(named)), homeOf(process.env)];
  checkSource(file);
  createHome(home);
  const unlock = flags.check ? undefined : lockHome(home, "Stop it first: a restore replaces its database.");
  return withWorkbench(home, async (bench) => {
    const manifest = await stage(catalog, file, bench);
    const what = manifest ? `a backup of ${manifest.created_at} by paw ${manifest.paw}` : "a snapshot of the database";
    if (flags.check) return { text: `${file} is ${what}, and is whole.`, data: { file, ...manifest } };

    keepKeysOfEnvFile(catalog, bench.scratch, home);
    const plan = planSwap(bench.scratch, home);
    if (plan.leaving.length > 0 && !flags.force) {
      throw new CommandError(
        `${home} already has ${oneLine(plan.leaving.join(", "), 300)}. Nothing was changed.\n` +
          `Add --force to restore over that. What it replaces is kept in ${join(home, REPLACED)}.`,
      );
    }
    const replaced = swap(bench.scratch, home, plan);
    const notes = [
      manifest && placeConfig(home, configFlag),
      ...(await aboutDatabase(catalog, home, manifest?.database ?? "sqlite", configFlag)),
    ].filter(Boolean);
    const lines = [`Restored ${what} into ${home}.`, replaced && `What it replaced is in ${replaced}.`, ...notes];
    return { text: lines.filter(Boolean).join("\n"), data: { file, home, ...manifest, replaced, notes } };
  }).finally(unlock);
}

function checkSource(file: string): void {
  try {
    accessSync(file, constants.R_OK);
  } catch (error) {
    const cause = errorCode(error) === "ENOENT" ? "there is no such file" : errorMessage(error);
    throw new CommandError(`Cannot read ${file}: ${cause}.`);
  }
  if (statSync(file).isFile() && ["backup", "sqlite"].includes(kindOf(file))) return;
  throw new CommandError(
    `${file} is not a backup that paw made, or is damaged. Nothing was changed. For a PostgreSQL dump, use pg_restore.`,
  );
}

/** Fills the scratch folder, and verifies all of it. A snapshot is a bare database, and has no manifest. */
async function stage(catalog: Catalog, file: string, bench: Workbench): Promise<Manifest | undefined> {
  const { scratch, progress } = bench;
  const isSnapshot = kindOf(file) === "sqlite";
  const manifest = isSnapshot ? undefined : await unpack(file, scratch, (done) => progress.show("Verifying", done));
  if (manifest && manifest.database !== "sqlite" && !existsSync(sqliteFile(scratch))) return manifest;
  progress.show("Checking the database");
  try {
    if (isSnapshot) copySqlite(file, sqliteFile(scratch));
    await withSqlite(scratch, async (store) => {
      const verdict = await store.get<{ quick_check: string }>("PRAGMA quick_check(1)");
      if (verdict?.quick_check !== "ok") throw new Error(verdict?.quick_check);
      const versions = await versionsOf(store, "sqlite");
      if (!versions.has("core")) throw new Error("it is not paw's");
      refuseNewer(versions, withCore(catalog.features), `The database in ${file}`);
    });
  } catch (error) {
    if (error instanceof CommandError) throw error;
    const cause = oneLine(errorMessage(error), 300);
    throw new CommandError(`The database in ${file} cannot be used: ${cause}. Nothing was changed.`);
  }
  return manifest;
}

/** As it is: the next start upgrades it. */
async function withSqlite<T>(home: string, use: (store: Database) => Promise<T>): Promise<T> {
  const store = new Database(new SqliteEngine(sqliteFile(home)));
  return use(store).finally(() => store.close());
}

/** A backup's .env has had the keys taken out, so those in the one it replaces are carried over. */
function keepKeysOfEnvFile(catalog: Catalog, staged: string, home: string): void {
  const arriving = join(staged, ENV_FILE);
  if (!existsSync(arriving)) return;
  const text = readEnvFile(arriving);
  const lacking = catalog.features.flatMap(({ key }) =>
    key && !existsSync(join(staged, key.file)) && !splitEnv(text, [key.variable]).named ? key.variable : [],
  );
  const { named } = splitEnv(readEnvFile(join(home, ENV_FILE)), lacking);
  if (named) appendFileSync(arriving, text.endsWith("\n") ? named : `\n${named}`, { flush: true });
}

/** Outside the home, only a config that this command was pointed to and that is missing is written. */
function placeConfig(home: string, flag: string | undefined): string | undefined {
  const [restored, used] = [join(home, CONFIG_NAME), configFileOf(flag, process.env)];
  if (used === restored || !existsSync(restored)) return undefined;
  if (existsSync(used)) return `The config in use, ${used}, was left as it is. The backup's is ${restored}.`;
  try {
    mkdirSync(dirname(used), { recursive: true, mode: 0o700 });
    copyFileSync(restored, used, constants.COPYFILE_EXCL);
    return `The config was missing from ${used}, and is now there too.`;
  } catch (error) {
    return `Copy ${restored} to ${used} yourself, which failed here: ${errorMessage(error)}.`;
  }
}

async function aboutDatabase(
  catalog: Catalog,
  home: string,
  database: Manifest["database"],
  flag: string | undefined,
): Promise<(string | undefined)[]> {
  const keys = catalog.features.flatMap(({ key }) => key ?? []);
  const environment = new Variables(process.env, home);
  if (database === "sqlite") {
    // A key's check may not understand an older database. The daemon says the same once it has upgraded it.
    const troubles = await withSqlite(home, (store) =>
      Promise.all(keys.map(({ trouble }) => trouble({ home, environment, store }).catch(() => undefined))),
    );
    const unread = "The config sets store.url, so paw does not read this database. Remove that, or run: paw store move";
    return [...troubles, setsStoreUrl(flag) ? unread : undefined];
  }
  const absent = keys.filter(({ variable, file }) => !environment.get(variable) && !existsSync(join(home, file)));
  return [
    database === "none"
      ? "This backup holds no database. One made by pg_dump is put back with pg_restore."
      : "PostgreSQL was not touched. To put its pg_dump back, stop every paw, make an empty database, and run:\n" +
        `  pg_restore --single-transaction --no-owner --no-privileges --dbname=URL ${join(home, DUMP_FILE)}`,
    ...absent.map(
      ({ name, variable, file }) => `If you stored secrets, put ${name} in ${variable} or ${join(home, file)}.`,
    ),
  ];
}

function setsStoreUrl(flag: string | undefined): boolean {
  try {
    const { store } = new Source(configFileOf(flag, process.env)).table;
    return isRecord(store) && store.url !== undefined;
  } catch {
    return false;
  }
}
