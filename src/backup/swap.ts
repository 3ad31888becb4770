import { lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { syncPath } from "../kit/paths.ts";
import { fileTime } from "../kit/time.ts";
import { SQLITE_FILE } from "../store/open.ts";
import { REPLACED, SQLITE_COMPANIONS } from "./contents.ts";

const MAX_COMPARED_BYTES = 1024 * 1024;

/** Names at the top of the home. */
export interface Swap {
  leaving: string[];
  arriving: string[];
}

export function planSwap(staged: string, home: string): Swap {
  const names = readdirSync(staged).filter((name) => !SQLITE_COMPANIONS.includes(name));
  const others = names.filter((name) => name !== SQLITE_FILE && !isSameFile(join(staged, name), join(home, name)));
  const database = names.filter((name) => name === SQLITE_FILE);
  // SQLite would replay an old database's log into the new one.
  const companions = database.length > 0 ? SQLITE_COMPANIONS : [];
  const present = (name: string): boolean => lstatSync(join(home, name), { throwIfNoEntry: false }) !== undefined;
  // The database leaves first and arrives last, so a crash cannot pair it with another backup's files.
  return { leaving: [...database, ...companions, ...others].filter(present), arriving: [...others, ...database] };
}

/** Only renames, which are undone if one fails. Returns the folder that holds what was replaced, if anything was. */
export function swap(staged: string, home: string, { leaving, arriving }: Swap): string | undefined {
  const kept = join(home, REPLACED, fileTime(Date.now()));
  const done: [string, string][] = [];
  const move = (name: string, from: string, to: string): void => {
    renameSync(join(from, name), join(to, name));
    done.unshift([join(to, name), join(from, name)]);
  };
  try {
    if (leaving.length > 0) mkdirSync(kept, { recursive: true, mode: 0o700 });
    for (const name of leaving) move(name, home, kept);
    for (const name of arriving) move(name, staged, home);
  } catch (error) {
    for (const [now, before] of done) renameSync(now, before);
    throw error;
  }
  syncPath(home);
  return leaving.length > 0 ? kept : undefined;
}

function isSameFile(one: string, other: string): boolean {
  const comparable = [one, other].every((file) => {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_COMPARED_BYTES;
  });
  return comparable && readFileSync(one).equals(readFileSync(other));
}
