// Consistent copies of a database that others may be writing to.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { unescape as percentDecode } from "node:querystring";
import { promisify } from "node:util";
import BetterSqlite from "better-sqlite3";
import { errorCode, errorMessage } from "../kit/errors.ts";
import { syncPath } from "../kit/paths.ts";
import { oneLine } from "../kit/text.ts";

const createPrivate = (file: string): void => writeFileSync(file, "", { flag: "wx", mode: 0o600 });

/** One read transaction, so no writer waits. The copy holds no free pages, and so nothing that was deleted. */
export function copySqlite(file: string, to: string): void {
  const db = new BetterSqlite(file, { readonly: true });
  try {
    createPrivate(to);
    db.prepare("VACUUM INTO ?").run(to);
    syncPath(to);
  } finally {
    db.close();
  }
}

/** With the machine's own `pg_dump`, in its custom format. */
export async function dumpPostgres(url: string, to: string): Promise<void> {
  // Anyone on the machine can read a program's arguments, so the password goes through its environment.
  const [, inUser] = url.match(/^\w+:\/\/[^/:@]*:([^/]*)@/) ?? [];
  const [, inQuery] = url.match(/[?&]password=([^&]*)/) ?? [];
  const address = url.replace(/^(\w+:\/\/[^/:@]*):[^/]*@/, "$1@").replace(/(?<=[?&])password=[^&]*&?/, "");
  const password = inQuery ?? inUser;
  const env = { PGCONNECT_TIMEOUT: "30", ...process.env, ...(password && { PGPASSWORD: percentDecode(password) }) };
  createPrivate(to);
  const args = ["--format=custom", "--no-password", `--file=${to}`, `--dbname=${address}`];
  await promisify(execFile)("pg_dump", args, { env }).catch((error) => {
    if (errorCode(error) === "ENOENT") throw new Error("pg_dump is not on PATH");
    throw new Error(oneLine(error.stderr || errorMessage(error), 400));
  });
}
