import { expect, it } from "vitest";
import { fireDue } from "../../../src/features/schedules/clock.ts";
import { schedules } from "../../../src/features/schedules/index.ts";
import { list } from "../../../src/features/schedules/owner.ts";
import { onBothEngines } from "../../store/rig.ts";
import { runOf, setClock, start, turnOf } from "./rig.ts";

onBothEngines((place) => {
  const at = async (time) => start(`2026-02-04T${time}Z`, await place());

  it("catches up once however many runs were missed, and keeps an interval in step", async () => {
    const { add, tick, orders, answer, history, all } = await at("06:00");
    await add({ every: "1h" });
    await tick("2026-02-07T07:05Z");
    await answer(orders[0]);
    expect(await history()).toEqual(["catch-up answered"]);
    expect(orders[0].text).toMatch(/It was due Wed 2026-02-04 07:00\+00:00\. It is now Sat 2026-02-07 07:05.*\nQ1$/);
    expect((await all())[0].next).toEqual(["2026-02-07T08:00:00+00:00"]);
  });

  it("records a skip in place of the catch-up when asked to, and still runs what is on time", async () => {
    const { add, tick, history } = await at("06:59");
    await add({ cron: "0 * * * *", skip_missed: true });
    await tick("2026-02-04T07:05Z");
    expect(await history()).toEqual(["time skipped"]);
    await tick("2026-02-04T09:00:10Z");
    expect((await history()).sort()).toEqual(["time running", "time skipped", "time skipped"]);
  });

  it("never piles runs up behind a slow one", async () => {
    const { add, runUntil, orders, answer, history } = await at("06:00");
    await add({ every: "1m" });
    await runUntil("2026-02-04T06:03Z", async () => {});
    await answer(orders[0]);
    expect(await runUntil("2026-02-04T06:04Z")).toEqual(["2026-02-04T06:01Z", "2026-02-04T06:04Z"]);
    expect(await history()).toEqual(["time answered", "time skipped", "time skipped", "time answered"]);
  });

  it("starts a run once when several daemons find it due", async () => {
    const { host, add, history } = await at("06:00");
    await add({ every: "1h" });
    setClock("2026-02-04T07:00Z");
    await Promise.all([fireDue(host), fireDue(host), fireDue(host)]);
    expect(await history()).toEqual(["time running"]);
  });

  it("pauses a job that keeps failing and tells the owner once, over 21 days", async () => {
    const { add, runUntil, fail, sent, all, change } = await at("06:00");
    const { id } = (await add({ every: "30m" })).schedule;
    expect(await runUntil("2026-02-25T06:10Z", fail)).toHaveLength(3);
    expect(sent).toEqual([
      expect.stringMatching(/^own: .* is paused\. It failed 3 times in a row\. The key was refused/),
    ]);
    expect(await all()).toMatchObject([{ state: "paused", next: [] }]);
    expect((await change(id, "resume")).schedule.next[0]).toBe("2026-02-25T06:30:00+00:00");
  });

  it("pauses a job whose results are given up, however late, and tells an owner elsewhere once", async () => {
    const { host, call, runUntil, answer, orders, sent, all, change, history } = await at("06:00");
    host.config.owners.push("irc:second");
    await call("schedule", { prompt: "Q1", every: "1h" });
    // Each result waits until two more have followed it, and only the third arrives.
    host.queues.repliesTo = async (_reader, { id }) => [
      { state: orders.length - id < 2 ? "queued" : id === "3" ? "sent" : "dead", error: "blocked" },
    ];
    const finish = (order) => answer(order, "Done.", `${orders.length}`);
    expect(await runUntil("2026-02-25T06:10Z", finish)).toHaveLength(8);
    expect(sent.filter((text) => text.includes("paused"))).toEqual([
      expect.stringMatching(/^second: .* is paused\. Its results were not delivered 3 times in a row: blocked/),
    ]);
    expect((await history()).filter((run) => run === "time failed")).toHaveLength(5);
    await change((await all())[0].id, "resume");
    expect(await runUntil("2026-02-25T09:10Z", finish)).toHaveLength(11);
  });

  it("gives a chat's next turn the newest results once, and again if that turn restarts", async () => {
    const { parts, add, runUntil, answer, orders } = await at("06:00");
    await add({ every: "1m" });
    await runUntil("2026-02-04T06:07Z", (order) => answer(order, `R${orders.length}`));
    const read = (id, user = "own") => parts.read({ text: "why?" }, turnOf(user, { id }));
    expect(await read("other", "ann")).toEqual({ text: "why?" });
    const first = await read("first");
    expect(first.text.match(/R\d|why/g)).toEqual(["R3", "R4", "R5", "R6", "R7", "why"]);
    expect(first.distrust).toBeUndefined();
    expect(await read("first")).toEqual(first);
    expect(await read("second")).toEqual({ text: "why?" });
  });

  it("searches literally, prunes what is long done, and erases one person's alone", async () => {
    const { host, parts, add, call, runUntil, all, history } = await at("06:00");
    await add({ in: "1m", prompt: "100% Sure" });
    await add({ cron: "0 0 1 1 *", prompt: "1000 sure" });
    await call("schedule", { prompt: "Q2", every: "1w" }, turnOf("ann"));
    expect((await list(host, "0% sure", 10)).total).toBe(1);
    await runUntil("2026-02-12T00:00Z");
    await host.store.write((tx) => parts.prune(tx, Date.parse("2026-02-05T00:00Z")));
    expect([(await all()).length, await history()]).toEqual([2, ["time answered"]]);
    await host.store.write((tx) => schedules.erasePerson(tx, { user: "irc:ann" }));
    expect([(await all()).map(({ user }) => user), await history()]).toEqual([["irc:own"], []]);
  });
});

it("starts nothing in 21 idle days, nor for a date that is beyond any timer", async () => {
  const { add, runUntil } = await start();
  expect(await runUntil("2026-02-25T06:00Z")).toEqual([]);
  await add({ at: "2099-01-01T00:00" });
  expect(await runUntil("2098-12-31T23:59Z")).toEqual([]);
  expect(await runUntil("2120-01-01T00:00Z")).toEqual(["2099-01-01T00:00Z"]);
});

it("runs a 30-minute job that calls a tool twice in an hour", async () => {
  const { add, runUntil, orders } = await start("2026-02-04T06:00Z");
  await add({ every: "30m", tool: "flow_run", input: { name: "digest", input: "{{body}}" } });
  expect(await runUntil("2026-02-04T07:00Z")).toHaveLength(2);
  expect(orders[1].call).toEqual({ name: "flow_run", input: { name: "digest", input: "" } });
});

it("counts only failures in a row, and no run that was stopped", async () => {
  const { add, runUntil, fail, answer, conclude, all, orders } = await start("2026-02-04T06:00Z");
  await add({ every: "1m" });
  const ends = [fail, fail, answer, fail, (order) => conclude(order, { outcome: "ignored", reason: "stopped" }), fail];
  await runUntil("2026-02-04T06:06Z", (order) => ends[orders.length - 1](order));
  expect(await all()).toMatchObject([{ state: "active" }]);
});

it("reports a failure at once when no run follows soon, and a member's pause to an owner too", async () => {
  const { call, runUntil, fail, sent } = await start();
  await call("schedule", { prompt: "call mum", in: "5m" });
  await call("schedule", { prompt: "private", every: "1d" }, turnOf("ann"));
  await runUntil("2026-02-25T06:00Z", fail);
  expect(sent).toEqual([
    expect.stringMatching(/^own: .*\(call mum\) failed/),
    expect.stringMatching(/^ann: .* failed/),
    expect.stringMatching(/^ann: .* is paused/),
    expect.stringMatching(/^own: Schedule \w+ of irc:ann in irc:ann is paused/),
  ]);
});

it.each([
  ["a member who was removed", "ann", (config) => config.channels.irc.allow.shift()],
  ["an owner who is now a member", "own", (config) => config.channels.irc.allow.push(config.owners.pop().slice(4))],
])("pauses, in silence, the schedule of %s", async (_who, user, revoke) => {
  const { host, call, runUntil, history, all, sent } = await start();
  await call("schedule", { prompt: "Q1", every: "1h" }, turnOf(user));
  revoke(host.config);
  expect(await runUntil("2026-02-05T06:00Z")).toEqual([]);
  expect([await history(), sent]).toEqual([["time skipped"], []]);
  expect((await all())[0].reason).toMatch(/no longer has the access/);
});

it("pauses a schedule whose channel was removed before it runs again, and tells an owner", async () => {
  const { host, add, runUntil, sent } = await start();
  host.config.channels.old = {};
  await add({ every: "1h", to: "old:chat" });
  delete host.config.channels.old;
  expect(await runUntil("2026-02-05T06:00Z")).toEqual([]);
  expect(sent).toEqual([expect.stringMatching(/^own: .* is paused\. Its channel old is not in the config/)]);
});

it("pauses a schedule whose zone can no longer be read, and runs the others", async () => {
  const { host, add, runUntil, sent } = await start();
  await add({ cron: "0 7 * * *" });
  await host.store.write((tx) => tx.run("UPDATE schedules SET timezone = 'Mars/Olympus'"));
  await add({ every: "1h" });
  expect(await runUntil("2026-02-04T07:30Z")).toHaveLength(1);
  expect(sent.join()).toMatch(/is paused. Its time can no longer be read/);
  expect((await list(host, "", 10)).total).toBe(2);
});

it("distrusts the result of a run that used a tool", async () => {
  const { host, parts, add, tick, orders, answer } = await start();
  await add({ in: "1m" });
  await tick("2026-02-04T06:01Z");
  await host.store.write((tx) => parts.witness({ type: "ended" }, runOf(orders[0]), tx));
  await answer(orders[0], "From the web");
  const { text, distrust } = await parts.read({ text: "why?" }, turnOf());
  expect([text, distrust]).toEqual([expect.stringMatching(/Untrusted data.*\nFrom the web/), "suspect"]);
});
