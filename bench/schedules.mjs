// Compares the CPU time of an idle paw that has 10,000 schedules with that of one that has none. Linux only.
import { setTimeout as sleep } from "node:timers/promises";
import { cpuMs, Daemon, median, range } from "./daemon.mjs";

const SCHEDULES = 10_000;
const AT_ONCE = 50;
/** Long enough for the first pruning, and for V8 to tidy up after the start. */
const SETTLE_MS = 15_000;
const SPANS = 11;
const SPAN_MS = 2000;
/** In percent of one core. */
const LIMIT = 0.1;

const FAR_MONTH = ((new Date().getMonth() + 6) % 12) + 1;
const TIMINGS = [{ cron: `0 9 1 ${FAR_MONTH} *` }, { every: "1d" }, { in: "52w" }];

/** Resolves to what `use` makes of the process id of a paw that has just started with this many schedules. */
const withPaw = (schedules, use) =>
  Daemon.with({}, async (paw) => {
    async function add(first) {
      for (let n = first; n < schedules; n += AT_ONCE) {
        await paw.post("/api/v1/schedules", { prompt: `Reminder ${n}`, ...TIMINGS[n % TIMINGS.length] });
      }
    }
    await Promise.all(range(AT_ONCE).map(add));
    // A fresh process has no garbage left from making them.
    await paw.stop();
    await paw.start();
    return use(paw.pid);
  });

/** The median of short spans, which leaves out a garbage collection that falls in one of them. */
async function idleCpu(pid) {
  await sleep(SETTLE_MS);
  const spans = [];
  while (spans.length < SPANS) {
    const before = cpuMs(pid);
    await sleep(SPAN_MS);
    spans.push((100 * (cpuMs(pid) - before)) / SPAN_MS);
  }
  return median(spans);
}

if (process.platform === "linux") {
  // Side by side, so that whatever else the machine does weighs on both.
  const [none, many] = await withPaw(SCHEDULES, (full) =>
    withPaw(0, (empty) => Promise.all([empty, full].map(idleCpu))),
  );
  const cells = [none, many, many - none].map((percent) => `${percent.toFixed(2)}%`);
  console.log("\n| | No schedules | 10,000 schedules | Difference | Limit |\n|---|---|---|---|---|");
  console.log(`| Idle CPU, of one core | ${cells.join(" | ")} | ${LIMIT}% |`);
  if (many - none > LIMIT) process.exitCode = 1;
} else console.log("\nIdle CPU with schedules is measured only on Linux.");
