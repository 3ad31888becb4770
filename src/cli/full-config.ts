import { existsSync } from "node:fs";
import type { ConfigTarget } from "../../config/edit.ts";
import { ConfigError, type LoadedConfig, type LoadOptions, loadConfig } from "../../config/load.ts";
import { configFileOf, fileToEdit, homeOf } from "../../config/locate.ts";
import type { Catalog } from "../contracts/catalog.ts";
import type { Database } from "../store/database.ts";
import { versionsOf } from "../store/migrate.ts";
import { openDatabase, sqliteFile } from "../store/open.ts";

export interface FullOptions extends LoadOptions {
  contactNothing?: boolean;
  /** One that is open already. */
  store?: Database;
}

/** The config that these options name, for `editConfig`. An edit is checked as they would load it. */
export function configTarget(catalog: Catalog, options: FullOptions): ConfigTarget {
  const file = configFileOf(options.file, options.env);
  const edited = fileToEdit(file, homeOf(options.env));
  return { file, fileToEdit: edited, check: (text) => loadFullConfig(catalog, { ...options, file: edited, text }) };
}

/** `loadConfig`, with the features asked for any `${NAME}` that is unset. Only then is the store opened. */
export async function loadFullConfig(catalog: Catalog, options: FullOptions): Promise<LoadedConfig> {
  const first = attempt(catalog, options);
  const asItIs = (): LoadedConfig => {
    if (first instanceof ConfigError) throw first;
    return first;
  };
  if (first.unset.length === 0) return asItIs();
  const { config, home, environment } = loadConfig(catalog, { ...options, storeOnly: true });
  const url = config.store.url?.reveal();
  if (!url && !existsSync(sqliteFile(home))) return asItIs();
  // One that was opened only for looking may have no tables yet.
  if (options.store && (await versionsOf(options.store, options.store.dialect)).size === 0) return asItIs();
  if (url && options.contactNothing) {
    const loaded = first instanceof ConfigError ? loadConfig(catalog, { ...options, offline: true }) : first;
    const warning = `this check does not contact PostgreSQL, so it did not look there for ${first.unset.join(", ")}`;
    return { ...loaded, warnings: [...loaded.warnings, warning] };
  }

  const stored = new Map<string, string>();
  const store = options.store ?? (await openDatabase({ home, url, features: catalog.features }));
  try {
    for (const { variables } of catalog.features) {
      const found = await variables?.(first.unset, { home, environment, store });
      for (const [name, value] of found ?? []) stored.set(name, value);
    }
  } finally {
    if (store !== options.store) await store.close();
  }
  return loadConfig(catalog, { ...options, stored });
}

/** Has the config's redactor know the stored secrets too. Resolves to why some cannot be read. */
export async function concealStored(
  { features }: Catalog,
  { home, environment, redactor }: LoadedConfig,
  store: Database,
): Promise<string | undefined> {
  const place = { home, environment, store, conceal: (secret: string) => redactor.add(secret) };
  return (await Promise.all(features.map(({ concealSecrets }) => concealSecrets?.(place)))).find(Boolean);
}

function attempt(catalog: Catalog, options: LoadOptions): LoadedConfig | ConfigError {
  try {
    return loadConfig(catalog, options);
  } catch (error) {
    if (error instanceof ConfigError) return error;
    throw error;
  }
}
