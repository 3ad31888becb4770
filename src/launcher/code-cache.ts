import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";

export const CODE_CACHE = "code-cache";
const CHECKSUM_BYTES = 4;

/** What V8 has compiled, kept for the next start. Without it, or with a damaged one, paw only starts more slowly. */
export class CodeCache {
  /** By file name. Those that were found in the cache have no script to save. */
  #used: Map<string, Script | undefined> | undefined = new Map();

  constructor(private readonly folder: string) {}

  compile(filename: string, source: Buffer): Script {
    // V8 checks its own version, and of the source only the length.
    const name = `${basename(filename, ".js")}.${crc32(source).toString(36)}`;
    const cachedData = this.#used && this.#read(name);
    const script = new Script(source.toString(), { filename, cachedData });
    this.#used?.set(name, cachedData && !script.cachedDataRejected ? undefined : script);
    return script;
  }

  /** Once. What this run did not use, such as an older paw's code, is removed. */
  save(): void {
    const used = this.#used;
    this.#used = undefined;
    if (!used || ![...used.values()].some(Boolean)) return;
    try {
      if (!isOwn(join(this.folder, ".."))) return;
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      for (const name of readdirSync(this.folder)) if (!used.has(name)) rmSync(join(this.folder, name));
      for (const [name, script] of used) if (script) this.#write(name, script.createCachedData());
    } catch {
      // A full or read-only disk is reported by the store.
    }
  }

  #write(name: string, data: Buffer): void {
    const checksum = Buffer.alloc(CHECKSUM_BYTES);
    checksum.writeUInt32LE(crc32(data));
    const draft = join(this.folder, `${name}.${process.pid}`);
    writeFileSync(draft, Buffer.concat([data, checksum]), { mode: 0o600 });
    renameSync(draft, join(this.folder, name));
  }

  #read(name: string): Buffer | undefined {
    const file = join(this.folder, name);
    try {
      if (!isOwn(file)) return undefined;
      const stored = readFileSync(file);
      const data = stored.subarray(0, -CHECKSUM_BYTES);
      // V8 crashes on damaged data.
      return crc32(data) === stored.readUInt32LE(data.length) ? data : undefined;
    } catch {
      return undefined;
    }
  }
}

/** It is code, so root must not run what the service's user could have written. */
const isOwn = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.uid === process.getuid?.();
