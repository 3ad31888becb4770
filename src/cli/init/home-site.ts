import { existsSync } from "node:fs";
import { configText, editConfig } from "../../../config/edit.ts";
import { loadConfig } from "../../../config/load.ts";
import { createHome } from "../../../config/locate.ts";
import { Source } from "../../../config/source.ts";
import type { Catalog } from "../../contracts/catalog.ts";
import type { Storage } from "../../contracts/feature.ts";
import type { Site } from "../../contracts/setup/site.ts";
import { errorMessage } from "../../kit/errors.ts";
import type { Database } from "../../store/database.ts";
import { openDatabase, sqliteFile } from "../../store/open.ts";
import { configTarget } from "../full-config.ts";

export interface HomeSite extends Site {
  home: string;
  /** The config that it writes. */
  file: string;
  /** What is wrong with the config as it stands. */
  problems(): Promise<string | undefined>;
  /** The store opens again if it is needed after this. */
  close(): Promise<void>;
}

/** Reads only `[store]`, so it can mend a config that lacks a key. It creates nothing until something is saved. */
export function homeSite(catalog: Catalog, flag: string | undefined): HomeSite {
  const options = { file: flag, env: process.env };
  const target = configTarget(catalog, options);
  const text = configText(target);
  const { config, home, environment } = loadConfig(catalog, { ...options, text, storeOnly: true });
  const url = config.store.url?.reveal();
  const vault = catalog.features.find(({ setVariable }) => setVariable);
  let opened: Promise<Database> | undefined;
  async function storage(): Promise<Storage> {
    opened ??= openDatabase({ home, url, features: catalog.features });
    return { home, environment, store: await opened };
  }
  return {
    home,
    environment,
    file: target.fileToEdit,
    adapters: catalog.adapters,
    providers: catalog.providers,
    written: new Source(target.file, text).table,
    async stored(name) {
      if (!url && !existsSync(sqliteFile(home))) return undefined;
      return (await vault?.variables?.([name], await storage()))?.get(name);
    },
    async store(name, value) {
      createHome(home);
      await vault?.setVariable?.(name, value, await storage());
    },
    edit: (edits) => editConfig(target, edits),
    problems: () => target.check(text).then(() => undefined, errorMessage),
    async close() {
      await (await opened?.catch(() => undefined))?.close();
      opened = undefined;
    },
  };
}
