import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import type { Environment } from "../src/contracts/config.ts";
import { CommandError, EXIT } from "../src/contracts/errors.ts";
import { decodeText } from "../src/kit/decode.ts";
import { errorMessage } from "../src/kit/errors.ts";
import { isRecord } from "../src/kit/parse.ts";
import { SECRET_NAME } from "../src/kit/secret.ts";
import type { Path } from "../src/kit/toml.ts";

const REFERENCE = /\$(\$?)\{\s*([A-Za-z_]\w*)\s*\}/g;

/** Node 20 takes a tab, an indented comment or a line of only spaces for the start of the next name. */
export const parseEnvFile = (text: string): NodeJS.Dict<string> =>
  parseEnv(`${text.replace(/^[ \t]+/gm, "")}\n`) as NodeJS.Dict<string>;

/** The values behind `${NAME}`: from the environment, then systemd's credentials, then `$PAW_HOME/.env`. */
export class Variables implements Environment {
  readonly envFile: string;
  /** Values that were read and whose names say that they are secret, wherever they were put. */
  readonly secrets = new Set<string>();
  readonly referred = new Set<string>();
  readonly #fromFile: NodeJS.Dict<string>;

  constructor(
    private readonly env: NodeJS.ProcessEnv,
    home: string,
    /** The last resort of `fill` and `first`. */
    private readonly stored: ReadonlyMap<string, string> = new Map(),
  ) {
    this.envFile = join(home, ".env");
    this.#fromFile = parseEnvFile(readIfPresent(this.envFile) ?? "");
  }

  /** An empty value counts as unset. */
  get(name: string): string | undefined {
    const folder = this.env.CREDENTIALS_DIRECTORY;
    const own = (values: NodeJS.Dict<string>): string | undefined =>
      Object.hasOwn(values, name) ? values[name]?.trim() : "";
    const value = own(this.env) || (folder && readIfPresent(join(folder, name))?.trim()) || own(this.#fromFile);
    if (value && SECRET_NAME.test(name)) this.secrets.add(value);
    return value || undefined;
  }

  /** The first of `names` that is set, or else the first that is stored, which then counts as referred to. */
  first(names: string[]): string | undefined {
    const set = names.map((name) => this.get(name)).find(Boolean);
    const name = names.find((each) => this.stored.has(each));
    if (set || !name) return set;
    this.referred.add(name);
    return this.stored.get(name);
  }

  /** Fills in every `${NAME}` below `value`; `$${NAME}` stays as text. A string with an unset one becomes `undefined`. */
  fill(value: unknown, onUnset: (path: Path, name: string) => void, path: Path = []): unknown {
    if (Array.isArray(value)) return value.map((item, at) => this.fill(item, onUnset, [...path, at]));
    if (isRecord(value) && !(value instanceof Date)) {
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [key, this.fill(item, onUnset, [...path, key])]),
      );
    }
    if (typeof value !== "string") return value;
    let complete = true;
    const filled = value.replace(REFERENCE, (reference, escaped: string, name: string) => {
      if (escaped) return reference.slice(1);
      this.referred.add(name);
      const found = this.get(name) ?? this.stored.get(name);
      if (found === undefined) onUnset(path, name);
      complete &&= found !== undefined;
      return found ?? "";
    });
    return complete ? filled : undefined;
  }
}

function readIfPresent(file: string): string | undefined {
  try {
    return existsSync(file) ? decodeText(readFileSync(file)) : undefined;
  } catch (error) {
    throw new CommandError(`${file}: ${errorMessage(error)}.`, EXIT.config);
  }
}
