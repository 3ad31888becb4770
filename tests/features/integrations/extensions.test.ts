import { expect, it } from "vitest";
import { outputOf } from "../../../src/contracts/widget-data.ts";
import { show as showWidget } from "../../../src/features/integrations/widgets.ts";
import { sql } from "../../support/store.ts";
import { never, range, until } from "../../support/util.ts";
import { createDesk, storage, widget } from "./rig.ts";

const read = (id) => ["skill_read", { id }];
const store = (verb, more = {}, namespace = "crm") => [`skill_store_${verb}`, { namespace, table: "notes", ...more }];
const show = (skill_id, text) => ["skill_output", { skill_id, widget_type: "status", data: { text } }];

it("keeps each skill's records from every other, even under one namespace, within a quota", async () => {
  const desk = await createDesk({ agent: { skills: ["crm", "twin", "solo"] } });
  for (const [id, namespace] of [
    ["crm", "crm"],
    ["twin", "crm"],
    ["solo", "solo"],
  ])
    desk.place(id, storage(id, namespace));
  await desk.paw.start();
  const [, , , found, large, unknown] = await desk.run([
    read("crm"),
    store("set", { id: 1, data: { stage: "won", text: "a\0b" } }),
    store("set", { id: "2", data: '{"stage":"lost"}' }),
    store("query", { filter: { stage: "won" } }),
    store("set", { id: "3", data: { text: "x".repeat(20_000) } }),
    store("query", { table: "secrets" }),
  ]);
  const offered = (request) => request.body.tools.map((tool) => tool.function.name);
  expect(offered(desk.model.requests[0])).not.toContain("skill_store_set");
  expect(offered(desk.model.requests[1])).toContain("skill_store_set");
  expect(found).toBe('1 found, newest first.\n{"id":"1","data":{"stage":"won","text":"a\\u0000b"}}');
  expect(large).toContain("A record can have");
  expect(unknown).toContain("The tables are notes, deals");

  const one = store("get", { id: "1" });
  const [unloaded, sole, , twin, , solo] = await desk.run([
    one,
    store("query", {}, "solo"),
    read("twin"),
    one,
    read("solo"),
    one,
  ]);
  expect(unloaded).toContain("Load the one you mean");
  expect(sole).toContain("0 found");
  expect(twin).toBe("notes has no record 1.");
  expect(solo).toContain("No skill may use another's");
  expect((await desk.run([one], "other"))[0]).toContain("No skill that is enabled for you");

  sql(desk.paw, `UPDATE skill_records SET bytes = ${5 * 2 ** 20} WHERE id = '2'`);
  const add = store("set", { id: "4", data: {} });
  const [, full, absent, , stored] = await desk.run([
    read("crm"),
    add,
    store("get", { id: "4" }),
    store("delete", { id: "2" }),
    add,
  ]);
  expect([full, absent, stored]).toEqual([
    expect.stringContaining("is full"),
    "notes has no record 4.",
    "Stored 4 in notes.",
  ]);
});

it("lets a stored link be followed unasked, but not one that the model made up after reading a page", async () => {
  const desk = await createDesk({ agent: { skills: ["crm"], approval: "workspace-write" } });
  const { paw, model, url, received } = desk;
  desk.place("crm", storage("crm", "crm"));
  await paw.start();
  const visit = (path) => ["fetch", { url: url + path }];
  const keep = (table, path) => store("set", { table, id: url + path, data: {} });
  await desk.run([visit("/feed"), keep("notes", "/feed"), keep("deals", "/private-words")]);
  await desk.run([store("query"), visit("/feed")]);

  const calls = [store("query", { table: "deals" }), visit("/private-words")];
  model.respond = ({ results }) => (calls[results.length] ? { calls: [calls[results.length]] } : { text: "Done." });
  await paw.http("/api/v1/messages", { chat: "later", text: "Go." });
  await until("a request or the fetch", () => sql(paw, "SELECT 1 FROM approvals").length > 0 || received.length > 2);
  expect(received).toEqual(["/feed undefined", "/feed undefined"]);
});

it("refreshes only once switched on, through a kill, with no history, and pauses when it keeps failing", async () => {
  const desk = await createDesk({ agent: { skills: ["sky", "sea"] } });
  const { paw, model } = desk;
  for (const id of ["sky", "sea"]) desk.place(id, widget("status", 'refresh = "1s"'));
  const state = async () => (await desk.api("integrations/sky")).refresh;
  const shown = async () => (await desk.api("integrations")).skills.flatMap(({ widget }) => widget?.data.text ?? []);
  const idle = () => until("the errand to end", async () => (await paw.status()).queues.inbound === 0);
  await paw.start();
  expect([await state(), model.requests]).toEqual([null, []]);
  expect((await desk.api("integrations/sky/refresh", { agent: "other" })).error).toContain("not enabled");

  model.respond = () => never;
  await desk.api("integrations/sky/refresh", { agent: "default" });
  await until("the errand", () => model.requests.length > 0);
  await paw.kill();
  model.respond = ({ results }) =>
    results.length > 0 ? { text: "Done." } : { calls: [read("sea"), show("sea", "Rough"), show("sky", "Clear")] };
  await paw.start();
  await idle();
  expect(await shown()).toEqual(["Clear"]);
  expect(await state()).toEqual({ agent: "default", every_ms: 300_000, paused: false, problem: null });

  // Switching another on runs whatever is due, as the clock would.
  model.respond = () => ({ text: "No luck." });
  for (const _ of range(3)) {
    expect((await state()).paused).toBe(false);
    sql(paw, "UPDATE skill_refreshes SET due_at = 1 WHERE skill = 'sky'");
    await desk.api("integrations/sea/refresh", { agent: "default" });
    await idle();
  }
  expect(model.requests.findLast(({ said }) => said.includes('"sky"')).body.messages).toHaveLength(2);
  expect(await state()).toMatchObject({ paused: true, problem: expect.stringContaining("No luck.") });
  await desk.api("integrations/sky/refresh", { agent: null });
  expect(await state()).toBeNull();
});

it("refuses a widget of more than 64 KiB", () => {
  const data = { columns: ["a", "b"], rows: range(100).map(() => ["x".repeat(400), "y".repeat(400)]) };
  const skill = { id: "sky", widget: { title: "Sky", fields: [] } };
  expect(() => showWidget({ redact: String }, skill, { widget_type: "table", data }, {})).toThrow("can hold 65536");
});

it("types a table from the manifest's fields, and refuses what does not fit", () => {
  const manifest = { title: "Deals", fields: [{ key: "sum", label: "Amount", type: "currency" }] };
  const table = (data) => outputOf("table", manifest.title, data, manifest.fields).data;
  const columns = [
    { label: "Amount", type: "currency" },
    { label: "Who", type: "text" },
  ];
  expect(table({ columns: ["sum", "Who"], rows: [[5], { Who: "Ann", sum: 6 }] })).toEqual({
    columns,
    rows: [
      [5, null],
      [6, "Ann"],
    ],
  });
  expect(table({ rows: [["x".repeat(9000)]] }).rows[0][0].length).toBeLessThanOrEqual(500);
  expect(() => table({ rows: range(101).map((n) => [n]) })).toThrow("may have 100 items");
  expect(() => table({ rows: [[1, 2]] })).toThrow("more than the 1 columns");
  expect(() => table({ rows: [[{ html: "<b>" }]] })).toThrow("Wrong data");
});
