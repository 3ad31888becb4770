import type { Storage } from "../../contracts/feature.ts";
import { holdLock, type Reader, type Tx } from "../../contracts/store.ts";
import { parseSite, siteText } from "../../kit/site.ts";
import { record } from "../audit/api.ts";
import { VaultInputError, VaultKeyError } from "./errors.ts";
import { createKeyFile, findKey, KEY_VARIABLE, Key, keyFile } from "./key.ts";
import type { SecretInfo } from "./types.ts";

export const MAX_VALUE_BYTES = 16 * 1024;
const MAX_SECRETS = 500;
const MAX_HOSTS = 20;
const UNCHANGED = "Nothing was changed. ";
export const NAME = /[A-Za-z_]\w{0,63}/;

export const migrations = [
  `
  -- hosts is separated by spaces. sealed is base64 of nonce, ciphertext and tag.
  CREATE TABLE secrets (
    name TEXT PRIMARY KEY,
    hosts TEXT NOT NULL,
    sealed TEXT NOT NULL,
    updated_at BIGINT NOT NULL
  )`,
];

interface Row {
  name: string;
  hosts: string;
  sealed: string;
  updated_at: number;
}

export interface NewSecret {
  name: string;
  hosts: string[];
  value: string;
}

/** Whoever can write to the database, but has no key, can neither rename a secret nor send it elsewhere. */
const contextOf = ({ name, hosts }: Pick<Row, "name" | "hosts">): string => `${name} ${hosts}`;
const rowsOf = (reader: Reader): Promise<Row[]> => reader.all("SELECT * FROM secrets ORDER BY name");
const opened = (key: Key, row: Row): string | undefined => key.open(row.sealed, contextOf(row));
const infoOf = ({ name, hosts, updated_at }: Row): SecretInfo => ({
  name,
  hosts: hosts.match(/\S+/g) ?? [],
  updated_at,
});

/** The stored secrets. It keeps nothing itself, so every process sees the same. */
export class Vault {
  /** With `conceal`, every value that passes through is redacted from then on. */
  constructor(private readonly place: Storage & { conceal?(secret: string): void }) {}

  /** Needs no key. */
  async list(): Promise<SecretInfo[]> {
    return (await rowsOf(this.place.store)).map(infoOf);
  }

  /** Those of `names` that exist. Throws if any of them cannot be read. */
  async reveal(names: string[]): Promise<(SecretInfo & { value: string })[]> {
    const rows = await rowsOf(this.place.store);
    const wanted = rows.filter(({ name }) => names.includes(name));
    if (wanted.length === 0) return [];
    const key = this.#keyTo(rows);
    const values = wanted.map((row) => opened(key, row));
    for (const value of values) if (value) this.place.conceal?.(value);
    return wanted.map((row, at) => {
      const value = values[at];
      if (value) return { ...infoOf(row), value };
      throw new VaultKeyError(`The secret ${row.name} was altered in the database, and cannot be read. Set it again.`);
    });
  }

  /** Opens every secret, so that each is redacted. Resolves to why some or all cannot be. */
  async concealAll(): Promise<string | undefined> {
    try {
      await this.reveal((await this.list()).map(({ name }) => name));
      return undefined;
    } catch (error) {
      if (error instanceof VaultKeyError) return error.message;
      throw error;
    }
  }

  /** Stores or replaces a secret, hosts and all. `actor` is for the audit record, and `also` joins the transaction. */
  async set(secret: NewSecret, actor: string, also?: (tx: Tx) => Promise<unknown>): Promise<SecretInfo> {
    const { name } = secret;
    const hosts = checkedHosts(secret).join(" ");
    const value = checkedValue(secret.value);
    if (!findKey(this.place) && (await this.list()).length === 0) createKeyFile(this.place.home);
    return this.place.store.write(async (tx) => {
      await holdLock(tx, "vault");
      const rows = await rowsOf(tx);
      const replaces = rows.some((row) => row.name === name);
      if (!replaces && rows.length >= MAX_SECRETS) {
        throw new VaultInputError(`The vault is full, at ${MAX_SECRETS} secrets. Remove one first.`);
      }
      const sealed = this.#keyTo(rows).seal(value, contextOf({ name, hosts }));
      const row = { name, hosts, sealed, updated_at: Date.now() };
      await tx.run(
        `INSERT INTO secrets (name, hosts, sealed, updated_at) VALUES (?, ?, ?, ?) ON CONFLICT (name)
         DO UPDATE SET hosts = excluded.hosts, sealed = excluded.sealed, updated_at = excluded.updated_at`,
        name,
        hosts,
        sealed,
        row.updated_at,
      );
      await record(tx, {
        kind: "secret",
        action: replaces ? "replaced" : "stored",
        subject: name,
        actor,
        detail: hosts,
      });
      await also?.(tx);
      tx.afterCommit(() => this.place.conceal?.(value));
      return infoOf(row);
    });
  }

  /** Changes only the value, so a secret that exists keeps its hosts. `undefined` removes it. */
  async setValue(name: string, value: string | undefined, actor: string): Promise<void> {
    const hosts = (await this.list()).find((secret) => secret.name === name)?.hosts ?? [];
    await (value === undefined ? this.remove(name, actor) : this.set({ name, hosts, value }, actor));
  }

  /** Needs no key, so a vault whose key is lost can be emptied. False when there was no such secret. */
  remove(name: string, actor: string): Promise<boolean> {
    return this.place.store.write((tx) => removeSecret(tx, name, actor));
  }

  /** What to do, if there are secrets and no key that opens them. */
  async keyTrouble(): Promise<string | undefined> {
    const rows = await rowsOf(this.place.store);
    try {
      if (rows.length > 0) this.#keyTo(rows);
      return undefined;
    } catch (error) {
      if (error instanceof VaultKeyError) return error.message.replace(UNCHANGED, "");
      throw error;
    }
  }

  /** A key that opens none of the rows is refused, so that one vault never comes to need two. */
  #keyTo(rows: Row[]): Key {
    const found = findKey(this.place);
    if (found) this.place.conceal?.(found.text);
    const key = found && new Key(found.text, found.source);
    if (key && (rows.length === 0 || rows.some((row) => opened(key, row)))) return key;
    const cause = key ? `The key in ${key.source} does not open the vault` : "The vault's key is missing";
    throw new VaultKeyError(
      `${cause}. ${UNCHANGED}Put the key that it was made with in ${KEY_VARIABLE} or ${keyFile(this.place.home)}. ` +
        "If that key is lost, remove every secret and set them again.",
    );
  }
}

export async function removeSecret(tx: Tx, name: string, actor: string): Promise<boolean> {
  const removed = isName(name) && (await tx.run("DELETE FROM secrets WHERE name = ?", name)) > 0;
  if (removed) await record(tx, { kind: "secret", action: "removed", subject: name, actor });
  return removed;
}

const isName = (name: string): boolean => name.match(NAME)?.[0] === name;

/** Checks the name too. */
export function checkedHosts({ name, hosts }: Omit<NewSecret, "value">): string[] {
  if (!isName(name)) {
    throw new VaultInputError(
      "A secret's name is up to 64 letters, digits and _, such as GITHUB_TOKEN. No digit comes first.",
    );
  }
  if (hosts.length > MAX_HOSTS) throw new VaultInputError(`A secret can have at most ${MAX_HOSTS} hosts.`);
  const sites = hosts.map((host) => {
    const site = parseSite(host.trim());
    if (site) return siteText(site);
    throw new VaultInputError("A host is HOST or HOST:PORT, such as api.github.com, with no https://, path or *.");
  });
  return [...new Set(sites)];
}

export function checkedValue(written: string): string {
  const value = written.trim();
  if (!value) throw new VaultInputError("The value is empty.");
  if (Buffer.byteLength(value) > MAX_VALUE_BYTES) throw new VaultInputError("The value is larger than 16 KiB.");
  if (/(?![\t\r\n])[\p{Cc}\p{Cf}\p{Cs}]/u.test(value)) {
    throw new VaultInputError("The value holds an invisible character. Paste it again.");
  }
  return value;
}
