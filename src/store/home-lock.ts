import { chmodSync } from "node:fs";
import { join } from "node:path";
import BetterSqlite from "better-sqlite3";
import { CommandError } from "../contracts/errors.ts";
import { errorCode } from "../kit/errors.ts";

export const LOCK_FILE = "daemon.lock";

/**
 * Keeps a second daemon out of this home, and returns the function that lets go. Node has no file locks of its own,
 * so this borrows SQLite's, which the kernel releases however the process ends.
 */
export function lockHome(home: string, advice = "Stop that one first, or set another PAW_HOME."): () => void {
  const lock = new BetterSqlite(join(home, LOCK_FILE), { timeout: 0 });
  try {
    chmodSync(lock.name, 0o600);
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return () => void lock.close();
  } catch (error) {
    lock.close();
    if (errorCode(error) !== "SQLITE_BUSY") throw error;
    throw new CommandError(`paw is already running on ${home}. ${advice}`);
  }
}
