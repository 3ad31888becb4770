import { expect, it } from "vitest";
import { MAX_CHILDREN, MAX_PER_OWNER } from "../../../src/features/schedules/create.ts";
import { insert, select } from "../../../src/features/schedules/table.ts";
import { range } from "../../support/util.ts";
import { runOf, start, turnOf } from "./rig.ts";

const idIn = (text) => text.match(/Schedule (\w+):/)[1];

it("tells the time when asked, and in every error", async () => {
  const { call, all } = await start("2026-02-04T06:00Z");
  expect(await call("schedule", { timezone: "Asia/Kathmandu" })).toBe(
    "It is now Wed 2026-02-04 11:45+05:45 in Asia/Kathmandu.",
  );
  for (const wrong of [{ at: "2024-01-01T09:00" }, { cron: "soon" }, { every: "5s" }, {}]) {
    expect(await call("schedule", { prompt: "Q1", ...wrong })).toMatch(
      /^Nothing was scheduled.* It is now Wed 2026-02-04 06:00/,
    );
  }
  await expect(call("schedule", { prompt: "Q1", in: "1h", timezone: "Berlin" })).rejects.toThrow(/not a time zone/);
  await expect(call("schedule", { prompt: "Q1", in: "1h", time_zone: "UTC" })).rejects.toThrow(/Did you mean/);
  expect(await all()).toEqual([]);
  expect(await call("schedule", { prompt: "Q1", in: "20m", at: "", cron: " " })).toMatch(/Next: Wed 2026-02-04 06:20/);
});

it("limits how many schedules a member has, and how often they run", async () => {
  const { call } = await start();
  const ask = (when) => call("schedule", { prompt: "Q1", ...when }, turnOf("ann"));
  for (const when of [{ every: "14m" }, { cron: "0,1 9 1 1 *" }, { cron: "0,59 0,23 * * *" }]) {
    expect(await ask(when)).toMatch(/at least 15m/);
  }
  const ids = [];
  for (const _ of range(10)) ids.push(idIn(await ask({ cron: "*/15 * * * *" })));
  await call("schedule_pause", { id: ids[0] }, turnOf("ann"));
  expect(await ask({ in: "1h" })).toMatch(/The limit is 10/);
  await call("schedule_remove", { id: ids[0] }, turnOf("ann"));
  expect(await ask({ in: "1h" })).toMatch(/^Schedule/);
});

it("reaches only one's own schedules, and in a group only that group's", async () => {
  const { call, all } = await start();
  const id = idIn(await call("schedule", { prompt: "see the doctor", in: "1h" }, turnOf("ann")));
  await call("schedule", { prompt: "stand-up", every: "1d" }, turnOf("ann", { chat: "#room" }));
  for (const turn of [turnOf("bob"), turnOf("own"), turnOf("ann", { chat: "#room" })]) {
    expect(await call("schedule_list", {}, turn)).not.toMatch(/doctor/);
    expect(await call("schedule_remove", { id }, turn)).toMatch(/There is no schedule/);
  }
  expect(await call("schedule_list", {}, turnOf("ann"))).toMatch(/doctor\n.*stand-up/);
  expect(await all()).toHaveLength(2);
});

it("runs nothing while paused, and owes only a reminder afterwards", async () => {
  const { call, runUntil, orders } = await start("2026-02-04T06:00Z");
  const ids = [
    idIn(await call("schedule", { prompt: "Q1", in: "1h" })),
    idIn(await call("schedule", { prompt: "Q2", cron: "@hourly" })),
  ];
  for (const id of ids) expect(await call("schedule_pause", { id: ` ${id.toUpperCase()}` })).toMatch(/It is paused/);
  expect(await runUntil("2026-02-04T09:30Z")).toEqual([]);
  for (const id of ids) await call("schedule_resume", { id });
  expect(await runUntil("2026-02-04T10:00Z")).toEqual(["2026-02-04T09:30Z", "2026-02-04T10:00Z"]);
  expect(orders.map(({ text }) => text.slice(-2))).toEqual(["Q1", "Q2"]);
});

it("lets a run set a few reminders, which can set none, even through a helper", async () => {
  const { call, tick, orders } = await start("2026-02-04T06:00Z");
  const id = idIn(await call("schedule", { prompt: "plan the day", every: "1d" }));
  await tick("2026-02-05T06:00Z");
  const run = runOf(orders[0]);
  expect(await call("schedule", { prompt: "Q1", every: "1d" }, run)).toMatch(/only schedule something once/);
  expect(await call("schedule_resume", { id }, run)).toMatch(/may not resume/);
  for (const _ of range(MAX_CHILDREN))
    expect(await call("schedule", { prompt: "Q1", in: "1m" }, run)).toMatch(/^Schedule/);
  await tick("2026-02-05T06:01Z");
  expect(await call("schedule", { prompt: "Q1", in: "1m" }, run)).toMatch(/20 others in a day/);

  const child = runOf(orders[1]);
  const { mandate } = orders[1];
  const helper = runOf({
    feature: "other",
    ref: "1",
    mandate: { ...mandate, conversations: [...mandate.conversations, child.conversation] },
  });
  for (const turn of [child, helper])
    expect(await call("schedule", { prompt: "Q1", in: "1m" }, turn)).toMatch(/no more/);
});

it("delivers the result of a run that removed its own schedule", async () => {
  const { call, tick, orders, answer, sent, all } = await start("2026-02-04T06:00Z");
  const id = idIn(await call("schedule", { prompt: "watch the parcel", every: "1h" }));
  await tick("2026-02-04T07:00Z");
  await call("schedule_remove", { id }, runOf(orders[0]));
  await answer(orders[0], "It is here.");
  expect([sent, await all()]).toEqual([["own: It is here."], []]);
});

it.each([
  [{ every: "1h", tool: "flow_rnu" }, /Did you mean "flow_run"/],
  [{ every: "1h", tool: "flow_run", prompt: "Q1" }, /either a prompt/],
  [{ every: "1h", tool: "mcp_x_y", input: { a: ["echo {{body}}"] } }, /whole value/],
  [{ every: "1h", tool: "flow_run", input: [1] }, /JSON object/],
  [{ every: "1h", to: "irk:own" }, /Did you mean "irc"/],
  [{ every: "1h", to: "own" }, /CHANNEL:CHAT/],
  [{ every: "1h", agent: "ops" }, /no agent/],
  [{ in: "1h", webhook: true }, /takes no webhook/],
  [{}, /Say when/],
])("refuses an owner's %o, and stores nothing", async (request, message) => {
  const { add, all } = await start();
  await expect(add(request)).rejects.toThrow(message);
  expect(await all()).toEqual([]);
});

it("bounds an owner's prompts, inputs and schedules", async () => {
  const { host, add } = await start();
  const long = "x".repeat(10_001);
  await expect(add({ in: "1h", prompt: long })).rejects.toThrow(/prompt: .*10000/);
  await expect(add({ in: "1h", tool: "flow_run", input: { long } })).rejects.toThrow(/over 10000 characters/);
  await add({ in: "1h" });
  const [first] = await select(host.store, "TRUE");
  await host.store.write(async (tx) => {
    for (const n of range(MAX_PER_OWNER - 1)) await insert(tx, { ...first, id: String(n) });
  });
  await expect(add({ in: "1h" })).rejects.toThrow(/The limit is 10000/);
});

it("takes only an owner's own chat for a private one", async () => {
  const { add, tick, orders } = await start("2026-02-04T06:00Z");
  await add({ in: "1m" });
  await add({ in: "2m", to: "irc:#room/7" });
  await tick("2026-02-04T06:02Z");
  expect(orders.map(({ mandate }) => mandate)).toMatchObject([
    { direct: true, caller: { id: "irc:own" }, from: { chat: "own", person: true } },
    { direct: false, caller: { id: "api:owner" }, from: { chat: "#room", thread: "7" } },
  ]);
});
