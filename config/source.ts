import { readFileSync } from "node:fs";
import { CommandError, EXIT } from "../src/contracts/errors.ts";
import { decodeText } from "../src/kit/decode.ts";
import { errorCode, errorMessage } from "../src/kit/errors.ts";
import { keyName, lineFinder, type Path, parseToml } from "../src/kit/toml.ts";

const MAX_CONFIG_BYTES = 1024 * 1024;

/** `message` goes on from the key's name: "is not a setting. …". It never quotes a value, which could be a secret. */
export interface Problem {
  path: Path;
  message: string;
}

/** A config file's text and what it parses to. */
export class Source {
  readonly table: Record<string, unknown>;

  constructor(
    readonly file: string,
    readonly text = readConfigText(file),
  ) {
    try {
      if (Buffer.byteLength(text) > MAX_CONFIG_BYTES) throw new Error("1: the config is larger than 1 MiB.");
      this.table = parseToml(text);
    } catch (error) {
      throw new CommandError(`${file}:${errorMessage(error)}`, EXIT.config);
    }
  }

  describe({ path, message }: Problem): string {
    return `${this.file}:${lineFinder(this.text)(path)}: ${keyName(path)} ${message}`;
  }
}

export function readConfigText(file: string): string {
  try {
    const bytes = readFileSync(file);
    if (bytes.length > MAX_CONFIG_BYTES) throw new Error("it is larger than 1 MiB");
    return decodeText(bytes);
  } catch (error) {
    const cause =
      errorCode(error) === "ENOENT" ? "there is no such file. Check --config and PAW_CONFIG" : errorMessage(error);
    throw new CommandError(`${file}: ${cause}.`, EXIT.config);
  }
}
