// What of PAW_HOME goes into a backup: everything, unless it is named here, so that a new feature's files need no line.
import { lstatSync, readdirSync, readlinkSync, realpathSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { CommandError } from "../contracts/errors.ts";
import { CONTACT_FILE } from "../http/credentials.ts";
import { errorCode } from "../kit/errors.ts";
import { CODE_CACHE } from "../launcher/code-cache.ts";
import { LOCK_FILE } from "../store/home-lock.ts";
import { SQLITE_FILE } from "../store/open.ts";
import { SNAPSHOTS } from "../store/snapshot.ts";
import { kindOf, MAX_ENTRIES, staysInside } from "./format.ts";
import { SCRATCH_PREFIX } from "./workbench.ts";

export const REPLACED = "replaced";
export const SQLITE_COMPANIONS = ["-wal", "-shm", "-journal"].map((ending) => SQLITE_FILE + ending);

/** Names at the top of the home that belong to this machine or this run. No backup holds them, and none may bring them. */
export const isLocal = (name: string): boolean =>
  [CODE_CACHE, LOCK_FILE, CONTACT_FILE, SNAPSHOTS, REPLACED, "node_modules", ...SQLITE_COMPANIONS].includes(name) ||
  name.startsWith(SCRATCH_PREFIX);

/** `path` is its place in the home, and `source` where it is read from. */
export type Item = { path: string; mode: number; mtime: Date } & (
  | { type: "file"; source: string; size: number }
  | { type: "directory" }
  | { type: "symlink"; target: string }
);

export class Contents {
  items: Item[] = [];
  /** Each with its reason. */
  readonly skipped: string[] = [];

  get bytes(): number {
    return this.items.reduce((sum, item) => sum + (item.type === "file" ? item.size : 0), 0);
  }

  /** A link at the top of the home is the operator's, and is followed. One further down may be an agent's, and is not. */
  add(path: string, source: string): void {
    if (statSync(source, { throwIfNoEntry: false })) this.#walk(path, realpathSync(source));
    else this.skipped.push(`${path} (a link to nothing)`);
  }

  remove(path: string): void {
    this.items = this.items.filter((item) => item.path !== path);
  }

  #walk(path: string, source: string): void {
    if (this.items.length >= MAX_ENTRIES) {
      throw new CommandError(`A backup holds at most ${MAX_ENTRIES} files. Move large workspaces out of PAW_HOME.`);
    }
    try {
      this.#take(path, source, lstatSync(source));
    } catch (error) {
      // The daemon may delete a file at any moment. A name that is not UTF-8 also cannot be found again.
      if (errorCode(error) !== "ENOENT") throw error;
      if (path.includes("\uFFFD")) this.skipped.push(`${path} (its name is not UTF-8)`);
    }
  }

  #take(path: string, source: string, stats: Stats): void {
    const common = { path, mode: stats.mode & 0o777, mtime: stats.mtime };
    if (stats.isDirectory()) {
      this.items.push({ ...common, type: "directory" });
      for (const name of readdirSync(source).sort()) this.#walk(`${path}/${name}`, join(source, name));
    } else if (stats.isSymbolicLink()) {
      const target = readlinkSync(source);
      if (staysInside(path, target)) this.items.push({ ...common, type: "symlink", target });
      else this.skipped.push(`${path} (a link to ${target})`);
    } else if (stats.isFile()) {
      if (kindOf(source) === "backup") this.skipped.push(`${path} (an earlier backup)`);
      else this.items.push({ ...common, type: "file", source, size: stats.size });
    }
  }
}
