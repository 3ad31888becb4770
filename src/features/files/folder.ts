// Between the check of a path and its use, a command can swap any part of it for a link. So a folder is opened, the
// kernel is asked where it really is, and names are then looked up in that very folder, following no link.
import { constants, type Dirent, type Stats } from "node:fs";
import { mkdir, open, opendir, readlink, realpath, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { errorCode } from "../../kit/errors.ts";
import { newId } from "../../kit/id.ts";

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants;
export const MIB = 2 ** 20;

/** `use` gets a name for the folder that no link can redirect. Only Linux has one; elsewhere it is the path itself. */
export async function inFolder<T>(real: string, use: (pinned: string) => Promise<T>): Promise<T> {
  const handle = await open(real, O_RDONLY | O_DIRECTORY | O_NONBLOCK);
  try {
    const linux = process.platform === "linux";
    const pinned = linux ? `/proc/self/fd/${handle.fd}` : real;
    if ((await (linux ? readlink(pinned) : realpath(real))) !== real)
      throw new Error("A folder on its path was moved or replaced by a link.");
    return await use(pinned);
  } finally {
    await handle.close();
  }
}

/** The same for an entry of a folder. `use` must not follow the entry itself, should that be a link. */
export const atEntry = <T>(real: string, use: (entry: string) => Promise<T>): Promise<T> =>
  inFolder(dirname(real), (pinned) => use(join(pinned, basename(real))));

function ifMissing(error: unknown): undefined {
  if (errorCode(error) !== "ENOENT") throw error;
  return undefined;
}

export async function makeFolder(real: string, mode?: number): Promise<void> {
  if (await inFolder(real, async () => true).catch(ifMissing)) return;
  await makeFolder(dirname(real), mode);
  await atEntry(real, (entry) => mkdir(entry, { mode })).catch((error) => {
    if (errorCode(error) !== "EEXIST") throw error;
  });
}

/** Stops after `limit` entries, however many there are. */
export async function entriesOf(pinned: string, limit: number): Promise<Dirent[]> {
  const entries: Dirent[] = [];
  for await (const entry of await opendir(pinned, { bufferSize: 256 })) if (entries.push(entry) >= limit) break;
  return entries;
}

export function checkRegular(stats: Stats): void {
  if (stats.isDirectory()) throw new Error("That is a folder. list_dir shows what is in it.");
  if (!stats.isFile()) throw new Error("That is not a regular file, but a pipe, a socket, a device or a link.");
}

/** Opens without blocking, so that a pipe with no writer is refused like any other special file. */
export async function readEntry(entry: string, maxBytes: number): Promise<Buffer> {
  const handle = await open(entry, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  try {
    const stats = await handle.stat();
    checkRegular(stats);
    if (stats.size > maxBytes) throw new Error(`It has ${stats.size} bytes, and the limit is ${maxBytes / MIB} MiB.`);
    const bytes = Buffer.alloc(stats.size);
    let filled = 0;
    while (filled < bytes.length) {
      const { bytesRead } = await handle.read(bytes, filled, bytes.length - filled, filled);
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    return bytes.subarray(0, filled);
  } finally {
    await handle.close();
  }
}

/** A reader, or a crash, sees the old content or the new and nothing between. */
export async function replaceEntry(entry: string, bytes: Uint8Array, mode: number, owner?: Stats): Promise<void> {
  const temporary = join(dirname(entry), `.paw-${newId()}.tmp`);
  const handle = await open(temporary, "wx", 0o600);
  try {
    await handle.writeFile(bytes);
    // Only root may give a file away.
    if (owner) await handle.chown(owner.uid, owner.gid).catch(() => {});
    await handle.chmod(mode & 0o777);
    await handle.sync();
    await rename(temporary, entry);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  } finally {
    await handle.close();
  }
  // The file has changed by now, and some file systems cannot sync a folder.
  await open(dirname(entry), O_RDONLY | O_DIRECTORY)
    .then((folder) => folder.sync().finally(() => folder.close()))
    .catch(() => {});
}

const REASONS: Record<string, string> = {
  ENOENT: "There is no such file or folder.",
  ENOTDIR: "That is a file where a folder is needed.",
  EISDIR: "That is a folder.",
  ELOOP: "That is a link which cannot be followed.",
  ENXIO: "That is not a regular file.",
  ENAMETOOLONG: "That name is too long.",
  ENOTEMPTY: "That folder is not empty.",
  EACCES: "paw's user has no permission for that.",
  EPERM: "paw's user has no permission for that.",
  EROFS: "That is read-only for paw.",
  ENOSPC: "The disk is full.",
};

/** The system's own messages would name the pinned folder, which means nothing to anyone. */
export function reasonFor(error: unknown): string {
  const code = errorCode(error);
  if (code?.match(/^E[A-Z]+$/)) return REASONS[code] ?? `The system refused that with ${code}.`;
  return error instanceof Error ? error.message : String(error);
}
