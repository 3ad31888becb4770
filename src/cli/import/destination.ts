// The paw that an import goes into.
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type LoadedConfig, loadConfig } from "../../../config/load.ts";
import { createHome } from "../../../config/locate.ts";
import type { Catalog } from "../../contracts/catalog.ts";
import type { Storage } from "../../contracts/feature.ts";
import type { Database } from "../../store/database.ts";
import { openDatabase, sqliteFile } from "../../store/open.ts";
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

/** A dry run on a paw that has no database yet gets an empty one, somewhere else. */
export async function withStore<T>(
  catalog: Catalog,
  { file, dryRun }: { file: string | undefined; dryRun: boolean },
  work: (store: Database, loaded: LoadedConfig) => Promise<T>,
): Promise<T> {
  const loaded = loadConfig(catalog, { file, env: process.env, offline: true, storeOnly: true });
  const url = loaded.config.store.url?.reveal();
  const standIn =
    dryRun && !url && !existsSync(sqliteFile(loaded.home)) && (await mkdtemp(join(tmpdir(), "paw-import-")));
  let store: Database | undefined;
  try {
    if (!dryRun) createHome(loaded.home);
    store = await openDatabase({ home: standIn || loaded.home, url, features: catalog.features });
    return await work(store, loaded);
  } finally {
    await store?.close();
    if (standIn) await rm(standIn, { recursive: true, force: true });
  }
}
