import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { parse } from "smol-toml";
import { onTestFailed, onTestFinished } from "vitest";
import { BIN } from "../support/paw.ts";
import { until } from "../support/util.ts";
import { standIns } from "../systemd/stand-ins.ts";
import { listenHosted, listenOllama } from "./doubles.ts";

export const [ENTER, DOWN, CTRL_C, CTRL_D] = ["\r", "\x1b[B", "\x03", "\x04"];

async function closing(listening) {
  const server = await listening;
  onTestFinished(server.close);
  return server;
}

export const startHosted = (models = undefined) => closing(listenHosted(models));
export const startOllama = (models = []) => closing(listenOllama(models));

export const reference = (name) => `\${${name}}`;
export const configOf = (paw) => parse(readFileSync(paw.configFile, "utf8"));
export const secretsOf = async (paw) =>
  JSON.parse((await paw.cli("secret", "list", "--json")).stdout).secrets.map(({ name }) => name);

/** `paw init` with no terminal. Without `input`, its standard input stays open. */
export async function init(paw, flags, { env = {}, input = undefined } = {}) {
  const child = paw.spawn(["init", ...flags.split(" ").filter(Boolean)], env);
  if (input !== undefined) child.stdin.end(input);
  const [code] = await once(child, "close");
  return { code, ...child.printed };
}

/** `paw init` on a pseudo-terminal, with stand-ins for systemd as `paw.systemd`. */
export function initOnTerminal(paw, flags = "", env = {}) {
  paw.systemd ??= standIns(paw);
  const command = `stty cols 200 rows 50; exec '${process.execPath}' '${BIN}' init ${flags}`;
  const child = spawn("script", ["-qec", command, "/dev/null"], { env: { ...paw.env, TERM: "xterm", ...env } });
  let [raw, seen] = ["", 0];
  child.stdout.setEncoding("utf8").on("data", (text) => (raw += text));
  const shown = () => stripVTControlCharacters(raw);
  const exited = once(child, "close").then(([code]) => code);
  onTestFailed(() => console.error(shown()));
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  return {
    shown,
    exited,
    /** Waits for text that has not been waited for yet, and then types. Resolves to the match. */
    async on(pattern, keys = "") {
      const match = await until(`the terminal to show ${pattern}`, () => shown().slice(seen).match(pattern));
      seen += match.index + match[0].length;
      child.stdin.write(keys);
      return match;
    },
  };
}
