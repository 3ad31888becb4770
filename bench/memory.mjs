// Times memory search on SQLite, with all of the memories one person's. docs/memory.md gives the method.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { median } from "./daemon.mjs";

const SIZES = [10_000, 100_000];
const GROWTH_LIMIT = 3;
const STALL_LIMIT_MS = 50;
const VOCABULARY = 50_000;
const DIMENSIONS = 768;
const ROUNDS = 5;
/** As many as a turn looks for with the default `recall_tokens`. */
const RECALLED = 8;
const HOLDER = { kind: "person", holder: "bench:1", agent: "default" };

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const times = (n, make) => Array.from({ length: n }, (_, index) => make(index));
const cpuMs = () => Object.values(process.cpuUsage()).reduce((sum, part) => sum + part) / 1000;

/** The search's own code, bundled where it finds node_modules. */
async function loadPaw() {
  const modules = ["schema", "records", "spaces", "search", "vectors"].map((name) => `features/memory/${name}`);
  const contents = [...modules, "store/open"].map((name) => `export * from "./${name}.ts";`).join("\n");
  mkdirSync(beside("../dist"), { recursive: true });
  const outfile = beside("../dist/bench-memory.mjs");
  const stdin = { contents, resolveDir: beside("../src") };
  await build({ stdin, outfile, bundle: true, format: "esm", platform: "node", packages: "external" });
  return import(outfile).finally(() => rmSync(outfile));
}

let seed = 1;
const random = () => {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
};
const between = (low, high) => low + Math.floor(random() * (high - low + 1));

/** Made-up words, so that no list of filler words can spare the search its commonest ones. */
const word = (rank) => `${[...String(rank)].map((digit) => "bdfgklmnpr"[digit]).join("a")}o`;
/** Zipf's law: a word's frequency falls with its rank. The first is in more than half of the memories. */
const zipf = () => word(Math.floor(VOCABULARY ** random()));
const sentence = (low, high) => times(between(low, high), zipf).join(" ");
const words = (count, from, to) => times(count, () => word(between(from, to))).join(" ");
const vector = () => times(DIMENSIONS, () => random() - 0.5);

const QUERIES = {
  "A message": () => sentence(4, 20),
  "The commonest words": () => words(4, 1, 10),
  "Fairly common words": () => words(3, 10, 300),
  "Rare words": () => words(3, 1000, VOCABULARY),
};

const paw = await loadPaw();
const folder = mkdtempSync(join(tmpdir(), "paw-bench-"));
const vectors = times(1000, vector);
const key = paw.keyOf("bench/model", vector());

async function fill(size) {
  const home = mkdtempSync(join(folder, "home-"));
  const store = await paw.openDatabase({ home, features: [{ name: "memory", migrations: paw.migrations }] });
  await paw.enableVectors(store);
  for (let stored = 0; stored < size; stored += 1000) {
    const drafts = times(1000, () => ({ content: sentence(6, 30), source: "import" }));
    await store.write(async (tx) => {
      const added = await paw.add(tx, HOLDER, drafts);
      for (const [at, { id }] of added.entries()) await paw.saveVector(tx, { id, ...drafts[at] }, key, vectors[at]);
    });
  }
  return store;
}

/** Processor time a search, and the most of it that was spent without letting anything else run. */
async function measure(store, searches) {
  let [stall, last, total] = [0, 0, 0];
  const tick = () => {
    stall = Math.max(stall, cpuMs() - last);
    last = cpuMs();
  };
  for (const wanted of searches) {
    last = cpuMs();
    const from = last;
    let ticker = setImmediate(function again() {
      tick();
      ticker = setImmediate(again);
    });
    await paw.search(store, await paw.spacesOf(store, HOLDER), { ...wanted, limit: RECALLED, unasked: true });
    clearImmediate(ticker);
    tick();
    total += last - from;
  }
  return { ms: total / searches.length, stall };
}

const meaning = () => ({ key, vector: vector(), least: 0, until: Number.POSITIVE_INFINITY });
const cases = [
  ...Object.entries(QUERIES).map(([title, text]) => ({ title, searches: times(100, () => ({ text: text() })) })),
  { title: "A message, with vectors", searches: times(4, () => ({ text: sentence(4, 20), meaning: meaning() })) },
];

try {
  const stores = [];
  for (const size of SIZES) stores.push(await fill(size));
  const counts = SIZES.map((size) => size.toLocaleString("en"));
  console.log(`\n| Memory search | ${counts.join(" | ")} | Ratio | Limit | Longest stall |\n|---|---|---|---|---|---|`);
  for (const { title, searches } of cases) {
    const rounds = [];
    while (rounds.length < ROUNDS)
      rounds.push([await measure(stores[0], searches), await measure(stores[1], searches)]);
    const [small, large] = [0, 1].map((side) => median(rounds.map((round) => round[side].ms)));
    const stall = median(rounds.map((round) => round[1].stall));
    const limit = searches[0].meaning ? undefined : GROWTH_LIMIT;
    const cells = [`${small.toFixed(2)} ms`, `${large.toFixed(2)} ms`, `${(large / small).toFixed(2)}x`];
    console.log(`| ${title} | ${cells.join(" | ")} | ${limit ? `${limit}x` : "none"} | ${stall.toFixed(1)} ms |`);
    if (large / small > limit || stall > STALL_LIMIT_MS) process.exitCode = 1;
  }
  for (const store of stores) await store.close();
} finally {
  rmSync(folder, { recursive: true, force: true });
}
