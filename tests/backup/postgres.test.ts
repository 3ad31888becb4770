import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import BetterSqlite from "better-sqlite3";
import { describe, expect, it, onTestFinished } from "vitest";
import { memory } from "../../src/features/memory/index.ts";
import { add } from "../../src/features/memory/records.ts";
import { spacesOf } from "../../src/features/memory/spaces.ts";
import { byMeaning, saveVector } from "../../src/features/memory/vectors.ts";
import { PostgresEngine } from "../../src/store/postgres.ts";
import { transfer } from "../../src/store/transfer.ts";
import { HERS } from "../features/memory/rig.ts";
import { open } from "../store/rig.ts";
import { ANN, startChat } from "../support/chat.ts";
import { Paw } from "../support/paw.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { SQLITE } from "../support/store.ts";
import { range, scratch } from "../support/util.ts";
import { refused, run, SECRET, setSecret, sha256 } from "./rig.ts";

const { PAW_TEST_PGVECTOR, CI } = process.env;
const TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'";

async function moveInto(url, home, features) {
  const target = new PostgresEngine(url);
  return transfer(join(home, "paw.db"), target, features, () => {}).finally(() => target.close());
}

async function homeWithVectors() {
  const home = scratch();
  const store = await open({ home }, [memory]);
  const vectors = { north: [0.9, -0.3, 0], south: [-0.9, 0.3, 0.1] };
  await store.write(async (tx) => {
    await add(
      tx,
      HERS,
      Object.keys(vectors).map((content) => ({ source: "tool", content })),
    );
    for (const row of await tx.all("SELECT id, content FROM memories")) {
      await saveVector(tx, row, "model 3", vectors[row.content]);
    }
  });
  return home;
}

describe.skipIf(noPostgres)("PostgreSQL", () => {
  const postgres = usePostgres();

  it("moves a home, and the daemon finds its history, access, secrets, memories and schedules", async () => {
    const [url, extra] = [await postgres.database(), { store: SQLITE }];
    const { paw, ask, model, restart } = await startChat({ config: () => extra });
    await run(paw, "access", "approve", `telegram:${ANN}`);
    await ask(ANN, "my code is 4711 Q1");
    await ask(ANN, "/remember My bicycle lock is purple");
    await setSecret(paw, "GREETING");
    await run(paw, "schedule", "add", "Water the plants", "--every", "12h");
    paw.configure({ store: { url } });
    expect(await refused(paw, "store", "move")).toMatch(/already running/);
    await paw.stop();

    const checksum = () => sha256(readFileSync(join(paw.home, "paw.db")));
    const before = checksum();
    expect(await run(paw, "store", "move")).toMatch(/secrets +1\n.*verified the counts.*Start paw/s);
    expect(checksum()).toBe(before);
    expect(await refused(paw, "store", "move")).toContain("not empty");

    rmSync(join(paw.home, "paw.db"));
    Object.assign(extra, { store: { url }, server: { token: `\${GREETING}` } });
    await restart();
    const headers = { authorization: `Bearer ${SECRET}` };
    expect((await paw.http("/api/v1/status", undefined, { headers })).status).toBe(200);
    delete extra.server;
    await restart();
    expect(await ask(ANN, "what about my bicycle lock? Q2")).toBe("A2.");
    expect(model.requests.at(-1).raw).toContain("code is 4711");
    await ask(ANN, "/remember My other bicycle is green");
    const recalled = await ask(ANN, "/recall bicycle");
    for (const colour of ["purple", "green"]) expect(recalled).toContain(colour);
    expect(await run(paw, "schedule", "list")).toContain("Water the plants");
  });

  it("refuses a database with other tables, or one in use, and takes one whose tables are paw's and empty", async () => {
    const [paw, foreign, url] = [
      await Paw.create({ store: SQLITE }),
      await postgres.database(),
      await postgres.database(),
    ];
    await run(paw, "memory", "add", "api:ann", "Likes tea");
    await postgres.query(foreign, "CREATE TABLE orders (id INTEGER)");
    paw.configure({ store: { url: foreign } });
    expect(await refused(paw, "store", "move")).toMatch(/not empty.*orders/);
    paw.configure({ store: { url: `${url}-none` } });
    expect(await refused(paw, "store", "move")).toMatch(/Nothing was moved: cannot use PostgreSQL/);

    paw.configure({ store: { url } });
    expect(await run(paw, "memory", "list")).not.toContain("Likes tea");
    const other = new PostgresEngine(url);
    await other.get("SELECT 1");
    expect(await refused(paw, "store", "move").finally(() => other.close())).toContain("Something is connected");
    await run(paw, "store", "move");
    expect(await run(paw, "memory", "list")).toContain("Likes tea");
  });

  const tables = (serial, bytes) => `
    CREATE TABLE parents (id ${serial}, bytes ${bytes}, big BIGINT, ratio DOUBLE PRECISION, "user" TEXT);
    CREATE TABLE children (parent BIGINT REFERENCES parents, n INTEGER);
    INSERT INTO children VALUES (NULL, 7)`;
  const unknown = {
    name: "unknown",
    migrations: [
      {
        sqlite: tables("INTEGER PRIMARY KEY AUTOINCREMENT", "BLOB"),
        postgres: tables("BIGSERIAL PRIMARY KEY", "BYTEA"),
      },
    ],
  };

  async function homeWith(fill) {
    const home = scratch();
    await open({ home }, [unknown]);
    const db = new BetterSqlite(join(home, "paw.db"));
    onTestFinished(() => void db.close());
    db.transaction(fill)(db);
    return home;
  }

  it("moves any feature's tables: bytes, large numbers, references, first rows and counters", async () => {
    const [bytes, text] = [Buffer.from(range(256)), `'"\\?$1😀${"x".repeat(9000)}`];
    const home = await homeWith((db) => {
      const insert = db.prepare("INSERT INTO parents VALUES (NULL, ?, 9007199254740993, 0.1, ?)");
      for (const _ of range(500)) insert.run(bytes, text);
      db.exec("DELETE FROM parents WHERE id = 500; INSERT INTO children VALUES (499, 8)");
    });
    const url = await postgres.database();
    await moveInto(url, home, [unknown]);
    const query = (sql) => postgres.query(url, sql);
    expect(await query(`SELECT bytes, big, ratio, "user", COUNT(*) FROM parents GROUP BY 1, 2, 3, 4`)).toEqual([
      { bytes, big: "9007199254740993", ratio: 0.1, user: text, count: "499" },
    ]);
    expect(await query("SELECT n FROM children ORDER BY n")).toEqual([{ n: 7 }, { n: 8 }]);
    expect(await query("INSERT INTO parents DEFAULT VALUES RETURNING id")).toEqual([{ id: "501" }]);
  });

  it("leaves not even a table when a row does not fit, or a count is off", async () => {
    const url = await postgres.database();
    const bad = await homeWith((db) => db.exec("INSERT INTO children VALUES (NULL, 'many')"));
    await expect(moveInto(url, bad, [unknown])).rejects.toThrow(/children: .*many/);
    const toPostgres = (_source, target) =>
      target.run("CREATE RULE lose AS ON INSERT TO children DO INSTEAD NOTHING").then(() => ({ rows: {} }));
    await expect(moveInto(url, await homeWith(() => {}), [{ ...unknown, toPostgres }])).rejects.toThrow(
      "children has 0 rows there, and should have 1",
    );
    expect(await postgres.query(url, TABLES)).toEqual([]);
  });

  it("leaves vectors behind without pgvector, to be made again", async ({ skip }) => {
    const url = await postgres.database();
    const available = await postgres.query(url, "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'");
    skip(available.length > 0, "it has pgvector");
    const { tables, notes } = await moveInto(url, await homeWithVectors(), [memory]);
    expect(tables).toContainEqual({ name: "memory_vectors", rows: 0, left_behind: 2 });
    expect(notes.join()).toContain("no pgvector");
    expect(await postgres.query(url, "SELECT embedded FROM memories")).toEqual([{ embedded: "" }, { embedded: "" }]);
  });

  it("backs up with pg_dump, and prints a pg_restore that works", async () => {
    const url = await postgres.database();
    const paw = await Paw.create({ store: { url: url.replace("paw@", "paw:canary%40password@") } });
    await run(paw, "memory", "add", "api:ann", "Likes tea");
    paw.env.PATH = join(paw.folder, "no-programs");
    mkdirSync(paw.env.PATH);
    expect(await refused(paw, "backup", "file")).toMatch(/No backup was made.*pg_dump.*--files-only/s);
    expect(await run(paw, "backup", "file", "--files-only")).toContain("The database is not in it");
    paw.env.PATH = postgres.bin;
    await run(paw, "backup", "file");

    rmSync(paw.home, { recursive: true });
    const empty = await postgres.database();
    const [command] = (await run(paw, "restore", "file")).match(/pg_restore --.*/);
    const [program, ...args] = command.replace("URL", empty).split(" ");
    execFileSync(join(postgres.bin, program), args);
    paw.configure({ store: { url: empty } });
    expect(await run(paw, "memory", "list")).toContain("Likes tea");
    expect(paw.output).not.toContain("canary");
  });
});

describe.skipIf(!PAW_TEST_PGVECTOR && !CI)("pgvector", () => {
  const postgres = usePostgres(PAW_TEST_PGVECTOR ?? "");

  it("moves vectors, which then find the same memories", async () => {
    const url = await postgres.database();
    await moveInto(url, await homeWithVectors(), [memory]);
    const store = await open({ url }, [memory]);
    const meaning = { key: "model 3", vector: [-0.9, 0.3, 0.1], least: 0.99, until: Number.POSITIVE_INFINITY };
    const hits = await byMeaning(store, await spacesOf(store, HERS), meaning);
    expect(hits.map(({ row }) => row.content)).toEqual(["south"]);
  });
});
