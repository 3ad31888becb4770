import { constants } from "node:fs";
import { dirname } from "node:path";
import type { Host } from "../../contracts/host.ts";
import type { Turn } from "../../contracts/turn.ts";
import { deferred, MINUTE, oneAtATime } from "../../kit/time.ts";
import { type Change, lastChanges, saveChanges, UNFOLLOWED } from "./changes.ts";
import { atEntry, checkRegular, makeFolder, replaceEntry } from "./folder.ts";
import { type Layout, Reach } from "./reach.ts";
import { restore } from "./restore.ts";
import { differences, MAX_ENTRIES, type Snapshot, takeSnapshot } from "./snapshot.ts";
import { folderVersion, NOTHING, present, type Version, versionWith } from "./version.ts";

const NEW_FILE_MODE = constants.S_IFREG | 0o644;
const KEEP_SNAPSHOT_MS = 10 * MINUTE;

interface Watch {
  conversation: string;
  /** What paw itself wrote meanwhile, for other conversations. */
  foreign: Set<string>;
  ended: Promise<void>;
}

/** Makes the tools' changes, notices those of commands, and takes both back. */
export class Keeper {
  readonly #watches = new Set<Watch>();
  /** By workspace. */
  readonly #latest = new Map<string, { snapshot: Snapshot; expiry: NodeJS.Timeout }>();
  /** Two conversations that edit one file must not both start from the same old content. */
  readonly #oneAtATime = oneAtATime();

  constructor(private readonly host: Layout & Pick<Host, "store">) {}

  /** The old version is on record before the file changes, so that no crash can lose it. */
  write(turn: Turn, real: string, contentFor: (old: Version) => Buffer): Promise<void> {
    return this.#oneAtATime(async () => {
      const { version: before, stats } = await present(real);
      if (stats) checkRegular(stats);
      if (stats && !(stats.mode & 0o200)) throw new Error("That file is marked read-only.");
      const bytes = contentFor(before);
      const after = versionWith(bytes, stats ? stats.mode & ~0o7000 : NEW_FILE_MODE);
      const changes = [{ path: real, before, after }];
      for (let path = dirname(real); (await present(path)).version === NOTHING; path = dirname(path))
        changes.push({ path, before: NOTHING, after: folderVersion() });
      await this.#save(turn, changes);
      try {
        await makeFolder(dirname(real));
        await atEntry(real, (entry) => replaceEntry(entry, bytes, after.mode, stats));
      } catch (error) {
        await this.#save(
          turn,
          changes.map(({ path, before, after }) => ({ path, before: after, after: before })),
        );
        throw error;
      }
      this.#hideFromWatches(changes);
    });
  }

  /** Resolves to the function that records whatever has changed in the workspace since. */
  async watch(turn: Turn): Promise<() => Promise<void>> {
    const reach = await Reach.of(this.host, turn.agent);
    await makeFolder(reach.workspace, 0o700).catch(() => {});
    const { promise: ended, resolve: end } = deferred();
    const watch: Watch = { conversation: turn.conversation, foreign: new Set(), ended };
    this.#watches.add(watch);
    // It cannot throw: what cannot be read is left out.
    const before = await this.#snapshot(reach, MAX_ENTRIES);
    return async () => {
      try {
        const after = before && (await this.#snapshot(reach, 2 * MAX_ENTRIES));
        // A write that is under way has yet to say that it is foreign.
        await this.#oneAtATime(async () => {});
        const changes = after ? differences(before, after) : [UNFOLLOWED];
        await this.#save(
          turn,
          changes.filter(({ path }) => !watch.foreign.has(path)),
        );
      } finally {
        this.#watches.delete(watch);
        end();
      }
    };
  }

  /** Resolves to the turn that it took back and the report, unless there was none. */
  async undo(conversation: string): Promise<{ turn: string; report: string } | undefined> {
    // A turn that was just stopped may still be winding down.
    for (const watch of this.#watches) if (watch.conversation === conversation) await watch.ended;
    return this.#oneAtATime(async () => {
      const last = await lastChanges(this.host.store, conversation);
      if (!last) return undefined;
      const report = await restore(await Reach.of(this.host, last.agent), last.changes);
      this.#hideFromWatches(last.changes);
      return { turn: last.turn, report };
    });
  }

  #hideFromWatches(changes: Change[]): void {
    for (const { foreign } of this.#watches) for (const { path } of changes) foreign.add(path);
  }

  async #save(turn: Turn, changes: Change[]): Promise<void> {
    if (changes.length > 0) await this.host.store.write((tx) => saveChanges(tx, turn, changes));
  }

  async #snapshot(reach: Reach, limit: number): Promise<Snapshot | undefined> {
    const { workspace } = reach;
    const snapshot = await takeSnapshot(reach, limit, this.#latest.get(workspace)?.snapshot);
    if (!snapshot) return undefined;
    clearTimeout(this.#latest.get(workspace)?.expiry);
    const expiry = setTimeout(() => this.#latest.delete(workspace), KEEP_SNAPSHOT_MS).unref();
    this.#latest.set(workspace, { snapshot, expiry });
    return snapshot;
  }
}
