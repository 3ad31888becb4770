import { expect, it } from "vitest";
import { ANN, OWNER } from "../../support/chat.ts";
import { call } from "../../support/model.ts";
import { sql } from "../../support/store.ts";
import { QUESTION, startResearch } from "./rig.ts";

it("keeps findings that are found by those who may see them, read back as untrusted, exported, and erased with their person", async () => {
  const { ask, askInGroup, paw, get, latest, model, restart } = await startResearch({
    channel: { allow: [ANN] },
    config: () => ({ research: { serves: "members" } }),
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

  const found = async (query) => (await get(`/findings?${new URLSearchParams({ search: query })}`)).findings;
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
    expect(sql(paw, `SELECT * FROM ${table} WHERE ${column} LIKE '%keeper%'`)).toEqual([]);
});
