import { createHash } from "node:crypto";
import {
  closeSync,
  createReadStream,
  futimesSync,
  mkdirSync,
  openSync,
  statfsSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { join, posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import tar from "tar-stream";
import { CommandError } from "../contracts/errors.ts";
import { errorMessage } from "../kit/errors.ts";
import { isRecord, parseJson } from "../kit/parse.ts";
import { oneLine } from "../kit/text.ts";
import { isLocal } from "./contents.ts";
import {
  CHECKSUMS,
  FORMAT,
  HOME,
  MANIFEST,
  MAX_ENTRIES,
  type Manifest,
  manifestSchema,
  megabytes,
  sha256,
  staysInside,
} from "./format.ts";
import { asWritable, CHUNK_BYTES } from "./pack.ts";

const MAX_MANIFEST_BYTES = 64 * 1024;
const MAX_CHECKSUMS_BYTES = 400 * 1024 * 1024;
const MAX_PATH_LENGTH = 4096;
const SYNCS_AT_ONCE = 32;
/** What a restore leaves free, so that paw can still start. */
const SPARE_BYTES = 32 * 1024 * 1024;

interface Header {
  name: string;
  type?: string | null;
  size?: number;
  mode?: number;
  mtime?: Date;
  linkname?: string | null;
}

type Content = AsyncIterable<Buffer>;

/** Unpacks into an empty folder. Unless it resolves, nothing in there may be used. */
export async function unpack(file: string, into: string, onProgress: (fraction: number) => void): Promise<Manifest> {
  const { size } = statSync(file);
  const input = createReadStream(file, { highWaterMark: CHUNK_BYTES });
  const archive = tar.extract();
  const unpacker = new Unpacker(into);
  const readAll = async (): Promise<void> => {
    for await (const entry of archive) await unpacker.take(entry.header, entry as Content);
  };
  try {
    const reading = readAll();
    const flowing = pipeline(input, createGunzip({ chunkSize: CHUNK_BYTES }), asWritable(archive));
    input.on("data", () => onProgress(input.bytesRead / size));
    // An entry that is refused also ends the pipeline, whose own error then says less.
    const [read, flowed] = await Promise.allSettled([reading, flowing]);
    if (read.status === "rejected") throw read.reason;
    if (flowed.status === "rejected") throw flowed.reason;
    const manifest = unpacker.verified();
    await unpacker.flush();
    return manifest;
  } catch (error) {
    if (error instanceof CommandError) throw error;
    const cause = oneLine(errorMessage(error), 300);
    if (isRecord(error) && "syscall" in error)
      throw new CommandError(
        `Cannot unpack ${file}: ${cause}. Nothing was changed. Check the free space and the permissions.`,
      );
    throw new CommandError(`${file} is damaged or was altered: ${cause}. Nothing was changed. Use another backup.`);
  }
}

class Unpacker {
  readonly #found = new Map<string, string>();
  /** Only these take entries, so nothing is ever written through a link. */
  readonly #folders = new Set(["."]);
  readonly #files: string[] = [];
  #manifest: Manifest | undefined;
  #listed: Record<string, unknown> | undefined;
  #room: number;

  constructor(private readonly into: string) {
    const { bavail, bsize } = statfsSync(into);
    this.#room = bavail * bsize - SPARE_BYTES;
  }

  async take(header: Header, content: Content): Promise<void> {
    const name = header.name.replace(/\/$/, "");
    if (this.#listed || this.#found.has(name)) throw new Error(`${name} was added to it`);
    if (this.#found.size > MAX_ENTRIES) throw new Error(`it has more than ${MAX_ENTRIES} entries`);
    if (!this.#manifest) {
      if (name !== MANIFEST) throw new Error("it does not begin with its manifest");
      const text = await readSmall(header, content, MAX_MANIFEST_BYTES);
      this.#manifest = parseManifest(text);
      this.#needRoom(this.#manifest.bytes);
      this.#found.set(name, sha256(text));
    } else if (name === CHECKSUMS) {
      const listed = parseJson(await readSmall(header, content, MAX_CHECKSUMS_BYTES));
      this.#listed = isRecord(listed) ? listed : {};
    } else {
      this.#found.set(name, await this.#write(this.#pathOf(name), header, content));
    }
  }

  verified(): Manifest {
    if (!this.#manifest || !this.#listed) throw new Error("it ends before its checksums");
    const missing = Object.keys(this.#listed).find((name) => !this.#found.has(name));
    if (missing !== undefined) throw new Error(`${missing} is missing`);
    for (const [name, checksum] of this.#found) {
      if (this.#listed[name] !== checksum) throw new Error(`${name} does not match its checksum`);
    }
    return this.#manifest;
  }

  /** At the end and many at once, since a sync after each file would take minutes for a large workspace. */
  async flush(): Promise<void> {
    const paths = [...this.#files, ...this.#folders].values();
    const syncSome = async (): Promise<void> => {
      for (const path of paths) {
        const handle = await open(join(this.into, path));
        await handle.sync().finally(() => handle.close());
      }
    };
    await Promise.all(Array.from({ length: SYNCS_AT_ONCE }, syncSome));
  }

  #pathOf(name: string): string {
    const path = name.slice(HOME.length);
    const steps = path.split("/");
    const plain = path.length <= MAX_PATH_LENGTH && steps.every((step) => !["", ".", ".."].includes(step));
    if (name.startsWith(HOME) && plain && !isLocal(steps[0] ?? "") && this.#folders.has(posix.dirname(path)))
      return path;
    throw new Error(`${name} is an unsafe path`);
  }

  /** Resolves to the entry's checksum. */
  async #write(path: string, header: Header, content: Content): Promise<string> {
    const { type, size = 0, mode = 0, mtime = new Date() } = header;
    const destination = join(this.into, path);
    if (type === "file") {
      this.#needRoom(size);
      this.#room -= size;
      const hash = createHash("sha256");
      const handle = openSync(destination, "wx", mode & 0o100 ? 0o700 : 0o600);
      try {
        for await (const chunk of content) {
          hash.update(chunk);
          writeFileSync(handle, chunk);
        }
        futimesSync(handle, mtime, mtime);
      } finally {
        closeSync(handle);
      }
      this.#files.push(path);
      return hash.digest("hex");
    }
    await readSmall(header, content, 0);
    if (type === "directory") {
      mkdirSync(destination, 0o700);
      this.#folders.add(path);
      return sha256("");
    }
    // The top of the home never holds a link, since a backup follows those.
    const target = header.linkname ?? "";
    if (type !== "symlink" || !path.includes("/") || !staysInside(path, target)) {
      throw new Error(`${path} is an unsafe link, or not a file`);
    }
    symlinkSync(target, destination);
    return sha256(target);
  }

  #needRoom(bytes: number): void {
    if (bytes <= this.#room) return;
    throw new CommandError(
      `The backup is too large for the disk of PAW_HOME, by at least ${megabytes(bytes - this.#room)}. Nothing was changed. Free some space.`,
    );
  }
}

async function readSmall({ name, size = 0 }: Header, content: Content, limit: number): Promise<string> {
  if (size > limit) throw new Error(`${name} is too large`);
  return (await buffer(content)).toString();
}

function parseManifest(text: string): Manifest {
  const value = parseJson(text);
  if (isRecord(value) && typeof value.format === "number" && value.format > FORMAT) {
    throw new CommandError(
      `This backup was made by a newer paw (its format is ${value.format}, and this paw knows ${FORMAT}). Nothing was changed. Upgrade paw.`,
    );
  }
  const { data } = manifestSchema.safeParse(value);
  if (!data) throw new Error("its manifest cannot be read");
  return data;
}
