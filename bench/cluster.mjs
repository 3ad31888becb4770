// One, two and four nodes on one PostgreSQL. docs/performance.md gives the method.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { cpuMs, Daemon, range, talkingTo } from "./daemon.mjs";
import { startPostgres } from "./postgres.mjs";
import { World } from "./world.mjs";

const MODEL_MS = 500;
const SLOTS = 4;
const USERS = range(64, 1000);
const MESSAGES = Array(4).fill(USERS).flat();
const LEAST_GAIN = 3.2;

async function query(url, sql) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

/** Running totals: transactions, those that wrote, and the server's processor time. */
async function totals(url) {
  // A connection reports its counts at most once a second, and only when it is next used.
  await sleep(2500);
  const [row] = await query(
    url,
    `SELECT pg_snapshot_xmax(pg_current_snapshot())::text::int AS writing,
       (SELECT xact_commit::int FROM pg_stat_database WHERE datname = current_database()) AS all,
       (SELECT array_agg(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()) AS pids`,
  );
  return { ...row, cpuMs: new Map(row.pids.map((pid) => [pid, cpuMs(pid)])) };
}

async function measure(postgres, count) {
  await query(postgres.url("postgres"), `CREATE DATABASE nodes${count}`);
  const url = postgres.url(`nodes${count}`);
  const world = await World.start();
  const config = { ...talkingTo(world, USERS), store: { url }, limits: { concurrent_turns: SLOTS } };
  const nodes = await Promise.all(range(count).map(() => Daemon.create(config)));
  try {
    for (const node of nodes) await node.start();
    await world.ask(USERS);
    world.modelMs = MODEL_MS;
    const before = await totals(url);
    const from = performance.now();
    await world.ask(MESSAGES);
    const seconds = (performance.now() - from) / 1000;
    const after = await totals(url);
    const serverMs = [...after.cpuMs].reduce((sum, [pid, ms]) => sum + ms - (before.cpuMs.get(pid) ?? 0), 0);
    const each = (amount) => Number((amount / MESSAGES.length).toFixed(1));
    return {
      nodes: count,
      "messages a second": Number((MESSAGES.length / seconds).toFixed(1)),
      "transactions a message": each(after.all - before.all),
      "of those, writing": each(after.writing - before.writing),
      "PostgreSQL's ms a message": each(serverMs),
    };
  } finally {
    await Promise.all(nodes.map((node) => node.remove()));
    world.close();
  }
}

const postgres = await startPostgres();
const rows = [];
try {
  for (const count of [1, 2, 4]) rows.push(await measure(postgres, count));
} finally {
  postgres.stop();
}
const gain = rows[2]["messages a second"] / rows[0]["messages a second"];
console.log(`\nA cluster, with ${SLOTS} turn slots a node and a model that takes ${MODEL_MS} ms`);
console.table(rows);
console.log(`Four nodes reach ${gain.toFixed(2)}x one. The least allowed is ${LEAST_GAIN}x.`);
if (gain < LEAST_GAIN) process.exitCode = 1;
