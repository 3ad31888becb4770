// Whether paw slows down or swells with use. docs/performance.md gives the method. Name parts to run only those.
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { Daemon, median, range, residentMiB, talkingTo, timed } from "./daemon.mjs";
import { openWidgets } from "./widgets.mjs";
import { World } from "./world.mjs";

const MOST_SLOWING = 1.3;
const MOST_SWELLING = 1.1;
const LIMITS = { concurrent_turns: 100, messages_per_minute: 1_000_000 };

async function withPaw(users, use) {
  const world = await World.start();
  return Daemon.with({ ...talkingTo(world, users), limits: LIMITS }, (paw) => use(world, paw)).finally(() =>
    world.close(),
  );
}

function compare(title, [small, large], unit, limit) {
  const ratio = large / small;
  console.log(
    `| ${title} | ${small.toFixed(2)} ${unit} | ${large.toFixed(2)} ${unit} | ${ratio.toFixed(2)}x | ${limit}x |`,
  );
  if (ratio > limit) process.exitCode = 1;
}

/** The two take turns, so that whatever else the machine does falls on both. */
async function inTurns(count, ...actions) {
  const times = actions.map(() => []);
  for (const n of range(count))
    for (const [at, action] of actions.entries()) times[at].push(await timed(() => action(n)));
  return times;
}

/** Copies all that the stored turns left behind. Each copy's chats sort between the real ones, and its ids before them. */
function multiply({ home }, times) {
  const db = new Sqlite(join(home, "paw.db"));
  db.pragma("synchronous = OFF");
  db.pragma("cache_size = -1000000");
  const marked = {
    inbox: ["id", "conversation"],
    outbox: ["id", "conversation", "turn"],
    lanes: ["id"],
    conversations: ["id", "transcript", "person"],
    transcripts: ["id", "conversation"],
    entries: ["transcript", "turn"],
    usage_calls: ["turn", "caller"],
    audit: ["id", "conversation", "turn"],
  };
  for (const [table, keys] of Object.entries(marked)) {
    const columns = db
      .pragma(`table_info(${table})`)
      .map(({ name }) => (keys.includes(name) ? `${name} || '.' || n` : name));
    db.exec(`WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ${times - 1})
      INSERT INTO ${table} SELECT ${columns} FROM ${table} CROSS JOIN copies`);
  }
  const stored = db.prepare("SELECT COUNT(*) FROM inbox").pluck().get();
  db.close();
  return stored;
}

const PARTS = {
  async messages() {
    const users = range(100, 1000);
    await withPaw(users, (few, small) =>
      withPaw(users, async (many, large) => {
        for (const world of [few, many]) await world.ask(Array(10).fill(users).flat());
        await Promise.all([small.stop(), large.stop()]);
        const stored = multiply(large, 1000);
        await Promise.all([small.start(), large.start()]);
        const times = await inTurns(500, ...[few, many].map((world) => (n) => world.ask([users[n % users.length]])));
        compare(
          `A message, with 1,000 and ${stored.toLocaleString("en")} stored`,
          times.map(median),
          "ms",
          MOST_SLOWING,
        );
      }),
    );
  },

  async turns() {
    const [old, ...young] = range(1001, 1000);
    await withPaw([old, ...young], async (world) => {
      for (const _ of range(20)) await world.ask(Array(500).fill(old));
      for (const _ of range(9)) await world.ask(young);
      const times = await inTurns(
        young.length,
        (n) => world.ask([young[n]]),
        () => world.ask([old]),
      );
      compare("A conversation's 10th turn, and its 10,000th to 11,000th", times.map(median), "ms", MOST_SLOWING);
    });
  },

  async memory() {
    const users = range(5000, 1000);
    await withPaw(users, async (world, paw) => {
      const sizes = [];
      for (const _ of range(10)) {
        for (const at of range(50)) {
          await world.ask(users.slice(at * 100, at * 100 + 100));
          sizes.push(residentMiB(paw.pid));
        }
      }
      const spans = [sizes.slice(100, 200), sizes.slice(400)];
      compare(
        "Memory in 5,000 chats, at turns 10,000 to 20,000, and 40,000 to 50,000",
        spans.map(median),
        "MiB",
        MOST_SWELLING,
      );
    });
  },

  widgets: () => openWidgets(1000),
};

console.log("\n| | Small | Large | Ratio | Limit |\n|---|---|---|---|---|");
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name]();
