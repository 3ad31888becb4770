import { spawnSync } from "node:child_process";
import { chownSync, existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname } from "node:path";
import { createHome } from "../../../config/locate.ts";
import type { Catalog } from "../../contracts/catalog.ts";
import { CommandError } from "../../contracts/errors.ts";
import type { Printed } from "../../contracts/feature.ts";
import { errorCode, errorMessage } from "../../kit/errors.ts";
import { shellWord } from "../../kit/text.ts";
import { isRunning } from "../call-daemon.ts";
import { lingers, Manager, run, type Scope, UNIT, type UnitState } from "./manager.ts";
import { type Plan, planService, type Wishes } from "./plan.ts";
import { isUntouched, renderUnit, servesHome } from "./unit.ts";

interface InstallOptions extends Wishes {
  /** Replaces a unit that was edited by hand, or that serves another home. */
  force?: boolean;
  /** False leaves it for the next boot. */
  start?: boolean;
}

export interface Installed extends Printed {
  data: { scope: Scope; file: string; started: boolean; lingering?: boolean };
}

/** Whether this user has a systemd to install the service in. */
export const canInstallService = (): Promise<boolean> => new Manager("user").answers();

/** Writes, enables and starts the unit. Throws a `CommandError` that says what to do instead. */
export async function installService(catalog: Catalog, options: InstallOptions = {}): Promise<Installed> {
  const { scope = "user", force = false, start = true } = options;
  const manager = new Manager(scope);
  const { file } = manager;
  const plan = await planService(catalog, options);
  const before = await reach(manager);
  requireRunnable(plan);
  if (!force) refuseToReplace(manager, plan.unit.home);
  const backup = changeUnit(manager, () => {
    prepareHome(plan);
    return renderUnit(plan.unit);
  });
  await order(manager, "daemon-reload");
  await order(manager, "enable", UNIT);
  const lingering = scope === "user" ? await linger() : undefined;
  const waiting = start ? await whyNotNow(plan, before) : "It was not started.";
  if (!waiting) await order(manager, "restart", UNIT);

  const paragraphs = [
    `Wrote ${file}.${backup ? ` The old one is kept as ${backup}.` : ""}`,
    waiting
      ? `${waiting}\nTo start the service: ${manager.advice("restart")}`
      : `paw is running as a service${lingering === false ? "" : ", and starts at boot"}.`,
    lingering === false &&
      `It stops when you log out, since lingering could not be switched on. Run: sudo loginctl enable-linger ${shellWord(userInfo().username)}`,
    plan.account?.uid === 0 && "It runs as root. An account of its own is safer: see --run-as.",
    `Its log: ${manager.journal}`,
  ];
  return { text: paragraphs.filter(Boolean).join("\n"), data: { scope, file, started: !waiting, lingering } };
}

export async function uninstallService(scope: Scope): Promise<Printed> {
  const manager = new Manager(scope);
  const { file } = manager;
  if (manager.unit() === undefined) {
    const other = scope === "user" && new Manager("system").unit() !== undefined;
    const text = `There is no ${file}.${other ? " For the system's unit, add --system." : ""}`;
    return { text, data: { scope, file, removed: false } };
  }
  const managed = await manager.answers();
  if (managed) await order(manager, "disable", "--now", UNIT);
  const backup = changeUnit(manager, () => undefined);
  if (managed) await order(manager, "daemon-reload");
  const lines = [
    managed ? `Stopped paw, and removed ${file}.` : `Removed ${file}. systemd did not answer, so nothing was stopped.`,
    backup && `It had been edited, so it is kept as ${backup}.`,
    existsSync(`${file}.d`) && `Your changes in ${file}.d are kept.`,
    "paw's data is untouched.",
  ];
  return { text: lines.filter(Boolean).join("\n"), data: { scope, file, removed: true } };
}

function reach(manager: Manager): Promise<UnitState> {
  return manager.state().catch((error) => {
    const cause = errorMessage(error);
    const ways = [
      manager.scope === "user" &&
        /bus/i.test(cause) &&
        !/booted/.test(cause) &&
        "Log in as this user, and not through su or sudo, or install it for the system: sudo paw service install --system",
      "Without systemd, have Docker, launchd or another supervisor run `paw start`, and restart it unless it exits with 78.",
      "`paw service install --print` shows the unit.",
    ];
    throw new CommandError(
      [`systemd cannot be reached (${cause}). Nothing was installed.`, ...ways].filter(Boolean).join("\n"),
    );
  });
}

/** A Node or a paw in one person's home is often closed to another account. Only root can try. */
function requireRunnable({ unit: { command }, account }: Plan): void {
  if (!account || process.getuid?.() !== 0) return;
  const [node = "", script = ""] = command;
  const { uid, gid, name } = account;
  if (spawnSync(node, [script, "--version"], { uid, gid, cwd: "/", env: {} }).status === 0) return;
  throw new CommandError(
    `${name} cannot run ${node} ${script}. Install Node and paw where every account can read them.`,
  );
}

function refuseToReplace(manager: Manager, home: string): void {
  const unit = manager.unit();
  if (unit === undefined || (isUntouched(unit) && servesHome(unit, home))) return;
  const cause = isUntouched(unit) ? "serves another PAW_HOME" : "was written or edited by hand";
  throw new CommandError(
    `${manager.file} ${cause}, so it was left alone. --print shows the new unit, and --force installs it. ` +
      `Changes made with \`${manager.advice("edit")}\` outlast an install.`,
  );
}

/** Replaces the unit, or removes it. Returns where somebody's own work was moved to. */
function changeUnit(manager: Manager, next: () => string | undefined): string | undefined {
  const { file } = manager;
  const old = manager.unit();
  const backup = old !== undefined && !isUntouched(old) ? `${file}.bak` : undefined;
  try {
    const unit = next();
    mkdirSync(dirname(file), { recursive: true });
    if (unit) writeFileSync(`${file}.new`, unit, { mode: 0o644 });
    if (backup) renameSync(file, backup);
    if (unit) renameSync(`${file}.new`, file);
    else rmSync(file, { force: true });
    return backup;
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    const fix = manager.scope === "system" ? "Run the command with sudo" : "Check the folder's owner";
    throw new CommandError(`Cannot write ${file} (${errorMessage(error)}). ${fix}.`);
  }
}

/** A system unit can write only to folders that exist when it starts. */
function prepareHome({ unit: { home }, account }: Plan): void {
  const isNew = !existsSync(home);
  createHome(home);
  if (!account) return;
  if (isNew) chownSync(home, account.uid, account.gid);
  if (statSync(home).uid === account.uid) return;
  throw new CommandError(
    `${home} is not ${account.name}'s. Run: sudo chown -R ${shellWord(`${account.name}:`)} ${shellWord(home)}`,
  );
}

async function order(manager: Manager, ...args: string[]): Promise<void> {
  await manager.systemctl(...args).catch((error) => {
    const fix = args[0] === "restart" ? ` The cause is in: ${manager.journal}` : "";
    throw new CommandError(`systemctl ${args.join(" ")} failed: ${errorMessage(error)}.${fix}`);
  });
}

async function linger(): Promise<boolean> {
  const { username } = userInfo();
  if (await lingers(username)) return true;
  return run("loginctl", "--no-ask-password", "enable-linger", username).then(
    () => true,
    () => false,
  );
}

async function whyNotNow({ unit, obstacle }: Plan, { activity }: UnitState): Promise<string | undefined> {
  if (obstacle)
    return `It was not started, since a service does not see this shell's variables:\n${obstacle.replace(/^/gm, "  ")}`;
  const inTerminal = activity !== "active" && (await isRunning(unit.home));
  return inTerminal ? "It was not started, since paw is already running outside it. Stop that one first." : undefined;
}
