import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { fingerprint } from "./secret.ts";

const MAX_READ_BYTES = 256 * 1024;
const MAX_ENTRIES = 500;

/**
 * Text that is the same for two copies of a folder: its visible files down to `depth`, each with a digest, or if it is
 * large its size. A missing folder reads like an empty one.
 */
export async function listingOf(folder: string, depth: number): Promise<string> {
  const names = (await readdir(folder).catch(() => [])).filter((name) => !name.startsWith(".")).sort();
  let listing = "";
  for (const name of names.slice(0, MAX_ENTRIES)) {
    const content = await contentOf(join(folder, name), depth).catch(() => "");
    if (content) listing += `${name}(${content})`;
  }
  return listing;
}

async function contentOf(path: string, depth: number): Promise<string> {
  const stats = await stat(path);
  if (stats.isDirectory()) return depth > 1 ? listingOf(path, depth - 1) : "";
  if (!stats.isFile()) return "";
  return stats.size > MAX_READ_BYTES ? String(stats.size) : fingerprint(await readFile(path, "latin1"));
}
