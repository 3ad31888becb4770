import { createHash, randomBytes, timingSafeEqual } from "node:crypto";

export const MASK = "[redacted]";

/** A value that prints as a mask unless it is asked for by name. */
export class Secret {
  readonly #value: string;

  constructor(value: string) {
    this.#value = value;
  }

  reveal(): string {
    return this.#value;
  }

  /** In constant time. */
  matches(candidate: string | null | undefined): boolean {
    return typeof candidate === "string" && timingSafeEqual(sha256(candidate), sha256(this.#value));
  }

  toString(): string {
    return MASK;
  }

  toJSON(): string {
    return MASK;
  }
}

/** Compares parsed settings, and the secrets in them by value. */
export function sameSettings(one: unknown, other: unknown): boolean {
  const text = (settings: unknown): string =>
    JSON.stringify([settings], function (this: Record<string, unknown>, key, value: unknown) {
      const held = this[key];
      return held instanceof Secret ? held.reveal() : value;
    });
  return text(one) === text(other);
}

/** The name of a variable, a flag or a header whose value is taken for a secret. */
export const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|AUTH(?!OR(?!I[SZ]))|(^|[_-])(PAT|PASS)$/i;

const sha256 = (text: string): Buffer => createHash("sha256").update(text).digest();

/** What is stored in place of a token, so that a copy of the database opens nothing. */
export const fingerprint = (token: string): string => sha256(token).toString("base64url");

export const randomToken = (): string => randomBytes(24).toString("base64url");

// 32 symbols, none easily taken for another.
const CODE_SYMBOLS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ";

/** A code for a person to type: five bits a symbol. */
export const randomCode = (length: number): string =>
  Array.from(randomBytes(length), (byte) => CODE_SYMBOLS[byte % CODE_SYMBOLS.length]).join("");
