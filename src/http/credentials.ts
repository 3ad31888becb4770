// The files in PAW_HOME through which the owner's tools find and call the daemon.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isRecord, parseJson } from "../kit/parse.ts";
import { randomToken, Secret } from "../kit/secret.ts";

export const CONTACT_FILE = "daemon.json";
export const TOKEN_FILE = "token";

/** The server token for a config that sets none, made at the first start. */
export function homeToken(home: string): Secret {
  const file = join(home, TOKEN_FILE);
  const stored = existsSync(file) ? readFileSync(file, "utf8").trim() : "";
  if (stored) return new Secret(stored);
  const token = randomToken();
  writePrivate(file, `${token}\n`);
  return new Secret(token);
}

/** `token` lasts for one run, so that the configured one is never copied into a file. */
export interface Contact {
  url: string;
  token: string;
}

/** Returns the function that removes it again. */
export function publishContact(home: string, contact: Contact): () => void {
  writePrivate(join(home, CONTACT_FILE), JSON.stringify(contact));
  return () => rmSync(join(home, CONTACT_FILE), { force: true });
}

export function readContact(home: string): Contact | undefined {
  const file = join(home, CONTACT_FILE);
  const stored = existsSync(file) ? parseJson(readFileSync(file, "utf8")) : undefined;
  return isRecord(stored) ? { url: String(stored.url), token: String(stored.token) } : undefined;
}

function writePrivate(file: string, content: string): void {
  writeFileSync(`${file}.new`, content, { mode: 0o600 });
  renameSync(`${file}.new`, file);
}
