import { closeSync, fsyncSync, openSync } from "node:fs";
import { readlink, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { errorCode } from "./errors.ts";

export const expandHome = (path: string): string => path.replace(/^~(?=$|\/)/, () => homedir());

/** Where an absolute path really leads, even if it does not exist yet or ends in a link to something that does not. */
export async function resolveLinks(path: string, linksLeft = 40): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (errorCode(error) !== "ENOENT" || linksLeft === 0) throw error;
    const parent = await resolveLinks(dirname(path), linksLeft);
    const target = await readlink(join(parent, basename(path))).catch(() => undefined);
    return target === undefined ? join(parent, basename(path)) : resolveLinks(resolve(parent, target), linksLeft - 1);
  }
}

/** By their names alone, so resolve the links in both first. A folder is inside itself. */
export const isInside = (folder: string, path: string): boolean => relative(folder, path).split(sep)[0] !== "..";

/** Waits until a file's content, or the names in a folder, are on disk. */
export function syncPath(path: string): void {
  const handle = openSync(path, "r");
  try {
    fsyncSync(handle);
  } finally {
    closeSync(handle);
  }
}
