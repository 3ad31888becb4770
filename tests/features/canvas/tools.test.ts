import { describe, expect, it } from "vitest";
import { MAX_LINKS } from "../../../src/features/canvas/types.ts";
import { ANN, OWNER } from "../../support/chat.ts";
import { call, MODEL_KEY } from "../../support/model.ts";
import { noPostgres, usePostgres } from "../../support/postgres.ts";
import { sql } from "../../support/store.ts";
import { range } from "../../support/util.ts";
import { startWith } from "../documents/rig.ts";
import { CARDS, placeAll } from "./rig.ts";

function onEngine(database) {
  const start = async (canvas = {}) => startWith({ canvas }, { url: await database() });

  it("places, links, updates and removes cards from a chat, and keeps them across a crash", async () => {
    const { paw, use, inSteps, api } = await start();
    expect(await placeAll(inSteps)).toEqual([
      ...Object.keys(CARDS).map((id) => `Placed card ${id}.`),
      "Linked plan and todo.",
    ]);
    await api("/canvas/layout", { places: [{ id: "users", x: 40, y: 80 }] });
    expect(await use("canvas_place", { id: "users", data: '{"value":1300}' })).toBe("Updated card users.");
    await paw.kill();
    await paw.start();
    const { cards } = await api("/canvas");
    expect(cards.map(({ id }) => id)).toEqual(Object.keys(CARDS));
    expect(cards[4]).toMatchObject({ title: "Users", version: 2, data: { value: 1300 }, place: { x: 40, y: 80 } });
    expect(await use("canvas_read", {})).toMatch(/^plan: Launch plan \(markdown.*\nplan -> todo: needs$/s);
    await use("canvas_remove", { id: "todo" });
    expect((await api("/canvas")).links).toEqual([]);
    expect(await use("canvas_link", { from: "plan", to: "todo" })).toContain('There is no card "todo"');
  });

  it("loses no tick, to another tick or to an agent that has not seen it", async () => {
    const { use, api, http } = await start({ max_cards: 3 });
    const items = range(6).map((n) => `Item ${n}`);
    await use("canvas_place", { type: "checklist", title: "To do", data: { items } });
    await Promise.all(items.map((text) => api("/canvas/cards/to-do/tick", { index: 0, text, done: true })));
    expect((await api("/canvas")).cards[0].data.items).toEqual(items.map((text) => ({ text, done: true })));
    const fresh = { id: "to-do", data: { items: ["New"] } };
    // A new title would make it the agent's card again, which it may refresh unseen.
    for (const unseen of [{ id: "to-do", title: "Renamed" }, fresh])
      expect(await use("canvas_place", unseen)).toContain("The owner has changed this card");
    expect(await use("canvas_place", { ...fresh, version: 1 })).toContain("has changed since version 1");
    expect(await use("canvas_place", { ...fresh, version: 7 })).toBe("Updated card to-do.");
    expect((await http("/canvas/cards/to-do/tick", { index: 0, text: items[0], done: true })).status).toBe(409);

    const added = await Promise.all(range(5).map(() => http("/canvas/cards", CARDS.site)));
    expect(added.map(({ status }) => status).sort()).toEqual([200, 200, 409, 409, 409]);
  });

  it("keeps tainted cards and labels untrusted, and erases a person's cards", async () => {
    const { paw, use, tainted, api } = await start();
    for (const id of ["plan", "site"]) await api("/canvas/cards", { id, ...CARDS[id] });
    await tainted("canvas_link", { from: "plan", to: "site", label: "see" });
    expect(await use("canvas_read", {})).toContain("[Untrusted data");
    expect(await use("canvas_read", { id: "plan" })).not.toContain("Untrusted data");
    await tainted("canvas_place", CARDS.users);
    await api("/canvas/cards", { id: "users", title: "Renamed" });
    expect(await use("canvas_read", { id: "users" })).toContain("[Untrusted data");

    expect((await paw.cli("memory", "erase", `telegram:${OWNER}`, "--yes")).code).toBe(0);
    expect(await api("/canvas")).toMatchObject({ cards: [{ id: "plan" }, { id: "site" }], links: [] });
  });
}

describe("on SQLite", () => onEngine(() => undefined));
describe.skipIf(noPostgres)("on PostgreSQL", () => {
  const postgres = usePostgres();
  onEngine(() => postgres.database());
});

it("says what is wrong with a card, and stores none of it", async () => {
  const { inSteps, api } = await startWith({ canvas: {} });
  const wrong = [
    [{ id: "ghost", title: "Ghost" }, "give a type, a title and data"],
    [{ ...CARDS.plan, id: "a/b" }, "must be letters"],
    [{ ...CARDS.plan, type: "html" }, "Wrong arguments"],
    [{ ...CARDS.plan, data: { text: "x".repeat(20_001) } }, "A card holds 20000 characters"],
    [{ ...CARDS.signups, data: { points: [{ label: "a", value: "many" }] } }, "points.0.value: must be a number"],
    [{ ...CARDS.todo, data: { items: range(101).map(String) } }, "may have 100 items"],
  ];
  const results = await inSteps(...wrong.map(([input]) => ["canvas_place", input]));
  expect(results).toEqual(wrong.map(([, words]) => expect.stringContaining(words)));
  expect((await api("/canvas")).cards).toEqual([]);
});

it("refuses a link beyond the board's room", async () => {
  const { paw, api, http } = await startWith({ canvas: {} });
  for (const id of ["plan", "site"]) await api("/canvas/cards", { id, ...CARDS[id] });
  const rows = range(MAX_LINKS).map((n) => `('plan', 'card-${n}', '', '', 0)`);
  sql(paw, `INSERT INTO canvas_links (source, target, label, creator, untrusted) VALUES ${rows}`);
  expect(await (await http("/canvas/links", { from: "plan", to: "site" })).text()).toContain("room for 300 links");
});

it("is for owners in private, asks at the level ask, stores no secret, and is audited", async () => {
  const { use, ask, askInGroup, askApproval, api } = await startWith({ canvas: {} }, { agent: { approval: "ask" } });
  expect(await use("canvas_read", {}, ANN)).toContain("There is no tool");
  expect(await askInGroup(OWNER, call("canvas_read"))).toContain("private to the owner");
  const { id } = await api("/canvas/cards", {
    type: "status",
    title: MODEL_KEY,
    data: { text: "x".repeat(480) + MODEL_KEY },
  });
  expect(JSON.stringify(await api("/canvas"))).not.toContain(MODEL_KEY.slice(0, 12));

  const code = await askApproval("canvas_remove", { id });
  expect((await api("/canvas")).cards).toHaveLength(1);
  await ask(OWNER, `/approve ${code}`);
  expect((await api("/canvas")).cards).toEqual([]);
  const entries = (await api("/audit")).entries.map(({ kind, action, subject }) => `${kind} ${action} ${subject}`);
  expect(entries).toEqual(expect.arrayContaining([`canvas added ${id}`, "tool finished canvas_remove"]));
});
