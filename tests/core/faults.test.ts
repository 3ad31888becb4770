// What the built daemon does when its own parts fail: a feature, the emitter, the disk, a deadly message.
import { execFileSync, spawnSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { MAX_WAITING, MAX_WAITING_PER_CONVERSATION } from "../../src/channels/intake.ts";
import { deferred } from "../../src/kit/time.ts";
import { MAX_ATTEMPTS } from "../../src/store/lane-runner.ts";
import { answer } from "../support/model.ts";
import { SQLITE } from "../support/store.ts";
import { count, range, until } from "../support/util.ts";
import { ANN, BOB, drained, sql, useProbe, watch } from "./rig.ts";

const create = useProbe();
const outcomes = (paw) => sql(paw, "SELECT outcome FROM inbox ORDER BY id").map(({ outcome }) => outcome);
const noPrlimit = spawnSync("prlimit", ["--version"]).error !== undefined && !process.env.CI;
if (noPrlimit) console.warn("prlimit is not installed, so the full disk is not tested.");

it("answers every message with the emitter muted", async () => {
  const { telegram, paw } = await create();
  await paw.start({ PROBE_MUTE: "1" });
  const events = await watch(paw);
  for (const i of range(10)) telegram.say(i % 2 ? BOB : ANN, `Q${i}`);
  telegram.say(ANN, "ask {}");
  expect(await paw.ask(`${(await telegram.shows(ANN, /^\/answer/)).text} blue`)).toBe("Taken.");
  await telegram.shows(ANN, /Got: blue/);
  await drained(paw);
  expect(telegram.texts(BOB)).toEqual(["A1.", "A3.", "A5.", "A7.", "A9."]);
  expect(outcomes(paw)).toEqual(range(12).map(() => "answered"));
  expect(events).toEqual([]);
});

describe("a poison message", () => {
  it("that kills the daemon is given up, and the chat goes on", async () => {
    const { telegram, paw } = await create();
    const attempts = () => sql(paw, "SELECT attempts FROM lanes WHERE kind = 'turn'")[0].attempts;
    telegram.say(ANN, "die {}");
    telegram.say(ANN, "Q1");
    for (const expected of [1, 2]) {
      await paw.spawn(["start"]).exited;
      expect(attempts()).toBe(expected);
    }
    sql(paw, "UPDATE lanes SET attempts = ? WHERE kind = 'turn'", MAX_ATTEMPTS);
    await paw.start();
    await telegram.shows(ANN, /A1/);
    expect(telegram.texts(ANN)).toEqual([expect.stringContaining("given up"), "A1."]);
    expect(outcomes(paw)).toEqual(["failed", "answered"]);
  });

  it("that breaks a feature on arrival fails alone, and does not hold up its batch", async () => {
    const { telegram, paw } = await create();
    for (const text of ["Q1", "/broken", "Q2"]) telegram.say(ANN, text);
    await paw.start();
    await telegram.shows(ANN, /A2/);
    await drained(paw);
    expect(telegram.texts(ANN)).toEqual(["A1.", "A2."]);
    expect(outcomes(paw)).toEqual(["answered", "failed", "answered"]);
    expect(paw.output).toContain("a bug in a command");
  });
});

describe("jobs", () => {
  it("run after their turn, in order, with a retry that holds the lane", async () => {
    const { paw, effects } = await create();
    await paw.start();
    for (const text of ["job flaky", "Q1", "job next"]) await paw.ask(text);
    await until("the jobs", () => effects().length === 3 && sql(paw, "SELECT 1 FROM jobs").length === 0);
    expect(effects()).toEqual(["job flaky", "job flaky", "job next"]);
  });

  it("hold up no turn, and run again after a kill", async () => {
    const { paw, effects } = await create();
    await paw.start({ PROBE_SLOW_JOB: "1" });
    await paw.ask("job slow");
    await until("the job", () => effects().length === 1);
    expect(await paw.ask("Q1")).toBe("A1.");
    await paw.kill();
    await paw.start();
    await until("the job again", () => effects().length === 2);
  });

  it("are not queued by an afterTurn that throws, and the answer still goes out", async () => {
    const { paw, model, effects } = await create();
    await paw.start();
    expect(await paw.ask("job afterTurn=throw Q1")).toBe("A1.");
    await paw.ask("job next");
    await until("the next job", () => effects().length > 0);
    expect(effects()).toEqual(["job next"]);
    expect(count(model.requests.at(-1).raw, "A1.")).toBe(1);
    expect(paw.output).toContain("a bug in afterTurn");
  });
});

it.skipIf(noPrlimit)("acknowledges nothing on a full disk, says so, and recovers with nothing lost", async () => {
  const { telegram, model, paw } = await create({ store: SQLITE });
  await paw.start();
  const limitFiles = (bytes) => execFileSync("prlimit", ["--pid", String(paw.daemon.pid), `--fsize=${bytes}:`]);
  const full = deferred();
  model.respond = (request) => full.promise.then(() => answer(request));
  telegram.say(ANN, "Q1");
  await until("the model call", () => model.requests.length === 1);
  limitFiles(1);
  full.resolve();
  telegram.say(ANN, "Q2");
  expect((await paw.reaches("telegram", "degraded")).detail).toMatch(/disk.*full/);
  expect((await paw.http("/api/v1/messages", { chat: "test", text: "Q3" })).status).toBe(503);
  expect((await paw.http("/readyz")).status).toBe(503);
  expect((await paw.status()).store).toEqual({ state: "failing", detail: expect.stringMatching(/disk.*full/) });
  expect([telegram.pending.length, telegram.messages.length]).toEqual([1, 0]);

  limitFiles("unlimited");
  await telegram.shows(ANN, /A2/);
  expect(telegram.texts(ANN)).toEqual(["A1.", "A2."]);
  expect(model.requests).toHaveLength(2);
  expect((await paw.status()).store.state).toBe("ok");
  await until("the log", () => /No messages are acknowledged.*works again/s.test(paw.output));
});

it("resumes a turn whose features met an outage of the store, and does not fail it", async () => {
  const { paw } = await create();
  await paw.start();
  expect([await paw.ask("read=outage Q1"), await paw.ask("guard=outage Q2")]).toEqual(["A1.", "A2."]);
});

describe("queues", () => {
  it("turn messages away from a full conversation with one notice, and still take /stop and other chats", async () => {
    const { telegram, paw, effects } = await create();
    telegram.say(ANN, "hang {}");
    for (const _ of range(MAX_WAITING_PER_CONVERSATION + 4)) telegram.say(ANN, "hang {}");
    telegram.say(BOB, "Q1");
    await paw.start();
    await telegram.shows(BOB, /A1/);
    await until("the tool", () => effects().length > 0);
    expect((await paw.status()).queues.inbound).toBe(MAX_WAITING_PER_CONVERSATION);
    expect(sql(paw, "SELECT id FROM inbox WHERE reason LIKE '%queue is full'")).toHaveLength(5);
    telegram.say(ANN, "/stop");
    await telegram.shows(ANN, /Stopped/);
    expect(telegram.texts(ANN)).toEqual([expect.stringContaining("waiting here already"), "Stopped."]);
  });

  it("acknowledge nothing while all of them together are full", async () => {
    const { paw } = await create();
    await paw.start();
    const post = async () => (await paw.http("/api/v1/messages", { chat: "test", text: "Q1" })).status;
    sql(paw, "INSERT INTO lanes (kind, id, tail, due_at) VALUES ('turn', 'full', ?, ?)", MAX_WAITING, 2 * Date.now());
    expect(await post()).toBe(503);
    expect(outcomes(paw)).toEqual([]);
    sql(paw, "DELETE FROM lanes WHERE id = 'full'");
    await until("room", async () => (await post()) === 202);
  });
});
