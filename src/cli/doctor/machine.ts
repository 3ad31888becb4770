import { accessSync, constants, existsSync, readdirSync, statfsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { engines } from "../../../package.json";
import type { Config } from "../../contracts/config.ts";
import { explain, type Finding, fail, ok, skip, warn } from "../../contracts/doctor.ts";
import { errorMessage } from "../../kit/errors.ts";
import type { Sandbox } from "../../kit/sandbox/index.ts";
import { shellWord } from "../../kit/text.ts";

const MIB = 1024 * 1024;
const LEAST_FREE_BYTES = 50 * MIB;
const LITTLE_FREE_BYTES = 500 * MIB;
const PRIVATE_FILES = [".env", "token", "daemon.json", "paw.db"];

export function examineNode(): Finding[] {
  const { node } = process.versions;
  const least = engines.node.replace(">=", "");
  if (node.localeCompare(least, "en", { numeric: true }) >= 0) return [ok("node", node)];
  return [fail("node", `${node} is older than paw needs`, `Install Node ${least} or later, then install paw again.`)];
}

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

function isWritableFolder(path: string): boolean {
  try {
    accessSync(path, constants.R_OK | constants.W_OK | constants.X_OK);
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function examineHome(home: string): Finding[] {
  if (!isWritableFolder(nearestExisting(home))) {
    return [fail("home", `paw cannot write to ${home}`, "Run paw as that folder's owner, or set PAW_HOME to another.")];
  }
  if (!existsSync(home)) return [skip("home", `${home} is made at the first start`)];
  const { uid, gid, mode } = statSync(home);
  const files = readdirSync(home).flatMap((name) => {
    const stats = statSync(join(home, name), { throwIfNoEntry: false });
    return stats ? { name, path: join(home, name), stats } : [];
  });
  const findings = files
    .filter(({ name, stats }) => PRIVATE_FILES.includes(name) && stats.mode & 0o077)
    .map(({ path }) => warn("home", `${path} is open to other accounts`, `chmod 600 ${shellWord(path)}`));
  if (mode & 0o077) findings.unshift(warn("home", `${home} is open to other accounts`, `chmod 700 ${shellWord(home)}`));
  // What one run of paw under sudo leaves behind.
  const foreign = files.filter(({ stats }) => uid !== 0 && stats.uid !== uid && (stats.mode & 0o044) === 0);
  if (foreign.length > 0) {
    const message = `another account owns ${foreign.map(({ name }) => name).join(", ")} in ${home}`;
    findings.push(fail("home", message, `sudo chown -R ${uid}:${gid} ${shellWord(home)}`));
  }
  return findings.length > 0 ? findings : [ok("home", `${home} is private`)];
}

export function examineDisk(home: string): Finding[] {
  const { bavail, bsize } = statfsSync(nearestExisting(home));
  const free = bavail * bsize;
  const amount = free < 1024 * MIB ? `${Math.floor(free / MIB)} MiB` : `${Math.floor(free / MIB / 1024)} GiB`;
  if (free >= LITTLE_FREE_BYTES) return [ok("disk", `${amount} free`)];
  const fix = `Free some space on the disk that holds ${home}. paw takes no messages while it is full.`;
  return [(free < LEAST_FREE_BYTES ? fail : warn)("disk", `only ${amount} free`, fix)];
}

export async function examineSandbox({ sandbox: { type } }: Config, sandbox: Sandbox): Promise<Finding[]> {
  if (type === "none") {
    const message = "it is off, so an agent's commands can read all that paw can, its keys included";
    return [warn("sandbox", message, 'Install bubblewrap, and set type = "auto" under [sandbox].')];
  }
  return sandbox.ready().then(
    () => [ok("sandbox", "a program ran in it")],
    // One that was asked for by name is counted on.
    (error) => [(type === "auto" ? warn : fail)("sandbox", ...explain(errorMessage(error), "See docs/sandbox.md."))],
  );
}
