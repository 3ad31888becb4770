import { expect, it } from "vitest";
import { deferred, HOUR, MINUTE } from "../../../src/kit/time.ts";
import { inTopic } from "../../adapters/telegram/double.ts";
import { ApiError } from "../../adapters/telegram/rules.ts";
import { ANN, GROUP, OWNER } from "../../support/chat.ts";
import { answer, call, callTools, MODEL_KEY } from "../../support/model.ts";
import { until } from "../../support/util.ts";
import { CHAT, startTraced, story } from "./rig.ts";

it("tells each step of a turn and of the message behind it, also once paw has stopped", async () => {
  const { paw, telegram, model, settled, traced, json } = await startTraced();
  model.respond = (request) =>
    request.body.model === "test" ? { status: 402, error: `no credit on ${MODEL_KEY}` } : callTools(request);
  telegram.say(OWNER, call("write_file", { path: "a.txt", content: "x" }));
  const [approve] = (await telegram.shows(OWNER, /\/approve \w+/)).text.match(/\/approve \w+/);
  telegram.say(OWNER, "Q2");
  const waiting = await traced((messages) => messages.some(({ text }) => text === "Q2"));
  expect(story(waiting[0])).toContain("approval: write_file: waiting for an answer");
  expect(waiting.find(({ text }) => text === "Q2").outcome).toBe("waiting");
  telegram.say(OWNER, approve);
  await settled();
  await paw.stop();

  const { messages, notes } = await json("trace", CHAT);
  const failed = expect.stringMatching(/^model: local\/test, failed: .*no credit/);
  const fallback = "model: local/spare, as fallback for local/test";
  expect(story(messages[0]).filter((line) => !line.startsWith("delivery"))).toEqual([
    `received: from ${CHAT}`,
    "turn: agent default",
    failed,
    fallback,
    `approval: write_file: approved by ${CHAT}`,
    "tool: write_file",
    failed,
    fallback,
    "outcome: answered",
  ]);
  expect(story(messages[0]).at(-1)).toBe("delivery: sent");
  expect(story(messages.find(({ text }) => text === "Q2"))[1]).toMatch(/^queued: behind "write_file/);
  expect(notes.join()).toContain("paw is not running");
  const { stdout } = await paw.cli("trace", CHAT);
  expect(stdout).toMatch(/\[answered\].*Q2\n/);
  expect(stdout).toMatch(/\[outage\] +Until now, paw or telegram was stopped/);
  expect(stdout + JSON.stringify(messages)).not.toContain(MODEL_KEY);
});

it("says why a stranger was ignored, and lets nobody's text drive the terminal", async () => {
  const { paw, telegram, ask } = await startTraced();
  await ask(ANN, "\u001b[2J\u009b31mhi\nforged\u202e", {
    from: { id: ANN, is_bot: false, first_name: "A\u001b]0;x\u0007" },
  });
  for (const flags of [[], ["--json"]]) {
    const { stdout } = await paw.cli("trace", `telegram:${ANN}`, ...flags);
    expect(stdout).toMatch(/ignored: \w/);
    expect(stdout).toContain("hi forged");
    expect(stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  }
  expect(telegram.texts(ANN)).toEqual([]);
});

it("takes a chat with its threads or one thread, and names what is wrong with any other question", async () => {
  const { paw, askInGroup, get } = await startTraced();
  await askInGroup(OWNER, "Q1");
  await askInGroup(OWNER, "Q2", inTopic(7));
  const texts = async (id) => (await get(`trace?conversation=${id}`)).messages.map(({ text }) => text);
  expect(await texts(`telegram:${GROUP}`)).toEqual(["Q1", "Q2"]);
  expect(await texts(`telegram:${GROUP}/7`)).toEqual(["Q2"]);
  expect(await texts(`telegram:${String(GROUP).slice(0, -1)}`)).toEqual([]);

  expect(await paw.cli("trace", "telegrm:1")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"telegram"?'),
  });
  expect(await paw.cli("trace", "1000")).toMatchObject({ code: 2, stderr: expect.stringContaining("CHANNEL:CHAT") });
  expect(await paw.cli("trace", CHAT, "--at", "25:00")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("not a time"),
  });
});

it("answers for a time on the configured clock, with the channel's state when nothing arrived", async () => {
  const { paw, telegram, ask, get } = await startTraced();
  const clock = (at) => new Date(at + 5.5 * HOUR).toISOString().slice(11, 19);
  const about = (chat, at) => get(`trace?conversation=${chat}&at=${clock(at)}`);
  await ask(OWNER, "Q1");
  expect((await about(CHAT, Date.now() - MINUTE / 2)).messages).toMatchObject([{ text: "Q1" }]);
  const before = await about(CHAT, Date.now() - HOUR);
  expect(before.messages).toEqual([]);
  expect(before.notes.join(" ")).toMatch(/Nothing arrived.*no record of telegram.*The next one came/);
  expect((await about("telegram:5", Date.now())).notes).toContain("telegram was connected then.");

  telegram.before = () => Promise.reject(new ApiError(502, "Bad Gateway"));
  telegram.say(ANN, "ends the poll that is under way");
  await paw.reaches("telegram", "degraded");
  await until("the outage", async () =>
    /At that time telegram was down \(degraded\): .*Bad Gateway/.test(
      (await about("telegram:5", Date.now())).notes.join(),
    ),
  );
});

it("shows a crash, and the turn that was taken up again", async () => {
  const { paw, telegram, model, settled, get, traced } = await startTraced();
  const asked = deferred();
  model.respond = () => new Promise(() => asked.resolve());
  telegram.say(OWNER, "Q1");
  await asked.promise;
  expect(await traced(() => true)).toMatchObject([{ outcome: "working" }]);
  await paw.kill();
  // On PostgreSQL another node may be running.
  const absence = paw.store ? "paw is not running here" : "Until now, paw was not running";
  expect((await paw.cli("trace", CHAT)).stdout).toContain(absence);
  model.respond = answer;
  await paw.start();
  await settled();
  await paw.reaches("telegram", "connected");
  const { messages, outages } = await get(`trace?conversation=${CHAT}`);
  expect(story(messages[0])).toContain("turn: taken up again after an interruption");
  expect(outages).toContainEqual(expect.objectContaining({ state: "absent", to: expect.any(Number) }));
});
