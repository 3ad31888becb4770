// `npm run chaos -- [--seed N] [--seconds N] [--engine sqlite|postgres]`: the chaos test, at any length.
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";

function settings() {
  const { values } = parseArgs({
    options: {
      seed: { type: "string", default: String(randomInt(1_000_000)) },
      seconds: { type: "string", default: "60" },
      engine: { type: "string", default: "sqlite" },
    },
  });
  const [seed, seconds, engine] = [Number(values.seed), Number(values.seconds), values.engine];
  if (!/^\d{1,9}$/.test(values.seed)) throw new Error("--seed takes a whole number of up to 9 digits");
  if (!(seconds >= 9 && seconds <= 1800)) throw new Error("--seconds takes a number from 9 to 1800");
  if (!["sqlite", "postgres"].includes(engine)) throw new Error("--engine takes sqlite or postgres");
  return JSON.stringify({ seed, seconds, engine });
}

try {
  const env = { ...process.env, PAW_CHAOS: settings() };
  console.log(`Running ${env.PAW_CHAOS}`);
  const args = ["node_modules/vitest/vitest.mjs", "run", "--retry=0", "tests/chaos"];
  process.exitCode = spawnSync(process.execPath, args, { env, stdio: "inherit" }).status ?? 1;
} catch (error) {
  console.error(`${error.message}.\nUsage: npm run chaos -- [--seed N] [--seconds N] [--engine sqlite|postgres]`);
  process.exitCode = 2;
}
