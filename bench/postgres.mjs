// A PostgreSQL with its default settings, in a scratch folder.
import { execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "./world.mjs";

const DEBIAN = "/usr/lib/postgresql";
const NOBODY = 65534;

export async function startPostgres() {
  const bin = existsSync(DEBIAN) ? join(DEBIAN, String(Math.max(...readdirSync(DEBIAN))), "bin") : "";
  const cwd = mkdtempSync(join(tmpdir(), "paw-bench-"));
  // PostgreSQL refuses to run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(cwd, user.uid, user.gid);
  const control = (...args) =>
    execFileSync(join(bin, "pg_ctl"), ["-D", "data", ...args], { cwd, stdio: "ignore", ...user });
  const port = await freePort();
  control("initdb", "-o", "-U paw -A trust -E UTF8 --locale=C");
  control("start", "-l", "log", "-o", `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=`);
  return {
    url: (database) => `postgres://paw@127.0.0.1:${port}/${database}`,
    stop() {
      control("stop", "-m", "immediate");
      rmSync(cwd, { recursive: true });
    },
  };
}
