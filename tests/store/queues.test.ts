import { expect, it, onTestFinished } from "vitest";
import { Eraser } from "../../src/bus/eraser.ts";
import { JobQueue } from "../../src/bus/jobs.ts";
import { MessageBus } from "../../src/bus/message-bus.ts";
import { queuesOf } from "../../src/bus/queues.ts";
import { Uptime } from "../../src/channels/uptime.ts";
import { finalMessage } from "../../src/contracts/message.ts";
import { newId } from "../../src/kit/id.ts";
import { Redactor } from "../../src/kit/redactor.ts";
import { DAY } from "../../src/kit/time.ts";
import { recordGivenUp } from "../../src/store/dead-letters.ts";
import { queued, recordArrival } from "../../src/store/inbox.ts";
import { deliveries, JOBS, TURNS } from "../../src/store/lanes.ts";
import { outgoing, recordSent, saveProgress } from "../../src/store/outbox.ts";
import { recordStep, withStep } from "../../src/store/steps.ts";
import { range, until } from "../support/util.ts";
import { onBothEngines, open, testLanes } from "./rig.ts";

const CHAT = "c:1";
const from = { channel: "c", chat: "1" };
const how = { by: "cli", force: false, callerNow: async (caller) => ({ ...caller, role: "guest" }) };

it("keeps the first and the last of many attempts, and counts the rest", () => {
  const { steps } = range(100).reduce((item, _, at) => withStep(item, { type: "found" }, at), { steps: [] });
  expect(steps.map(({ at, count }) => (count ? `${count} more` : at)).slice(8, 13)).toEqual([8, 9, "60 more", 70, 71]);
});

onBothEngines((place) => {
  async function create() {
    const db = await open(await place());
    const { lanes, log } = testLanes(db);
    const bus = new MessageBus(lanes, new Redactor(), log);
    const queues = queuesOf(bus, { channels: { c: {} } });
    const arrive = (text) =>
      db.write(async (tx) => {
        const id = newId();
        const message = { key: id, from, sender: { id: "1", name: "Ann" }, direct: true, text, attachments: [] };
        const accepted = {
          id,
          conversation: CHAT,
          message,
          caller: { id: CHAT, role: "owner" },
          receivedAt: Date.now(),
        };
        await recordArrival(tx, accepted);
        await bus.publishInbound(tx, accepted);
        return accepted;
      });
    const giveUp = (accepted) =>
      db.write((tx) =>
        lanes.skip(tx, { kind: TURNS, id: CHAT }, 1, async () => {
          await recordGivenUp(tx, { id: accepted.id, lane: CHAT, error: "crashes" });
          await bus.conclude(tx, accepted, { outcome: "failed", reason: "crashes" });
        }),
      );
    const retry = (id, more = {}) => db.write((tx) => queues.retry(tx, id, { ...how, ...more }));
    const everything = { conversation: CHAT, from: 0, to: Date.now() + DAY, limit: 9 };
    return { db, bus, lanes, queues, arrive, giveUp, retry, everything };
  }

  it("reads back steps, what was ahead, and a channel's states", async () => {
    const { db, queues, arrive, everything } = await create();
    const [first] = [await arrive("Q1"), await arrive("Q2")];
    for (const tool of ["a\0\ud800", "b"]) await db.write((tx) => recordStep(tx, first.id, { type: "tool", tool }));
    const [second, traced] = await queues.handled(db, everything);
    expect(traced.steps).toMatchObject([{ tool: "a\0\ud800" }, { tool: "b" }]);
    expect(await queues.ahead(db, second)).toMatchObject({ count: 1, last: { id: first.id } });
    expect(await queues.repliesTo(db, first)).toEqual([]);

    const uptime = new Uptime(db, "c");
    for (const [state, detail] of [
      ["degraded", "x"],
      ["degraded", "y"],
      ["stopped", ""],
    ])
      uptime.note({ state, detail });
    await uptime.close();
    expect(await queues.spells(db, "c", 0, Date.now())).toMatchObject([
      { state: "degraded", detail: "y" },
      { state: "stopped" },
    ]);
  });

  it("queues a message that was given up once more, with its sender's rights of today", async () => {
    const { db, queues, arrive, giveUp, retry } = await create();
    const accepted = await arrive("Q1");
    await giveUp(accepted);
    await expect(retry(accepted.id, { callerNow: async () => undefined })).rejects.toThrow("no longer let in");
    expect(await queues.deadLetters(db, 9)).toMatchObject([{ kind: "message", text: "Q1" }]);
    const tries = await Promise.allSettled([retry(accepted.id), retry(accepted.id)]);
    expect(tries.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    expect(await queued(db, CHAT, "last")).toMatchObject({
      seq: 2,
      message: { text: "Q1" },
      caller: { role: "guest" },
    });
  });

  it("goes on from the part that failed, behind what is queued, but starts over with one that was lost later", async () => {
    const { db, bus, lanes, queues, retry, everything } = await create();
    const lane = { kind: deliveries("c"), id: CHAT };
    for (const text of ["long", "next"]) await db.write((tx) => bus.publishOutbound(tx, finalMessage(from, text)));
    const item = { ...(await outgoing(db, CHAT, 1)), parts: ["a", "b"], partsSent: 1 };
    await db.write((tx) => saveProgress(tx, item));
    await db.write((tx) => lanes.skip(tx, lane, 1, () => bus.deadLetter(tx, item, "no")));
    await retry(item.id);
    expect(await outgoing(db, CHAT, 3)).toMatchObject({ id: item.id, partsSent: 1, steps: [{ type: "retried" }] });

    await db.write((tx) => bus.undelivered(tx, item.id, "lost"));
    await expect(retry(item.id)).rejects.toThrow("under way");
    await db.write((tx) => recordSent(tx, item.id, 2));
    await expect(retry(item.id)).rejects.toThrow("may have arrived");
    await retry(item.id, { force: true });
    expect(await outgoing(db, CHAT, 4)).toMatchObject({ id: item.id, partsSent: 0 });
    expect(await queues.dispatched(db, everything)).toHaveLength(2);
  });

  it("keeps a job that was given up, and runs it again with its payload", async () => {
    const { db, bus, lanes, queues, retry } = await create();
    const ran = [];
    const run = async (payload) => ran.push(payload) === 1 && Promise.reject(new Error("boom"));
    const jobs = new JobQueue(bus, [{ name: "work", run }]);
    await db.write((tx) => jobs.queue(tx, { name: "work", lane: "l", payload: { a: 1 } }));
    await db.write((tx) => tx.run("UPDATE jobs SET failures = 4"));
    const runner = lanes.run(JOBS, jobs);
    onTestFinished(() => runner.stop(0));
    const letter = await until("the dead letter", async () => (await queues.deadLetters(db, 9))[0]);
    expect(letter).toMatchObject({ kind: "job", text: "work", error: expect.stringContaining("boom") });
    await retry(letter.id);
    await until("the second run", () => ran.length === 2);
    expect(ran[1]).toEqual({ a: 1 });
  });

  it("erases a person's steps and dead letters with them, and nobody else's", async () => {
    const { db, bus, queues, arrive, giveUp, everything } = await create();
    const accepted = await arrive("Q1");
    await giveUp(accepted);
    await db.write(async (tx) => {
      await recordStep(tx, accepted.id, { type: "result", tool: "t", error: "quotes Q1" });
      for (const id of [CHAT, "c:12"]) {
        const job = { name: id, payload: JSON.stringify(JSON.stringify({ caller: { id } })) };
        await recordGivenUp(tx, { id: newId(), lane: "l", error: "no", job });
      }
      await new Eraser(bus, []).person(tx, CHAT);
    });
    expect(await queues.deadLetters(db, 9)).toMatchObject([{ text: "c:12" }]);
    expect(await queues.handled(db, everything)).toMatchObject([{ steps: [] }]);
  });
});
