// Makes a unit for this machine out of systemd/paw.service.
import { readFileSync } from "node:fs";
import { CommandError } from "../../contracts/errors.ts";
import { packagePath } from "../../kit/package.ts";
import { isInside } from "../../kit/paths.ts";
import { fingerprint } from "../../kit/secret.ts";

export interface UnitPlan {
  /** Whom a system unit runs as. Absent for a user's own unit. */
  account?: string;
  /** Node, paw's script and its arguments. */
  command: string[];
  home: string;
  /** The config, and what the sandbox shows. */
  readable: string[];
  searchPath: string;
  /** The agents' folders outside `home`. */
  writable: string[];
}

/** The account and the home that the template is written for. */
export const DEDICATED = { account: "paw", home: "/var/lib/paw" };

/** A user's manager has no such target, and lacks the privileges for the rest: the unit would fail to start. */
const SYSTEM_ONLY =
  /^(Wants|After|User|CapabilityBoundingSet|RemoveIPC|Protect(System|Home|Clock|ControlGroups|KernelModules)|Private\w+)$/;
const PEOPLES_HOMES = ["/home", "/root", "/run/user"];
const TEMPORARY = ["/tmp", "/var/tmp"];

const heading = (body: string): string =>
  `# Written by \`paw service install\` (${fingerprint(body).slice(0, 12)}). Change it with \`systemctl edit\`.\n`;

/** Whether paw wrote this unit, and nobody has edited it since. */
export const isUntouched = (unit: string): boolean => unit.startsWith(heading(unit.slice(unit.indexOf("\n") + 1)));

export function renderUnit(plan: UnitPlan): string {
  const changes = changesFor(plan);
  const body = readFileSync(packagePath("systemd", "paw.service"), "utf8")
    .replace(/^#.*\n/, "")
    .replace(/^(\w+)=.*\n/gm, (line, key: string) => {
      const values = !plan.account && SYSTEM_ONLY.test(key) ? [] : changes[key];
      return values?.map((value) => `${value}\n`).join("") ?? line;
    });
  return heading(body) + body;
}

/** By the template's key: the lines that take its place. */
function changesFor({ account, command, home, readable, searchPath, writable }: UnitPlan): Record<string, string[]> {
  const needed = [...command.filter((word) => word.startsWith("/")), home, ...readable, ...writable];
  const reaches = (folders: string[]): boolean =>
    folders.some((folder) => needed.some((path) => isInside(folder, path)));
  const dedicated = account === DEDICATED.account;
  return {
    ExecStart: [`ExecStart=${commandLine(command)}`],
    User: [`User=${word(account ?? "")}`],
    Group: [],
    Environment: [homeLine(home), `Environment=${word(`PATH=${searchPath}`)}`],
    // The dash lets paw start while an agent's folder is missing.
    ProtectSystem: ["ProtectSystem=strict", ...[home, ...writable].map((path) => `ReadWritePaths=${word(`-${path}`)}`)],
    ...(!(dedicated && home === DEDICATED.home) && { StateDirectory: [], StateDirectoryMode: [] }),
    // Without it the kernel does not let root into a user namespace, and so there is no sandbox.
    ...(account === "root" && { CapabilityBoundingSet: ["CapabilityBoundingSet=CAP_SETFCAP"] }),
    // It would remove the shared memory of a person's other programs.
    ...(!dedicated && { RemoveIPC: [] }),
    ...(reaches(PEOPLES_HOMES) && { ProtectHome: ["ProtectHome=read-only"] }),
    ...(reaches(TEMPORARY) && { PrivateTmp: [] }),
    ...(!account && { WantedBy: ["WantedBy=default.target"] }),
  };
}

const homeLine = (home: string): string => `Environment=${word(`PAW_HOME=${home}`)}`;

export const servesHome = (unit: string, home: string): boolean => unit.split("\n").includes(homeLine(home));

function word(text: string): string {
  if (/\p{Cc}/u.test(text)) throw new CommandError(`A unit cannot hold ${JSON.stringify(text)}. Rename that.`);
  const escaped = text.replace(/["\\]/g, "\\$&").replaceAll("%", "%%");
  return /^[\w@=:,.+/-]+$/.test(text) ? text : `"${escaped}"`;
}

function commandLine(command: string[]): string {
  // systemd refuses these characters in a program's path, but not in an argument.
  const words = /["'\\$]/.test(command[0] ?? "") ? ["/usr/bin/env", ...command] : command;
  return words.map((each) => word(each).replaceAll("$", () => "$$")).join(" ");
}

/** The words of `ExecStart`, in a unit that paw wrote. */
export function commandIn(unit: string): string[] {
  const words = unit.match(/^ExecStart=(.*)$/m)?.[1]?.match(/"(\\.|[^"\\])*"|\S+/g) ?? [];
  return words.map((each) => each.replace(/^"|"$/g, "").replace(/\\(.)|([%$])\2/g, "$1$2"));
}
