import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { parseEnv } from "node:util";
import { CommandError } from "../../contracts/errors.ts";
import { errorCode } from "../../kit/errors.ts";
import { oneLine } from "../../kit/text.ts";
import { MINUTE } from "../../kit/time.ts";

export const UNIT = "paw.service";

export type Scope = "user" | "system";

export interface UnitState {
  /** systemd's word: active, activating, inactive, failed, … */
  activity: string;
  enabled: boolean;
}

/** Resolves to what the program printed. */
export function run(program: string, ...args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    // Longer than systemd waits for paw to stop and to start.
    execFile(program, args, { timeout: 3 * MINUTE }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout.trim());
      if (errorCode(error) === "ENOENT") return reject(new CommandError(`${program} is not installed`));
      reject(new CommandError(oneLine(stderr || error.message, 300).replace(/\.$/, "")));
    });
  });
}

/** The systemd that runs this user's units, or the system's. */
export class Manager {
  readonly file: string;
  readonly #flags: string[];

  constructor(readonly scope: Scope) {
    const { SYSTEMD_UNIT_PATH = "", XDG_CONFIG_HOME = "" } = process.env;
    const settings = isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : join(homedir(), ".config");
    const usual = scope === "user" ? join(settings, "systemd", "user") : "/etc/systemd/system";
    this.file = join(SYSTEMD_UNIT_PATH.split(":")[0] || usual, UNIT);
    this.#flags = scope === "user" ? ["--user"] : [];
  }

  unit(): string | undefined {
    return existsSync(this.file) ? readFileSync(this.file, "utf8") : undefined;
  }

  systemctl(...args: string[]): Promise<string> {
    return run("systemctl", ...this.#flags, ...args);
  }

  /** Throws when this systemd is not there. */
  async state(): Promise<UnitState> {
    const shown = await this.systemctl("show", "--property=ActiveState,UnitFileState", UNIT);
    const { ActiveState = "inactive", UnitFileState } = parseEnv(shown) as NodeJS.Dict<string>;
    return { activity: ActiveState, enabled: UnitFileState === "enabled" };
  }

  answers(): Promise<boolean> {
    return this.state().then(
      () => true,
      () => false,
    );
  }

  /** A command for the operator to type, such as `systemctl --user restart paw`. */
  advice(verb: string): string {
    return `${this.scope === "user" ? "systemctl --user" : "sudo systemctl"} ${verb} paw`;
  }

  get journal(): string {
    return `${this.scope === "user" ? "journalctl --user" : "sudo journalctl"} -u paw -e`;
  }
}

/** Without lingering, a user's units start at their login and stop at their logout. */
export const lingers = (user: string): Promise<boolean> =>
  run("loginctl", "show-user", user, "--property=Linger").then(
    (shown) => shown === "Linger=yes",
    () => false,
  );
