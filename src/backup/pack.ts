import { createHash } from "node:crypto";
import { constants, createWriteStream } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import tar from "tar-stream";
import { errorCode } from "../kit/errors.ts";
import type { Item } from "./contents.ts";
import { CHECKSUMS, HOME, MANIFEST, type Manifest, sha256 } from "./format.ts";

export const CHUNK_BYTES = 256 * 1024;

/** Streams the archive into a new file. Resolves to the paths of files that shrank while they were read. */
export async function pack(
  file: string,
  manifest: Manifest,
  items: Item[],
  onBytes: (total: number) => void,
): Promise<string[]> {
  const archive = tar.pack();
  const checksums: Record<string, string> = {};
  const shrunk: string[] = [];
  let total = 0;

  const addJson = (name: string, value: object): void => {
    const text = `${JSON.stringify(value, null, 1)}\n`;
    archive.entry({ name, mode: 0o600 }, text);
    checksums[name] = sha256(text);
  };

  async function addFile({ path, mode, mtime }: Item, handle: FileHandle): Promise<void> {
    const { size } = await handle.stat();
    const hash = createHash("sha256");
    async function* chunks(): AsyncIterable<Buffer> {
      for (let at = 0; at < size; at += CHUNK_BYTES) {
        // The header has promised `size` bytes, so what is missing goes in as zeros.
        const chunk = Buffer.alloc(Math.min(CHUNK_BYTES, size - at));
        const { bytesRead } = await handle.read(chunk, 0, chunk.length, at);
        if (bytesRead < chunk.length && !shrunk.includes(path)) shrunk.push(path);
        hash.update(chunk);
        total += chunk.length;
        onBytes(total);
        yield chunk;
      }
    }
    await pipeline(chunks, asWritable(archive.entry({ name: HOME + path, size, mode, mtime })));
    checksums[HOME + path] = hash.digest("hex");
  }

  async function addAll(): Promise<void> {
    addJson(MANIFEST, manifest);
    for (const item of items) {
      if (item.type === "file") {
        const handle = await openIfStillThere(item.source);
        if (handle) await addFile(item, handle).finally(() => handle.close());
      } else {
        const { path, type, mode, mtime } = item;
        const linkname = item.type === "symlink" ? item.target : undefined;
        archive.entry({ name: HOME + path, type, mode, mtime, linkname }, "");
        checksums[HOME + path] = sha256(linkname ?? "");
      }
    }
    addJson(CHECKSUMS, checksums);
    archive.finalize();
  }

  const output = createWriteStream(file, { flags: "wx", mode: 0o600, flush: true });
  await Promise.all([
    pipeline(archive, createGzip({ chunkSize: CHUNK_BYTES }), output),
    addAll().catch((error) => archive.destroy(error)),
  ]);
  return shrunk;
}

/** The library's streams work with Node's, but their types do not say so. */
export const asWritable = (stream: unknown): NodeJS.WritableStream => stream as NodeJS.WritableStream;

/** Since it was listed, it may have gone, or have become a link or a pipe. */
function openIfStillThere(file: string): Promise<FileHandle | undefined> {
  return open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch((error) => {
    if (errorCode(error) !== "ENOENT" && errorCode(error) !== "ELOOP") throw error;
    return undefined;
  });
}
