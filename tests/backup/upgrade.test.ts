import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import BetterSqlite from "better-sqlite3";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { open } from "../store/rig.ts";
import { Paw } from "../support/paw.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { SQLITE } from "../support/store.ts";
import { range, scratch } from "../support/util.ts";
import { refused, run } from "./rig.ts";

/** At version `n`, its one row holds `n`. */
const notes = (n, ...more) => [
  {
    name: "notes",
    migrations: [
      "CREATE TABLE notes (n INTEGER); INSERT INTO notes VALUES (1)",
      ...range(n - 1).map(() => "UPDATE notes SET n = n + 1"),
      ...more,
    ],
  },
];

const snapshotsIn = (home) => readdirSync(join(home, "snapshots")).map((name) => join(home, "snapshots", name));

function query(file, sql) {
  const db = new BetterSqlite(file);
  const statement = db.prepare(sql);
  const result = statement.reader ? statement.pluck().get() : statement.run();
  db.close();
  return result;
}

it("takes a snapshot before each upgrade and at no other time, and keeps the last three", async () => {
  const home = scratch();
  for (const version of [1, 1]) await open({ home }, notes(version));
  expect(existsSync(join(home, "snapshots"))).toBe(false);
  for (const version of [2, 3, 4, 5]) await open({ home }, notes(version));
  await expect(open({ home }, notes(5, "NONSENSE"))).rejects.toThrow(/syntax/);
  expect(snapshotsIn(home).map((file) => query(file, "SELECT n FROM notes"))).toEqual([2, 3, 4]);
  expect(statSync(snapshotsIn(home)[0]).mode & 0o777).toBe(0o600);
});

it("does not upgrade when the snapshot fails", async () => {
  const home = scratch();
  const db = await open({ home }, notes(1));
  writeFileSync(join(home, "snapshots"), "");
  await expect(open({ home }, notes(2))).rejects.toThrow(/snapshot.*failed.*Nothing was changed/);
  expect(await db.get("SELECT n FROM notes")).toEqual({ n: 1 });
});

it("backs an older database up as it is, upgrades it at start, and can go back to the snapshot", async () => {
  const paw = await Paw.create({ store: SQLITE });
  await run(paw, "secret", "list");
  const file = join(paw.home, "paw.db");
  query(file, "DROP TABLE secrets");
  query(file, "DELETE FROM schemas WHERE name = 'vault'");
  const version = () => query(file, "SELECT version FROM schemas WHERE name = 'vault'");
  await run(paw, "backup", "before");
  expect(version()).toBeUndefined();
  await paw.start();
  await paw.stop();
  const [snapshot] = snapshotsIn(paw.home);
  expect(paw.output).toContain(snapshot);

  query(file, "INSERT INTO schemas VALUES ('later', 1)");
  expect(await refused(paw, "start")).toMatch(/newer paw \(later is at version 1.*Upgrade paw, or restore/);
  await run(paw, "restore", snapshot, "--force");
  expect(version()).toBeUndefined();
  await paw.start();
});

describe.skipIf(noPostgres)("PostgreSQL", () => {
  const postgres = usePostgres();

  async function upgradeWithPath(path) {
    const news = [];
    const place = { home: scratch(), url: await postgres.database(), tell: (line) => news.push(line) };
    await open(place, notes(1));
    vi.stubEnv("PATH", path);
    onTestFinished(() => vi.unstubAllEnvs());
    expect(await (await open(place, notes(2))).get("SELECT n FROM notes")).toEqual({ n: 2 });
    return { news: news.join(), snapshots: snapshotsIn(place.home) };
  }

  it("takes the snapshot with pg_dump", async () => {
    const { snapshots } = await upgradeWithPath(postgres.bin);
    const args = ["--file=-", "--data-only", "--table=notes", ...snapshots];
    expect(execFileSync("pg_restore", args, { encoding: "utf8" })).toContain("FROM stdin;\n1\n");
  });

  it("upgrades without pg_dump, and says so", async () => {
    expect(await upgradeWithPath(scratch())).toEqual({
      news: expect.stringMatching(/without a snapshot.*pg_dump/),
      snapshots: [],
    });
  });
});
