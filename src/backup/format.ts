// A backup is a gzipped tar: the manifest, then PAW_HOME under home/, then the checksums of all that came before.
import { createHash } from "node:crypto";
import { closeSync, constants, openSync, readSync } from "node:fs";
import { gunzipSync, constants as zlib } from "node:zlib";
import * as z from "zod";

export const FORMAT = 1;
export const MANIFEST = "paw-backup.json";
export const CHECKSUMS = "checksums.json";
export const HOME = "home/";
/** Stands in for `paw.db` when the store is PostgreSQL. */
export const DUMP_FILE = "postgres.dump";
export const MAX_ENTRIES = 1_000_000;

export const manifestSchema = z.object({
  format: z.literal(FORMAT),
  paw: z.string().regex(/^[\w.+-]{1,64}$/),
  created_at: z.iso.datetime(),
  database: z.enum(["sqlite", "postgres", "none"]),
  with_keys: z.boolean(),
  /** About what it unpacks to. Files may change while they are packed. */
  bytes: z.number().nonnegative(),
});

export type Manifest = z.infer<typeof manifestSchema>;

/** A checksum is the SHA-256 of a file's content, or of a link's target. A folder's is that of nothing. */
export const sha256 = (content: string | Buffer): string => createHash("sha256").update(content).digest("hex");

/**
 * Whether a link at `path` leads to somewhere inside the home. It may climb only at its start, where the folders are
 * real ones: after a name that is itself a link, `..` could lead anywhere.
 */
export function staysInside(path: string, target: string): boolean {
  const steps = target.split("/").filter((step) => step !== "." && step !== "");
  const climbs = steps.lastIndexOf("..") + 1;
  const climbsFirst = steps.slice(0, climbs).every((step) => step === "..");
  return target !== "" && !target.startsWith("/") && climbsFirst && climbs < path.split("/").length;
}

/** Judges by how the file begins. */
export function kindOf(file: string): "backup" | "sqlite" | "empty" | "other" {
  const handle = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  const buffer = Buffer.alloc(1024);
  try {
    const start = buffer.subarray(0, readSync(handle, buffer));
    if (start.length === 0) return "empty";
    if (start.toString("latin1").startsWith("SQLite format 3\0")) return "sqlite";
    if (start[0] !== 0x1f) return "other";
    const unzipped = gunzipSync(start, { finishFlush: zlib.Z_SYNC_FLUSH });
    return unzipped.toString("latin1").startsWith(`${MANIFEST}\0`) ? "backup" : "other";
  } catch {
    return "other";
  } finally {
    closeSync(handle);
  }
}

export const megabytes = (bytes: number): string => `${Math.max(0.1, bytes / 1e6).toFixed(1)} MB`;
