// The paw that an import goes into.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type LoadedConfig, loadConfig } from "../../../config/load.ts";
import { createHome } from "../../../config/locate.ts";
import type { Catalog } from "../../contracts/catalog.ts";
import { CommandError } from "../../contracts/errors.ts";
import type { Storage } from "../../contracts/feature.ts";
import type { Database } from "../../store/database.ts";
import { isBehind, refuseNewer, versionsOf, withCore } from "../../store/migrate.ts";
import { openDatabase, openUnchanged } from "../../store/open.ts";
import type { Item } from "./plan.ts";

/** What each step has. A dry run takes the same steps, and leaves out only the writes. */
export interface Destination extends Storage {
  catalog: Catalog;
  store: Database;
  dryRun: boolean;
  overwrite: boolean;
  redact(text: string): string;
  progress(text: string): void;
  report(item: Item): void;
}

export const OVERWRITE = "paw has its own. Add --force to replace it.";

/** A dry run creates and migrates nothing. Where paw has no tables yet, it gets empty ones somewhere else. */
export async function withStore<T>(
  catalog: Catalog,
  { file, dryRun }: { file: string | undefined; dryRun: boolean },
  work: (store: Database, loaded: LoadedConfig) => Promise<T>,
): Promise<T> {
  const loaded = loadConfig(catalog, { file, env: process.env, offline: true, storeOnly: true });
  const url = loaded.config.store.url?.reveal();
  const { home } = loaded;
  const { features } = catalog;
  let store: Database | undefined;
  let standIn: string | undefined;
  try {
    if (!dryRun) createHome(home);
    store = await (dryRun ? openUnchanged({ home, url }) : openDatabase({ home, url, features }));
    if (!store || (dryRun && !(await hasCurrentTables(store, catalog)))) {
      await store?.close();
      store = undefined;
      standIn = await mkdtemp(join(tmpdir(), "paw-import-"));
      store = await openDatabase({ home: standIn, features });
    }
    return await work(store, loaded);
  } finally {
    await store?.close();
    if (standIn) await rm(standIn, { recursive: true, force: true });
  }
}

/** False when it has none. Throws when they are another version's. */
async function hasCurrentTables(store: Database, { features }: Catalog): Promise<boolean> {
  const [versions, schemas] = [await versionsOf(store, store.dialect), withCore(features)];
  if (versions.size === 0) return false;
  refuseNewer(versions, schemas);
  if (!isBehind(versions, schemas)) return true;
  throw new CommandError(
    "The database is from an older paw, and a dry run does not upgrade it. Start paw, or restart it, and try again.",
  );
}
