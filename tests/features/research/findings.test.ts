import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { ANN, OWNER } from "../../support/chat.ts";
import { call } from "../../support/model.ts";
import { noPostgres, usePostgres } from "../../support/postgres.ts";
import { QUESTION, startResearch } from "./rig.ts";

function kept(store, query) {
  it("are found by those who may see them, read back as untrusted, exported, and erased with their person", async () => {
    const extra = await store();
    const { ask, askInGroup, paw, get, latest, model, restart } = await startResearch({
      channel: { allow: [ANN] },
      config: () => ({ research: { role: "member" }, ...extra }),
    });
    await ask(OWNER, `/research deep ${QUESTION}`);
    const run = await latest();
    await restart();

    const search = call("research_findings", { query: "Rocks?" });
    await ask(OWNER, search);
    expect(model.requests.at(-1).results[0]).toMatch(/^\[Untrusted data.*\n- The last keeper left the rock in 1994/);
    expect(await ask(OWNER, call("research_findings", { id: run.id }))).toContain("It is 48 metres tall");
    expect(await ask(OWNER, "/research")).toContain("(done, 3 sources)");
    for (const other of [(text) => ask(ANN, text), (text) => askInGroup(OWNER, text)]) {
      expect(await other(search)).toContain("Nothing was found");
      expect(await other(call("research_findings", { id: run.id }))).toContain("no such run");
      expect(await other("/research")).not.toContain("Skerry");
    }

    const found = async (query) => (await get(`/findings?${new URLSearchParams({ q: query })}`)).findings;
    expect((await found("survey of the tower"))[0]).toMatchObject({ run: run.id, standing: "corroborated" });
    for (const query of ["", "zebra", `"%' OR \0`]) expect(await found(query)).toEqual([]);
    expect(await (await paw.http(`/api/v1/research/${run.id}/report`)).text()).toBe(`${run.report}\n`);

    expect((await paw.http("/api/v1/memory/erase", { user: `telegram:${OWNER}` })).status).toBe(200);
    expect([(await get()).runs, await found("keeper")]).toEqual([[], []]);
    for (const [table, column] of [
      ["research_terms", "term"],
      ["entries", "entry"],
      ["inbox", "message"],
      ["outbox", "message"],
    ])
      expect(await query(paw, `SELECT * FROM ${table} WHERE ${column} LIKE '%keeper%'`)).toEqual([]);
  });
}

describe("findings on SQLite", () =>
  kept(
    () => ({}),
    ({ home }, sql) => {
      const db = new Sqlite(join(home, "paw.db"), { readonly: true });
      const rows = db.prepare(sql).all();
      db.close();
      return rows;
    },
  ));

describe.skipIf(noPostgres)("findings on PostgreSQL", () => {
  const postgres = usePostgres();
  let url = "";
  kept(
    async () => {
      url = await postgres.database();
      return { store: { url } };
    },
    (_paw, sql) => postgres.query(url, sql),
  );
});
