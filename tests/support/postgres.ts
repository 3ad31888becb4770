// A real PostgreSQL on loopback, in a scratch folder.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { afterAll, beforeAll } from "vitest";
import { freePort, scratch, until } from "./util.ts";

const DEBIAN = "/usr/lib/postgresql";
const NOBODY = 65534;

const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];
const bin = [...versions.map((version) => join(DEBIAN, version, "bin")), ...process.env.PATH.split(delimiter)].find(
  (folder) => existsSync(join(folder, "initdb")) && existsSync(join(folder, "postgres")),
);

/** For `describe.skipIf`. Never true in CI, where a missing PostgreSQL fails the tests. */
export const noPostgres = !bin && !process.env.CI;
if (noPostgres) console.warn("PostgreSQL is not installed, so the tests that need it are skipped.");

/** One server for the enclosing file or `describe`. `folder` holds the programs of another PostgreSQL than the usual. */
export function usePostgres(folder = bin) {
  const postgres = new Postgres(folder);
  beforeAll(() => postgres.create());
  afterAll(() => postgres.destroy());
  return postgres;
}

export const postgresProgram = (name) => join(bin, name);

export async function query(url, sql) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

/** Resolves to the URL of an empty database, beside the one at `server`. */
export async function createDatabase(server, name) {
  await query(server, `CREATE DATABASE ${name}`);
  return new URL(name, server).href;
}

export class Postgres {
  query = query;
  port = 0;
  #databases = 0;
  #options;
  #server;
  #remove;

  constructor(folder = bin) {
    this.bin = folder;
  }

  get url() {
    return `postgres://paw@127.0.0.1:${this.port}/postgres`;
  }

  async create() {
    if (!this.bin) throw new Error("PostgreSQL is not installed: initdb is neither in /usr/lib/postgresql nor on PATH");
    const cwd = scratch((remove) => {
      this.#remove = remove;
    });
    // PostgreSQL refuses to run as root.
    const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
    if (user) chownSync(cwd, user.uid, user.gid);
    this.#options = { cwd, env: { LC_ALL: "C" }, ...user };
    const args = ["-D", "data", "-U", "paw", "-A", "trust", "-E", "UTF8", "--no-sync"];
    await promisify(execFile)(join(this.bin, "initdb"), args, this.#options);
    this.port = await freePort();
    await this.start();
  }

  async start() {
    const settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "deadlock_timeout=100"];
    const args = ["-D", "data", "-p", String(this.port), ...settings.flatMap((setting) => ["-c", setting])];
    const server = spawn(join(this.bin, "postgres"), args, { ...this.#options, stdio: ["ignore", "ignore", "pipe"] });
    let printed = "";
    server.stderr.on("data", (text) => {
      printed += text;
    });
    this.#server = Object.assign(server, { exited: once(server, "exit") });
    await until("PostgreSQL to start", () => {
      if (server.exitCode !== null) throw new Error(`PostgreSQL exited: ${printed}`);
      return printed.includes("ready to accept connections");
    });
  }

  /** Ends every connection and shuts down. The data stays, for `start`. SIGQUIT is a crash, and needs recovery. */
  async stop(signal = "SIGINT") {
    this.#server?.kill(signal);
    await this.#server?.exited;
  }

  async destroy() {
    await this.stop();
    this.#remove?.();
  }

  database() {
    return createDatabase(this.url, `test${++this.#databases}`);
  }
}
