// Works out whom the service runs as, on which home and config, and whether it could start.
import { existsSync, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { type LoadedConfig, loadConfig } from "../../../config/load.ts";
import { configFileOf, homeOf } from "../../../config/locate.ts";
import type { Catalog } from "../../contracts/catalog.ts";
import { CommandError } from "../../contracts/errors.ts";
import { packagePath } from "../../kit/package.ts";
import { isInside } from "../../kit/paths.ts";
import { shellWord } from "../../kit/text.ts";
import { openUnchanged } from "../../store/open.ts";
import { loadFullConfig } from "../full-config.ts";
import { run, type Scope } from "./manager.ts";
import { DEDICATED, type UnitPlan } from "./unit.ts";

export interface Wishes {
  /** From `--config`. */
  file?: string;
  scope?: Scope;
  /** The account of a system unit. */
  runAs?: string;
}

export interface Account {
  name: string;
  uid: number;
  gid: number;
  home: string;
}

export interface Plan {
  unit: UnitPlan;
  account?: Account;
  /** What the config lacks without this shell's variables. */
  obstacle?: string;
}

export async function planService(catalog: Catalog, { file, scope, runAs }: Wishes): Promise<Plan> {
  const script = packagePath("dist", "paw.js");
  if (script.includes("/_npx/"))
    throw new CommandError("npx keeps paw in a cache that gets emptied. Install paw first.");
  const account = scope === "system" ? await findAccount(runAs) : undefined;
  // Under sudo, `~` must mean the account's home and not root's.
  if (account) process.env.HOME = account.home;
  const usual = account?.name === DEDICATED.account && !existsSync(join(account.home, ".paw")) ? DEDICATED.home : "";
  const home = homeOf({ PAW_HOME: process.env.PAW_HOME || usual });
  const named = file || process.env.PAW_CONFIG ? configFileOf(file, process.env) : undefined;
  const { loaded, obstacle } = await loadAsService(catalog, named, home);
  const folders = Object.values(loaded.config.agents).flatMap(({ workspace, roots }) => [workspace, ...roots]);
  const unit = {
    account: account?.name,
    command: [process.execPath, script, "start", ...(named ? ["--config", named] : [])],
    home,
    readable: [loaded.file, ...loaded.config.sandbox.read_only],
    searchPath: searchPath(),
    writable: [...new Set(folders)].filter((folder) => !isInside(home, folder)),
  };
  return { unit, account, obstacle };
}

/** By default the owner of a `PAW_HOME` that is named, else whoever typed the command. */
async function findAccount(name: string | undefined): Promise<Account> {
  const { PAW_HOME, SUDO_USER } = process.env;
  const owner = PAW_HOME ? statSync(homeOf(process.env), { throwIfNoEntry: false })?.uid : undefined;
  const wanted = String(name ?? owner ?? SUDO_USER ?? process.getuid?.());
  const entry = await run("getent", "passwd", "--", wanted).catch(() => "");
  const [login, , uid, gid, , home] = entry.split(":");
  if (login && home) return { name: login, uid: Number(uid), gid: Number(gid), home };
  const useradd = `sudo useradd --system --home-dir ${DEDICATED.home} ${shellWord(wanted)}`;
  throw new CommandError(`There is no account named ${wanted}. Make it with: ${useradd}`);
}

/** A service has none of this shell's variables. */
async function loadAsService(
  catalog: Catalog,
  file: string | undefined,
  home: string,
): Promise<{ loaded: LoadedConfig; obstacle?: string }> {
  const bare = { PAW_HOME: home };
  const inShell = { ...process.env, ...bare };
  const { config } = loadConfig(catalog, { file, env: inShell, storeOnly: true });
  const store = await openUnchanged({ home, url: config.store.url?.reveal() });
  try {
    const loaded = await loadFullConfig(catalog, { file, env: inShell, store, offline: true });
    const alone = await loadFullConfig(catalog, { file, env: bare, store }).catch((error: Error) => error);
    if (alone instanceof Error) return { loaded, obstacle: alone.message };
    // A variable alone can bring a channel, whose loss would be no error.
    const lost = catalog.adapters.find(
      ({ type }) => type in loaded.config.channels && !(type in alone.config.channels),
    );
    return { loaded, obstacle: lost?.detect && `Set ${lost.detect.variable} in ${join(home, ".env")}` };
  } finally {
    await store?.close();
  }
}

/** This shell's, so that the programs which work here work there. `npm run` adds folders that do not last. */
function searchPath(): string {
  const own = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((path) => isAbsolute(path) && !path.includes("node_modules"));
  return [...new Set([dirname(process.execPath), ...own, "/usr/local/bin", "/usr/bin", "/bin"])].join(delimiter);
}
