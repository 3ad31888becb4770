import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CommandError } from "../contracts/errors.ts";
import { errorMessage } from "../kit/errors.ts";
import { newId } from "../kit/id.ts";
import { syncPath } from "../kit/paths.ts";
import { fileTime } from "../kit/time.ts";
import { copySqlite, dumpPostgres } from "./copy.ts";

export const SNAPSHOTS = "snapshots";
const KEPT = 3;
const SNAPSHOT = /^paw-\d[\w.-]+Z\.(db|dump)$/;

type Source = { file: string } | { url: string };

/** Copies the database, then upgrades it. Resolves to what the operator should be told. */
export async function withSnapshot(home: string, source: Source, upgrade: () => Promise<void>): Promise<string> {
  const folder = join(home, SNAPSHOTS);
  const snapshot = join(folder, `paw-${fileTime(Date.now())}.${"url" in source ? "dump" : "db"}`);
  const draft = join(folder, `.${newId()}`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if ("url" in source) await dumpPostgres(source.url, draft);
    else copySqlite(source.file, draft);
    renameSync(draft, snapshot);
    syncPath(folder);
  } catch (error) {
    removeQuietly(draft);
    const cause = errorMessage(error);
    if ("file" in source) {
      throw new CommandError(
        `The database needs an upgrade, and the snapshot that comes first failed: ${cause}. Nothing was changed. Check the free space and the permissions of ${folder}.`,
      );
    }
    // A node often has no pg_dump as new as its server, whose backups are then somebody else's job.
    await upgrade();
    return `Upgraded the PostgreSQL database without a snapshot (${cause}). Install pg_dump to get one next time.`;
  }

  // A failed upgrade changes nothing, and a service that keeps restarting must not fill the disk with copies.
  await upgrade().catch((error) => {
    removeQuietly(snapshot);
    throw error;
  });
  const snapshots = readdirSync(folder).filter((name) => SNAPSHOT.test(name));
  for (const name of snapshots.sort().slice(0, -KEPT)) removeQuietly(join(folder, name));
  return `Upgraded the database. A snapshot from before is in ${snapshot}.`;
}

/** What is left behind costs only space, and must not hide the real error. */
function removeQuietly(file: string): void {
  try {
    rmSync(file);
  } catch {}
}
