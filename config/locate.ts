import { existsSync, mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { CommandError } from "../src/contracts/errors.ts";
import { errorMessage } from "../src/kit/errors.ts";
import { packagePath } from "../src/kit/package.ts";
import { expandHome } from "../src/kit/paths.ts";

export const CONFIG_NAME = "paw.config.toml";

export const homeOf = (env: NodeJS.ProcessEnv): string => resolve(expandHome(env.PAW_HOME || "~/.paw"));

/** A path that the config names starts from the config's own folder. */
export const fromConfig = (file: string, path: string): string => resolve(dirname(file), expandHome(path));

export function createHome(home: string): void {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new CommandError(
      `Cannot create ${home}: ${errorMessage(error)}. Set PAW_HOME to a folder that paw may write.`,
    );
  }
}

/** Never the working directory's, where an agent could plant one. */
export function configFileOf(flag: string | undefined, env: NodeJS.ProcessEnv): string {
  const named = flag || env.PAW_CONFIG;
  if (named) return resolve(expandHome(named));
  const inHome = join(homeOf(env), CONFIG_NAME);
  return existsSync(inHome) ? inHome : packagePath(CONFIG_NAME);
}

/** The config that ships with paw is replaced by an upgrade, so edits go to one in the home. */
export const fileToEdit = (file: string, home: string): string =>
  file === packagePath(CONFIG_NAME) ? join(home, CONFIG_NAME) : file;
