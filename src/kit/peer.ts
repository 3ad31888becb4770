// Packages that paw does not install by itself. They go into PAW_HOME, where they outlast an upgrade, or beside paw.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { shellWord } from "./text.ts";

/** None of them needs an install script, and ccxt's contacts GitHub. */
export const installHint = (name: string, home: string): string =>
  `Install it with: npm install --ignore-scripts --prefix ${shellWord(home)} ${name}`;

/** The address to `import()`, or `undefined` if it is not installed. Nothing of it is loaded. */
export function findPeer(name: string, home: string): string | undefined {
  const { resolve } = createRequire(import.meta.url);
  // Node remembers a package that it did not find, which would hide an install until the next start.
  const folder = [join(home, "node_modules"), ...(resolve.paths(name) ?? [])].find((modules) =>
    existsSync(join(modules, name, "package.json")),
  );
  return folder && pathToFileURL(resolve(name, { paths: [folder] })).href;
}
