import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { parseEnvFile } from "../../../../config/variables.ts";
import { CommandError } from "../../../contracts/errors.ts";
import { errorMessage } from "../../../kit/errors.ts";
import { isRecord } from "../../../kit/parse.ts";
import { expandHome, isInside } from "../../../kit/paths.ts";
import { type Kind, Plan } from "../plan.ts";
import { isFolder, readJson5, readTables, readText } from "./files.ts";
import { readConfig } from "./includes.ts";
import { type Table, tableOf, textOf } from "./values.ts";

/** The later two are from before it was renamed. */
const NAMES = ["openclaw", "moltbot", "clawdbot"];
const IN_STATE_FOLDER = /(?:^|\/)\.(?:openclaw|moltbot|clawdbot)[\w-]*\/(.+)$/;
const WORKSPACE_SIGNS = ["SOUL.md", "AGENTS.md", "IDENTITY.md", "USER.md", "MEMORY.md"];
const REFERENCE = /\$(\$?)\{([A-Z_][A-Z0-9_]*)\}/g;
const SECRET_NAME = /(key|token|secret|password)$/i;

const STATE_TABLES = {
  cron_jobs: "TRUE",
  cron_job_scratch: "content IS NOT NULL",
  channel_pairing_allow_entries: "TRUE",
  auth_profile_stores: "TRUE",
  config_machine_state: "state_key = 'authProfiles.store'",
};

/** One OpenClaw folder, and the plan that is being made of it. */
export class Installation {
  readonly plan = new Plan();
  readonly folder: string;
  /** With its includes and variables filled in. A variable that is not set stays as it was written. */
  readonly config: Table;
  /** The folder is a workspace, with no state folder around it. */
  readonly workspaceOnly: boolean;
  /** The shared database of the releases since mid-2026. */
  readonly state: Partial<Record<keyof typeof STATE_TABLES, Table[]>>;
  readonly #variables: Table;

  constructor(
    given: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.folder = stateFolder(given);
    const file = configIn(this.folder);
    const further = env.OPENCLAW_INCLUDE_ROOTS?.split(delimiter).filter(isFolder) ?? [];
    const roots = [this.folder, ...further.map((root) => realpathSync(root))];
    const written = file ? readConfig(file, roots, (path, from) => this.locate(path, from)) : {};
    if (written !== tableOf(written)) throw new CommandError(`${file} does not hold an object.`);
    const inline = tableOf(tableOf(written).env);
    const dotEnv = join(this.folder, ".env");
    this.#variables = {
      ...inline,
      ...tableOf(inline.vars),
      ...(existsSync(dotEnv) ? parseEnvFile(readText(dotEnv)) : {}),
    };
    this.config = tableOf(this.#filled(written, ""));
    this.#filled(this.#variables, "");
    this.workspaceOnly = !file && !isFolder(join(this.folder, "workspace"));
    this.state = readTables(join(this.folder, "state", "openclaw.sqlite"), STATE_TABLES);
  }

  /** The folder's own files come first, since this shell's variables may be meant for another bot. */
  variable(name: string): string | undefined {
    return textOf(this.#variables[name]) ?? textOf(this.env[name]);
  }

  /** The folder may be a copy from another machine, so a path into the usual state folder is looked for in this one. */
  locate(path: string, from = this.folder): string {
    const inside = path.replaceAll("\\", "/").match(IN_STATE_FOLDER)?.[1];
    const [moved, written] = [inside && join(this.folder, inside), resolve(from, expandHome(path))];
    return moved && existsSync(moved) && !isInside(this.folder, written) ? moved : written;
  }

  /** What `read` gives. If it throws, the thing stays, and the import goes on. */
  attempt<T>(kind: Kind, name: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      return this.plan.leave(kind, name, errorMessage(error));
    }
  }

  json(kind: Kind, file: string): unknown {
    return existsSync(file) ? this.attempt(kind, file, () => readJson5(file)) : undefined;
  }

  /** An agent could write in its workspace, so a link there is followed only as far as the workspace reaches. */
  workspaceText(kind: Kind, workspace: string, name: string): string | undefined {
    const file = join(workspace, name);
    if (!existsSync(file)) return undefined;
    if ([workspace, this.folder].some((root) => isInside(realpathSync(root), realpathSync(file)))) {
      return this.attempt(kind, name, () => readText(file));
    }
    return this.plan.leave(kind, name, `It is a link that leads out of ${workspace}.`);
  }

  #filled(value: unknown, key: string): unknown {
    if (Array.isArray(value)) return value.map((item) => this.#filled(item, key));
    if (isRecord(value))
      return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, this.#filled(item, name)]));
    if (typeof value !== "string") return value;
    const text = value.replace(REFERENCE, (reference, escaped: string, name: string) =>
      escaped ? reference.slice(1) : (this.variable(name) ?? reference),
    );
    if (SECRET_NAME.test(key) && !/^\$|^[A-Z]+(_[A-Z]+)+$/.test(text)) this.plan.secrets.add(text.trim());
    return text;
  }
}

const configIn = (folder: string): string | undefined =>
  NAMES.map((name) => join(folder, `${name}.json`)).find((file) => existsSync(file));

/** Takes the state folder, its config file, the home that holds it, or a workspace. */
function stateFolder(given: string): string {
  const path = resolve(expandHome(given));
  if (!existsSync(path)) throw new CommandError(`There is no folder ${path}. OpenClaw's is usually ~/.openclaw.`);
  const folder = isFolder(path) ? path : dirname(path);
  const found = [folder, ...NAMES.map((name) => join(folder, `.${name}`))].find(configIn);
  const signs = WORKSPACE_SIGNS.flatMap((name) => [join(folder, name), join(folder, "workspace", name)]);
  if (found || signs.some((file) => existsSync(file))) return realpathSync(found ?? folder);
  throw new CommandError(
    `${folder} holds no openclaw.json and no workspace. OpenClaw's folder is usually ~/.openclaw.`,
  );
}
