import { existsSync, readdirSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type LoadedConfig, loadConfig } from "../../config/load.ts";
import { CONFIG_NAME, fromConfig } from "../../config/locate.ts";
import { Source } from "../../config/source.ts";
import { Variables } from "../../config/variables.ts";
import { version } from "../../package.json";
import type { Catalog } from "../contracts/catalog.ts";
import { CommandError } from "../contracts/errors.ts";
import type { Printed, StoredKey } from "../contracts/feature.ts";
import { TOKEN_FILE } from "../http/credentials.ts";
import { errorMessage } from "../kit/errors.ts";
import { newId } from "../kit/id.ts";
import { isRecord } from "../kit/parse.ts";
import { expandHome, isInside, syncPath } from "../kit/paths.ts";
import { oneLine, plural } from "../kit/text.ts";
import { copySqlite, dumpPostgres } from "../store/copy.ts";
import { SQLITE_FILE, sqliteFile } from "../store/open.ts";
import { Contents, isLocal } from "./contents.ts";
import { ENV_FILE, readEnvFile, splitEnv } from "./env-file.ts";
import { DUMP_FILE, FORMAT, kindOf, type Manifest, megabytes } from "./format.ts";
import { pack } from "./pack.ts";
import { type Workbench, withWorkbench } from "./workbench.ts";

const MAX_LISTED = 10;

/** `paw backup`. It never opens the store, which a newer paw would upgrade first. */
export async function backup(
  catalog: Catalog,
  configFlag: string | undefined,
  named: string,
  flags: { withKeys?: unknown; filesOnly?: unknown },
): Promise<Printed> {
  const loaded = loadConfig(catalog, { file: configFlag, env: process.env, storeOnly: true });
  const { home, config } = loaded;
  const file = resolve(expandHome(named));
  if (!existsSync(home) || !(flags.filesOnly || config.store.url || existsSync(sqliteFile(home)))) {
    throw new CommandError(`There is nothing to back up: paw has no database in ${home}. Check PAW_HOME.`);
  }
  checkDestination(file);
  const keys = catalog.features.flatMap(({ key }) => key ?? []);
  const withKeys = Boolean(flags.withKeys);

  return withWorkbench(home, async (bench) => {
    const contents = new Contents();
    const database = flags.filesOnly ? "none" : await addDatabase(contents, loaded, bench);
    bench.progress.show("Listing files");
    const local = catalog.features.flatMap(({ localFiles = [] }) => localFiles);
    addFiles(contents, loaded, local, withKeys ? undefined : keys, bench.scratch);
    if (withKeys) addSuppliedKeys(contents, loaded, keys, bench.scratch);

    const { bytes, items } = contents;
    const created_at = new Date().toISOString();
    const manifest: Manifest = { format: FORMAT, paw: version, created_at, database, with_keys: withKeys, bytes };
    const draft = join(dirname(file), `.${basename(file)}.${newId()}`);
    bench.temporary.push(draft);
    const shrunk = await pack(draft, manifest, items, (done) => bench.progress.show("Packing", done / bytes));
    renameSync(draft, file);
    syncPath(dirname(file));

    const left_out = [...workspacesOutside(loaded), ...contents.skipped];
    const files = items.filter(({ type }) => type === "file").length;
    const { size } = statSync(file);
    const lines = [
      `Backed up ${home} to ${file}: ${plural(files, "file")}, ${megabytes(size)}.`,
      database === "none" && `The database is not in it.${config.store.url ? " Back that up with pg_dump." : ""}`,
      ...aboutSecrets(home, keys, withKeys),
      ...listed("Also left out:", left_out),
      ...listed("These changed while they were read, and are not whole:", shrunk),
    ];
    return { text: lines.filter(Boolean).join("\n"), data: { file, size, files, ...manifest, left_out, shrunk } };
  }).catch((error) => {
    if (error instanceof CommandError) throw error;
    throw new CommandError(`No backup was made: ${errorMessage(error)}. Check the free space and the permissions.`);
  });
}

function checkDestination(file: string): void {
  if (!existsSync(dirname(file))) throw new CommandError(`There is no folder ${dirname(file)}. Make it first.`);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats || (stats.isFile() && ["backup", "empty"].includes(kindOf(file)))) return;
  throw new CommandError(`${file} exists, and is not an earlier backup. Name a new file, such as paw.tar.gz.`);
}

async function addDatabase(contents: Contents, loaded: LoadedConfig, bench: Workbench): Promise<Manifest["database"]> {
  const url = loaded.config.store.url?.reveal();
  const name = url ? DUMP_FILE : SQLITE_FILE;
  const copy = join(bench.scratch, name);
  bench.progress.show("Copying the database");
  if (url === undefined) copySqlite(sqliteFile(loaded.home), copy);
  else {
    await dumpPostgres(url, copy).catch((error) => {
      throw new CommandError(
        `No backup was made. The store is PostgreSQL, and ${loaded.redactor.redact(errorMessage(error))}.\n` +
          "Install a pg_dump as new as the server. Or run pg_dump yourself, and back up the rest with --files-only.",
      );
    });
  }
  contents.add(name, copy);
  return url ? "postgres" : "sqlite";
}

/** With `withheld`, those keys stay out, and so does the server's token, which gives an owner's rights. */
function addFiles(
  contents: Contents,
  loaded: LoadedConfig,
  local: string[],
  withheld: StoredKey[] | undefined,
  scratch: string,
): void {
  const { home, file: configFile } = loaded;
  const secretFiles = withheld ? [TOKEN_FILE, ...withheld.map(({ file }) => file)] : [];
  // The config in use takes the usual name, wherever it is kept.
  contents.add(CONFIG_NAME, configFile);
  for (const name of readdirSync(home).sort()) {
    const source = join(home, name);
    const isOrCopies = (file: string): boolean => name === file || name.startsWith(`${file}.`) || name === `${file}~`;
    if (isLocal(name) || [SQLITE_FILE, DUMP_FILE, ...local].includes(name) || secretFiles.some(isOrCopies)) continue;
    if (name === CONFIG_NAME) {
      if (!existsSync(source) || realpathSync(source) === realpathSync(configFile)) continue;
      contents.skipped.push(`${name} (the config in use is ${configFile})`);
    } else if (withheld && isOrCopies(ENV_FILE) && statSync(source, { throwIfNoEntry: false })?.isFile()) {
      const variables = withheld.map(({ variable }) => variable);
      addText(contents, name, splitEnv(readEnvFile(source), variables).rest, scratch);
    } else if (existsSync(source) && isInside(realpathSync(source), realpathSync(home))) {
      contents.skipped.push(`${name} (a link to a folder that holds PAW_HOME)`);
    } else contents.add(name, source);
  }
}

/** A key that comes from the environment is in no file yet. It is the one in use, so it takes the file's place. */
function addSuppliedKeys(contents: Contents, { environment }: LoadedConfig, keys: StoredKey[], scratch: string): void {
  for (const { variable, file } of keys) {
    const supplied = environment.get(variable);
    if (supplied === undefined) continue;
    contents.remove(file);
    addText(contents, file, `${supplied}\n`, scratch);
  }
}

function addText(contents: Contents, name: string, text: string, scratch: string): void {
  writeFileSync(join(scratch, name), text, { mode: 0o600 });
  contents.add(name, join(scratch, name));
}

function aboutSecrets(home: string, keys: StoredKey[], withKeys: boolean): string[] {
  if (withKeys) return ["It holds whichever keys and tokens paw has here, so whoever has it can read every secret."];
  return [
    ...keys.map(
      ({ name, variable, file }) =>
        `It leaves out ${name} (${file} or ${variable}), without which stored secrets cannot be read. Keep a copy elsewhere, or add --with-keys.`,
    ),
    ...(existsSync(join(home, TOKEN_FILE)) ? ["It leaves out the server's token too. paw makes a new one."] : []),
    `It is not encrypted, and holds the conversations and any token written in the config or ${ENV_FILE}.`,
  ];
}

/** From the file as written, since the rest of the config may need secrets that this shell does not have. */
function workspacesOutside({ file, home }: LoadedConfig): string[] {
  const agents = new Variables(process.env, home).fill(new Source(file).table.agents, () => {});
  return Object.entries(isRecord(agents) ? agents : {}).flatMap(([name, agent]) => {
    const folder = isRecord(agent) && typeof agent.workspace === "string" && fromConfig(file, agent.workspace);
    return folder && !isInside(home, folder) ? `${folder} (the workspace of ${name}, outside PAW_HOME)` : [];
  });
}

function listed(heading: string, items: string[]): string[] {
  if (items.length === 0) return [];
  const more = items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more, which --json lists`] : [];
  return [heading, ...[...items.slice(0, MAX_LISTED), ...more].map((item) => `  ${oneLine(item, 300)}`)];
}
