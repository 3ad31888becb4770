// Times paw and a bare grammY bot in turns. docs/performance.md gives the method.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { stringify } from "smol-toml";
import { BIN, median, range, residentMiB, talkingTo, timed } from "./daemon.mjs";
import { freePort, TOKEN, World } from "./world.mjs";

const ROUNDS = 5;
const USERS = range(100, 1000);
const MEASURES = {
  start: { title: "Start to first poll", unit: "ms", limit: 4 },
  memory: { title: "Idle memory", unit: "MiB", limit: 1.6 },
  latency: { title: "Latency of a plain turn", unit: "ms", limit: 3 },
  burst: { title: "A burst of 1,000 messages", unit: "ms", limit: 2 },
};

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
/** Each gives the arguments for `node`. */
const CONTENDERS = {
  async paw(world, home) {
    const config = {
      server: { port: await freePort() },
      limits: { concurrent_turns: USERS.length },
      ...talkingTo(world, USERS),
    };
    writeFileSync(join(home, "paw.config.toml"), stringify(config));
    return [BIN, "start"];
  },
  bare: ({ url }) => [beside("bare-bot.mjs"), url, TOKEN],
};

async function measure(contender) {
  const world = await World.start();
  const home = mkdtempSync(join(tmpdir(), "paw-bench-"));
  const args = await contender(world, home);
  let bot;
  const stop = () => bot?.kill() && once(bot, "exit");
  const start = () => {
    bot = spawn(process.execPath, args, { env: { PAW_HOME: home }, stdio: "ignore" });
    const died = once(bot, "exit").then(([code]) => Promise.reject(new Error(`${args[0]} exited with ${code}`)));
    return Promise.race([world.nextPoll(), died]);
  };
  try {
    const starts = [];
    for (let run = 0; run < 6; run++) {
      await stop();
      starts.push(await timed(start));
      await sleep(200);
    }
    await sleep(3000);
    const memory = residentMiB(bot.pid);
    const latencies = [];
    for (const user of USERS) {
      latencies.push(await timed(() => world.ask([user])));
      await sleep(10);
    }
    const burst = await timed(() => world.ask(Array(10).fill(USERS).flat()));
    // The first start creates the database.
    return { start: median(starts.slice(1)), memory, latency: median(latencies), burst };
  } finally {
    await stop();
    world.close();
    rmSync(home, { recursive: true, force: true });
  }
}

console.log(`Node ${process.version} on ${cpus().length} cores of ${cpus()[0]?.model}, ${ROUNDS} rounds.\n`);
const rounds = [];
while (rounds.length < ROUNDS) rounds.push([await measure(CONTENDERS.paw), await measure(CONTENDERS.bare)]);
console.log("| | paw | Bare bot | Ratio | Limit |\n|---|---|---|---|---|");
for (const [name, { title, unit, limit }] of Object.entries(MEASURES)) {
  const [paw, bare] = [0, 1].map((side) => median(rounds.map((round) => round[side][name])));
  const shown = (value) => `${value.toFixed(value < 100 ? 1 : 0)} ${unit}`;
  console.log(`| ${title} | ${shown(paw)} | ${shown(bare)} | ${(paw / bare).toFixed(2)}x | ${limit}x |`);
  if (paw / bare > limit) process.exitCode = 1;
}
