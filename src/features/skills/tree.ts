// A skill's files, held in memory: what is hashed, reviewed and installed.
import { createHash } from "node:crypto";
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { oneLine } from "../../kit/text.ts";
import { atEntry, readEntry, reasonFor } from "../files/api.ts";
import { SkillError } from "./types.ts";

const MIB = 1024 * 1024;
const MAX_FILES = 500;
export const MAX_BYTES = 20 * MIB;
const MAX_DEPTH = 12;

/** What tools leave behind, and an author's own secrets. It is neither installed nor hashed. */
const LITTER = /^(\.git|\.env(\.local)?|\.DS_Store|__pycache__)$/i;

export interface TreeFile {
  /** Relative, with `/` between its parts. */
  path: string;
  bytes: Buffer;
  executable: boolean;
}

/** Sorted by path. */
export type Tree = TreeFile[];

/** Something in a folder or a repository, before it is read. */
export interface Listed {
  path: string;
  size: number;
  /** False for a link, a submodule, a device and the like. */
  regular: boolean;
}

export const isLitter = (path: string): boolean => path.split("/").some((name) => LITTER.test(name));

export const byPath = (a: { path: string }, b: { path: string }): number => (a.path < b.path ? -1 : 1);

/** All that is not a folder, without following links. It stops once it has more than `MAX_FILES`. */
export function walk(folder: string): (Listed & { stats: Stats })[] {
  const found: (Listed & { stats: Stats })[] = [];
  const visit = (prefix: string, depth: number): void => {
    for (const name of readdirSync(join(folder, prefix)).sort()) {
      if (found.length > MAX_FILES) return;
      if (LITTER.test(name)) continue;
      const path = prefix + name;
      const stats = lstatSync(join(folder, path));
      if (stats.isDirectory() && depth < MAX_DEPTH) visit(`${path}/`, depth + 1);
      else found.push({ path, size: stats.size, regular: stats.isFile(), stats });
    }
  };
  visit("", 0);
  return found.sort(byPath);
}

/** Throws unless these can be written below one folder, on any file system, as the plain files that they seem. */
export function vet(entries: Listed[]): void {
  if (entries.length > MAX_FILES) throw new SkillError(`A skill may hold ${MAX_FILES} files, and this has more.`);
  if (entries.reduce((sum, { size }) => sum + size, 0) > MAX_BYTES)
    throw new SkillError(`A skill may take ${MAX_BYTES / MIB} MiB, and this is larger.`);
  const seen = new Set<string>();
  for (const { path, regular } of entries) {
    const refuse = (why: string): SkillError => new SkillError(`${JSON.stringify(oneLine(path, 200))} ${why}.`);
    const parts = path.split("/");
    const folded = path.normalize("NFC").toLowerCase();
    if (parts.length > MAX_DEPTH) throw refuse(`lies more than ${MAX_DEPTH} folders deep`);
    if (!regular) throw refuse("is a link or a special file. A skill may hold only plain files and folders");
    if (parts.some((part) => /^\.{0,2}$|[\p{C}\p{Zl}\p{Zp}\\]/u.test(part)))
      throw refuse("is not a safe name for a file");
    if (seen.has(folded)) throw refuse("differs from another file's name only in case");
    seen.add(folded);
  }
}

/** A plain file's bytes, by a path whose links are resolved. It fails if a link has since taken any part's place. */
export const readPlain = (real: string, maxBytes: number): Promise<Buffer> =>
  atEntry(real, (entry) => readEntry(entry, maxBytes)).catch((error) => {
    throw new Error(`${oneLine(real, 500)}: ${reasonFor(error)}`);
  });

export async function readTree(folder: string): Promise<Tree> {
  const entries = walk(folder);
  vet(entries);
  const tree: Tree = [];
  let room = MAX_BYTES;
  for (const { path, stats } of entries) {
    const bytes = await readPlain(join(folder, path), room);
    room -= bytes.length;
    tree.push({ path, bytes, executable: (stats.mode & 0o100) !== 0 });
  }
  return tree;
}

/** Of names and contents. Modes are left out, since backups and some file systems lose them. */
export function hashOf(tree: Tree): string {
  const hash = createHash("sha256");
  for (const { path, bytes } of tree) hash.update(`${path}\0${bytes.length}\0`).update(bytes);
  return `sha256:${hash.digest("hex")}`;
}
