// The built paw in a scratch home, and what the benchmarks read off a process. Linux only.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "smol-toml";
import { freePort, TOKEN } from "./world.mjs";

export const BIN = fileURLToPath(new URL("../dist/paw.js", import.meta.url));

export const range = (length, from = 0) => Array.from({ length }, (_, index) => from + index);
export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
export const residentMiB = (pid) => readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s+(\d+)/)[1] / 1024;

/** The kernel counts each thread's time on a CPU in nanoseconds. */
export const cpuMs = (pid) =>
  readdirSync(`/proc/${pid}/task`)
    .map((thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"), 10) / 1e6)
    .reduce((sum, ms) => sum + ms);

export async function timed(action) {
  const from = performance.now();
  await action();
  return performance.now() - from;
}

/** The config under which these users talk to the world's model through its Telegram. */
export const talkingTo = ({ url }, users) => ({
  providers: { local: { type: "openai-compatible", base_url: `${url}/v1` } },
  agents: { default: { model: "local/bench" } },
  channels: { telegram: { token: TOKEN, api_url: url, allow: users, pace: false } },
});

export class Daemon {
  home = mkdtempSync(join(tmpdir(), "paw-bench-"));
  #child;

  static async create(config) {
    const daemon = new Daemon();
    const server = { port: await freePort(), token: TOKEN, ...config.server };
    writeFileSync(join(daemon.home, "paw.config.toml"), stringify({ ...config, server }));
    return Object.assign(daemon, { url: `http://127.0.0.1:${server.port}` });
  }

  /** Resolves to what `use` makes of a running paw, which is then removed. */
  static async with(config, use) {
    const daemon = await Daemon.create(config);
    try {
      await daemon.start();
      return await use(daemon);
    } finally {
      await daemon.remove();
    }
  }

  get pid() {
    return this.#child.pid;
  }

  async start() {
    const child = spawn(process.execPath, [BIN, "start"], {
      env: { PAW_HOME: this.home },
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.#child = child;
    const died = once(child, "exit").then(([code]) => Promise.reject(new Error(`paw exited with ${code}`)));
    await Promise.race([once(child.stdout, "data"), died]);
  }

  async stop() {
    if (this.#child?.kill()) await once(this.#child, "exit");
  }

  async remove() {
    await this.stop();
    rmSync(this.home, { recursive: true, force: true });
  }

  async post(path, body) {
    const headers = { authorization: `Bearer ${TOKEN}` };
    const response = await fetch(this.url + path, { method: "POST", headers, body: JSON.stringify(body) });
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.error);
    return answer;
  }
}
