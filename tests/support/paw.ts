// The built `paw` command in a scratch home. Everything it starts ends with the test.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "smol-toml";
import { onTestFailed, onTestFinished } from "vitest";
import { freshStore } from "./store.ts";
import { freePort, scratch, until } from "./util.ts";

export const BIN = join(import.meta.dirname, "../../dist/paw.js");
export const TOKEN = "canary-server-token-for-tests";

export class Paw {
  /** What follows `node` on the command line. */
  argv = [BIN];
  /** All that its processes have printed. */
  output = "";
  port = 0;
  url = "";
  daemon;
  /** The config's `store`, which stays until a config names another. */
  store;

  /** `onEnd` takes the clean-ups, for a daemon that outlives one test. */
  constructor(onEnd = onTestFinished) {
    this.onEnd = onEnd;
    this.folder = scratch(onEnd);
    this.home = join(this.folder, "home");
    this.configFile = join(this.folder, "paw.config.toml");
    this.env = {
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
      HOME: this.folder,
      PAW_HOME: this.home,
      PAW_CONFIG: this.configFile,
    };
  }

  /** `config` is the config file's content, as an object. The port, token and store are filled in. */
  static async create(config = {}, onEnd = undefined) {
    const paw = new Paw(onEnd);
    paw.port = await freePort();
    paw.url = `http://127.0.0.1:${paw.port}`;
    paw.store = config.store ?? (await freshStore(paw.onEnd));
    paw.configure(config);
    if (!onEnd) onTestFailed(() => console.error(paw.output));
    return paw;
  }

  static async start(config = {}) {
    const paw = await Paw.create(config);
    await paw.start();
    return paw;
  }

  configure(config) {
    this.store = config.store ?? this.store;
    const server = { port: this.port, token: TOKEN, ...config.server };
    writeFileSync(this.configFile, stringify({ ...config, store: this.store, server }));
  }

  spawn(args, env = {}) {
    const child = spawn(process.execPath, [...this.argv, ...args], { cwd: this.folder, env: { ...this.env, ...env } });
    const printed = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        printed[name] += text;
        this.output += text;
      });
    }
    const exited = once(child, "exit").then(([code]) => code);
    this.onEnd(async () => {
      child.kill("SIGKILL");
      await exited;
    });
    return Object.assign(child, { printed, exited });
  }

  /** Runs a command to its end. */
  async cli(...args) {
    const child = this.spawn(args);
    child.stdin.end();
    const [code] = await once(child, "close");
    return { code, ...child.printed };
  }

  async start(env = {}) {
    const daemon = this.spawn(["start"], env);
    this.daemon = daemon;
    await until("paw to serve", async () => {
      if (daemon.exitCode !== null) throw new Error(`paw start exited ${daemon.exitCode}: ${daemon.printed.stderr}`);
      return (await this.http("/healthz").catch(() => undefined))?.ok;
    });
  }

  /** Resolves to the exit code. */
  stop(signal = "SIGTERM") {
    this.daemon.kill(signal);
    return this.daemon.exited;
  }

  kill() {
    return this.stop("SIGKILL");
  }

  /** A request with the token: a POST when there is a body. */
  http(path, body = undefined, init = {}) {
    const headers = {
      authorization: `Bearer ${TOKEN}`,
      "content-type": "application/json",
      connection: "close",
      ...init.headers,
    };
    return fetch(this.url + path, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      ...init,
      headers,
    });
  }

  /** Writes on the api channel and resolves to the reply. */
  async ask(text, chat = "test") {
    return (await (await this.http("/api/v1/messages", { chat, text, wait: true })).json()).reply;
  }

  async status() {
    return (await this.http("/api/v1/status")).json();
  }

  /** Resolves to the channel's health once it is in one of these states. */
  reaches(channel, ...states) {
    return until(`${channel} to be ${states.join(" or ")}`, async () => {
      const health = (await this.status()).channels[channel];
      return states.includes(health?.state) && health;
    });
  }
}
