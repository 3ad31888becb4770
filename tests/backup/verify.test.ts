import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import BetterSqlite from "better-sqlite3";
import { afterAll, beforeAll, expect, it } from "vitest";
import { Paw } from "../support/paw.ts";
import { SQLITE } from "../support/store.ts";
import { entriesOf, refused, run, signed, stateOf, write, writeArchive } from "./rig.ts";

const cleanUps = [];
let [paw, good, entries] = [];

beforeAll(async () => {
  paw = await Paw.create({ store: SQLITE }, (cleanUp) => cleanUps.unshift(cleanUp));
  await run(paw, "secret", "list");
  write(paw.home, "agents/default/SOUL.md", "Be kind.");
  await run(paw, "backup", "good");
  await run(paw, "restore", "good", "--force");
  good = readFileSync(join(paw.folder, "good"));
  entries = await entriesOf(join(paw.folder, "good"));
});

afterAll(async () => {
  for (const cleanUp of cleanUps) await cleanUp();
});

const changed = (name, change) =>
  entries.map((entry) => (entry.name === name ? { ...entry, content: change(entry.content) } : entry));
const plus = (...more) => signed([...entries, ...more]);
const link = (name, linkname, type = "symlink") => ({ name, linkname, type });
const manifest = (fields) =>
  signed(changed("paw-backup.json", (text) => JSON.stringify({ ...JSON.parse(text), ...fields })));
const flipped = (at) => Buffer.from(good.map((byte, index) => (index === at ? byte ^ 1 : byte)));

function database(sql) {
  const file = join(paw.folder, "edited.db");
  const edit = (content) => {
    writeFileSync(file, content);
    new BetterSqlite(file).exec(sql).close();
    return readFileSync(file);
  };
  return signed(changed("home/paw.db", edit));
}

it.each([
  ["an empty file", () => Buffer.of(), /not a backup/],
  ["another archive", () => [{ name: "notes", content: "x" }], /not a backup/],
  ["half of it", () => good.subarray(0, good.length / 2), /damaged/],
  ["all but its last byte", () => good.subarray(0, -1), /damaged/],
  ["a flipped bit", () => flipped(good.length >> 1), /damaged/],
  ["an edited file", () => changed("home/agents/default/SOUL.md", () => "Be rude."), /SOUL.md does not match/],
  ["a removed file", () => entries.filter(({ name }) => !name.endsWith("SOUL.md")), /SOUL.md is missing/],
  ["an added file", () => [...entries, { name: "home/more" }], /more was added/],
  ["no checksums", () => entries.slice(0, -1), /ends before its checksums/],
  ["a name twice", () => plus({ name: "home/paw.config.toml" }), /was added/],
  ["a path that climbs", () => plus({ name: "home/../../escaped" }), /unsafe path/],
  ["an absolute path", () => plus({ name: join(paw.folder, "escaped") }), /unsafe path/],
  ["a log for the database", () => plus({ name: "home/paw.db-wal" }), /unsafe path/],
  ["a link out", () => plus(link("home/agents/out", "../..")), /unsafe link/],
  ["an absolute link", () => plus(link("home/agents/out", paw.folder)), /unsafe link/],
  ["links that leave together", () => plus(link("home/agents/a", ".."), link("home/agents/b", "a/..")), /unsafe link/],
  ["a file below a link", () => plus(link("home/agents/up", ".."), { name: "home/agents/up/x" }), /unsafe path/],
  ["a hard link", () => plus(link("home/agents/hard", paw.configFile, "link")), /unsafe link/],
  ["a pipe", () => plus({ name: "home/agents/pipe", type: "fifo" }), /not a file/],
  ["more than the disk holds", () => manifest({ bytes: 2 ** 52 }), /too large for the disk/],
  ["a huge manifest", () => manifest({ padding: "x".repeat(70_000) }), /too large/],
  ["a newer format", () => manifest({ format: 2 }), /newer paw.*Upgrade/],
  ["a newer database", () => database("UPDATE schemas SET version = 99 WHERE name = 'core'"), /newer paw.*Upgrade/],
  ["a broken database", () => signed(changed("home/paw.db", (db) => db.subarray(0, 20_000))), /cannot be used/],
  ["no database", () => signed(entries.filter(({ name }) => name !== "home/paw.db")), /cannot be used/],
])("refuses %s and changes nothing, even with --force", async (_what, make, message) => {
  const [file, bad] = [join(paw.folder, "bad"), make()];
  if (Buffer.isBuffer(bad)) writeFileSync(file, bad);
  else await writeArchive(file, bad);
  const before = stateOf(paw.folder);
  expect(await refused(paw, "restore", file, "--force")).toMatch(message);
  expect(stateOf(paw.folder)).toEqual(before);
});

it("takes the same entries when nothing is wrong with them", async () => {
  await writeArchive(join(paw.folder, "repacked"), plus(link("home/agents/up", "../paw.db")));
  expect(await run(paw, "restore", "repacked", "--check")).toContain("is whole");
});
