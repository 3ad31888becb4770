import { expect, it } from "vitest";
import { record } from "../../../src/features/audit/api.ts";
import { exported } from "../../../src/features/audit/export.ts";
import { audit } from "../../../src/features/audit/index.ts";
import { parseFilter, readPage } from "../../../src/features/audit/query.ts";
import { prune } from "../../../src/features/audit/table.ts";
import { idAt } from "../../../src/kit/id.ts";
import { DAY } from "../../../src/kit/time.ts";
import { onBothEngines, open } from "../../store/rig.ts";
import { range } from "../../support/util.ts";

const ENTRY = { kind: "tool", action: "started", subject: "exec", actor: "telegram:1" };

async function text(chunks) {
  let all = "";
  for await (const chunk of chunks) all += chunk;
  return all;
}

onBothEngines((place) => {
  async function start() {
    const db = await open(await place(), [audit]);
    return {
      db,
      add: (...entries) =>
        db.write(async (tx) => {
          for (const entry of entries) await record(tx, { ...ENTRY, ...entry });
        }),
      addAt: (at, subject) =>
        db.write((tx) =>
          tx.run("INSERT INTO audit VALUES (?, ?, 'tool', '', ?, '', '', '', '', '')", `${idAt(at)}x`, at, subject),
        ),
      find: async (filter = {}) => (await readPage(db, parseFilter(filter))).entries.map(({ subject }) => subject),
    };
  }

  it("lets no entry be changed, nor deleted before its time", async () => {
    const { db, addAt, find } = await start();
    for (const days of [92, 89, 0]) await addAt(Date.now() - days * DAY, `${days}`);
    const attempts = ["UPDATE audit SET actor = 'x'", "DELETE FROM audit", "DELETE FROM audit WHERE subject = '89'"];
    if (db.engine.name === "postgres") attempts.push("TRUNCATE audit");
    for (const sql of attempts) await expect(db.write((tx) => tx.run(sql))).rejects.toThrow(/append-only/);
    await db.write(prune);
    expect(await find()).toEqual(["0", "89"]);
  });

  it("bounds an entry, and stores any text", async () => {
    const { db, add } = await start();
    await add({ subject: "s".repeat(9000), detail: `\0\ud800${"😀".repeat(9000)}` });
    const [{ subject, detail }] = (await readPage(db, parseFilter({}))).entries;
    expect(subject).toHaveLength(300);
    expect(detail).toMatch(/^\uFFFD😀{990,999}…$/u);
  });

  it("filters by kind, actor, literal text and whole days", async () => {
    const { add, addAt, find } = await start();
    await add({ subject: "a", detail: "100% Done!" }, { subject: "b", kind: "model", actor: "telegram:12" });
    for (const at of ["01T23:59:59", "02T00:00:00", "02T23:59:59", "03T00:00:00"])
      await addAt(Date.parse(`2020-01-${at}Z`), at);
    expect(await find({ kind: "model" })).toEqual(["b"]);
    expect(await find({ actor: "telegram:1", until: "9999-01-01" })).toEqual(["a"]);
    for (const search of ["%", "done!"]) expect(await find({ search })).toEqual(["a"]);
    expect(await find({ search: "_" })).toEqual([]);
    expect(await find({ since: "2020-01-02", until: "2020-01-02" })).toEqual(["02T23:59:59", "02T00:00:00"]);
    expect(await find({ until: "2020-01-02T01:00:00+01:00" })).toEqual(["01T23:59:59"]);
  });

  it("exports every entry once, across pages", async () => {
    const { db, add } = await start();
    await add(...range(1001).map((n) => ({ subject: `${n}` })));
    const lines = await text(exported((filter) => readPage(db, filter), parseFilter({}), "jsonl"));
    const subjects = lines
      .trimEnd()
      .split("\n")
      .map((line) => Number(JSON.parse(line).subject));
    expect(subjects.sort((a, b) => a - b)).toEqual(range(1001));
  });
});

it.each([
  ["=1+1", `"'=1+1"`],
  ["@a", `"'@a"`],
  [" -2", `"' -2"`],
  ["a;+1\n=2", `"a;'+1\n'=2"`],
  ['say "a-b", ok', `"say ""a-b"", ok"`],
])("writes %j so that a spreadsheet shows it as text", async (detail, cell) => {
  const entry = { ...ENTRY, id: "1", at: 0, agent: "", conversation: "", turn: "", detail };
  const csv = await text(exported(async () => ({ entries: [entry], next: null }), {}, "csv"));
  expect(csv.split("\r\n")[1]).toBe(
    `"1","1970-01-01T00:00:00.000Z","tool","started","exec","telegram:1","","","",${cell}`,
  );
});
