import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Storage } from "../../contracts/feature.ts";
import { errorCode, errorMessage } from "../../kit/errors.ts";
import { newId } from "../../kit/id.ts";
import { syncPath } from "../../kit/paths.ts";
import { VaultKeyError } from "./errors.ts";

export const KEY_VARIABLE = "PAW_VAULT_KEY";
export const KEY_FILE = "vault.key";
const MIN_KEY_LENGTH = 32;
const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export const keyFile = (home: string): string => join(home, KEY_FILE);

export class Key {
  readonly #bytes: Buffer;

  constructor(
    text: string,
    /** Where it came from. */
    readonly source: string,
  ) {
    if (text.length < MIN_KEY_LENGTH) {
      throw new VaultKeyError(
        `The vault's key in ${source} is shorter than ${MIN_KEY_LENGTH} characters. \`openssl rand -base64 32\` makes one.`,
      );
    }
    this.#bytes = Buffer.from(hkdfSync("sha256", text, "", "paw vault", 32));
  }

  /** The result opens only with the same `context`. */
  seal(value: string, context: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#bytes, nonce).setAAD(Buffer.from(context));
    return Buffer.concat([nonce, cipher.update(value), cipher.final(), cipher.getAuthTag()]).toString("base64");
  }

  /** `undefined` for another key's work, and for anything altered. */
  open(sealed: string, context: string): string | undefined {
    const bytes = Buffer.from(sealed, "base64");
    try {
      const cipher = createDecipheriv(CIPHER, this.#bytes, bytes.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      });
      cipher.setAAD(Buffer.from(context)).setAuthTag(bytes.subarray(-TAG_BYTES));
      return Buffer.concat([cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]).toString();
    } catch {
      return undefined;
    }
  }
}

/** The key as it is written down, and where. */
export function findKey({ home, environment }: Storage): { text: string; source: string } | undefined {
  const supplied = environment.get(KEY_VARIABLE);
  if (supplied) return { text: supplied, source: KEY_VARIABLE };
  const file = keyFile(home);
  if (!existsSync(file)) return undefined;
  if (statSync(file).mode & 0o077) throw new VaultKeyError(`Others may read the vault's key. Run: chmod 600 ${file}`);
  try {
    return { text: readFileSync(file, "utf8").trim(), source: file };
  } catch (error) {
    throw new VaultKeyError(`Cannot read the vault's key: ${errorMessage(error)}.`);
  }
}

/** The file appears whole, is on disk before anything is sealed with it, and never replaces another. */
export function createKeyFile(home: string): void {
  const file = keyFile(home);
  const draft = `${file}.${newId()}`;
  try {
    writeFileSync(draft, `${randomBytes(32).toString("base64")}\n`, { mode: 0o600, flush: true });
    linkSync(draft, file);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw new VaultKeyError(`Cannot make the vault's key: ${errorMessage(error)}.`);
  } finally {
    rmSync(draft, { force: true });
  }
  syncPath(home);
}
