// The built daemon. A test makes a schedule due by moving its stored time.
import { expect, it } from "vitest";
import { ApiError } from "../../adapters/telegram/rules.ts";
import { sql } from "../../core/rig.ts";
import { ANN, GROUP, OWNER, startChat } from "../../support/chat.ts";
import { answer, call, callTools } from "../../support/model.ts";
import { count, never, until } from "../../support/util.ts";

const TOPIC = { message_thread_id: 77, is_topic_message: true };
const isRun = ({ said }) => said.includes("This is a run of schedule");
const makeDue = (paw) => sql(paw, "UPDATE schedules SET due_at = ? WHERE due_at IS NOT NULL", Date.now());
const cli = async (paw, ...args) => JSON.parse((await paw.cli("schedule", ...args, "--json")).stdout);

it("survives a kill in mid-run, answers once in its topic with no preview, and informs the follow-up", async () => {
  const { telegram, model, paw, askInGroup, settled } = await startChat({ channel: { allow: [ANN] } });
  model.respond = (request) => (isRun(request) ? never : callTools(request));
  expect(await askInGroup(ANN, call("schedule", { prompt: "Q1", in: "1h" }), TOPIC)).toMatch(/Next: /);
  const spec = model.requests[0].body.tools.find((tool) => tool.function.name === "schedule").function;
  expect(JSON.stringify(spec).length).toBeLessThan(370);
  makeDue(paw);
  await until("the run", () => model.requests.some(isRun));
  await paw.kill();

  // Slow enough that a turn which someone typed would show drafts.
  model.respond = (request) =>
    isRun(request) ? { pieces: ["The kettle ", "is ", "on."], gapMs: 900 } : answer(request);
  const before = telegram.calls.length;
  await paw.start();
  await telegram.shows(GROUP, /kettle/);
  await settled();
  const shown = telegram.calls.slice(before).filter(({ method }) => /^(send|edit)/.test(method));
  expect(shown).toMatchObject([
    { method: "sendMessage", params: { message_thread_id: 77, text: "The kettle is on." } },
  ]);
  expect(model.requests.findLast(isRun).body.messages).toHaveLength(2);

  await askInGroup(ANN, "and here?");
  expect(model.requests.at(-1).raw).not.toContain("kettle");
  await askInGroup(ANN, "which one?", TOPIC);
  await askInGroup(ANN, "thanks", TOPIC);
  expect(model.requests.at(-2).said).toMatch(/The kettle is on.*which one\?$/s);
  expect(count(model.requests.at(-1).raw, "kettle")).toBe(1);
  expect((await cli(paw, "runs")).runs).toMatchObject([{ outcome: "answered", detail: "The kettle is on." }]);
});

it("asks for a run's approval in its chat, holds up nothing there, and takes no answer for a no", async () => {
  const { telegram, model, paw, ask } = await startChat();
  model.respond = (request) => (isRun(request) ? callTools(request) : answer(request));
  await cli(paw, "add", call("send_message", { to: `telegram:${ANN}`, text: "hi" }), "--cron", "0 0 1 1 *");
  makeDue(paw);
  await telegram.shows(OWNER, /Approval needed for send_message.*\/approve \w+/s);
  telegram.say(OWNER, "Q2");
  await telegram.shows(OWNER, /A2\./);
  sql(paw, "UPDATE waits SET expires_at = 0");
  sql(paw, "UPDATE lanes SET due_at = 0");
  await telegram.shows(OWNER, /Got: Denied\. No owner approved/);
  expect(telegram.texts(ANN)).toEqual([]);

  model.respond = (request) => (isRun(request) ? never : answer(request));
  const before = model.requests.length;
  makeDue(paw);
  await until("the next run", () => model.requests[before]);
  expect(await ask(OWNER, "/stop")).toMatch(/Stopped/);
  await ask(OWNER, "/new");
  model.respond = () => ({ status: 401 });
  for (let failures = 1; failures <= 3; failures++) {
    makeDue(paw);
    await until("a failure", () => sql(paw, "SELECT failures FROM schedules")[0].failures === failures);
  }
  await telegram.shows(OWNER, /is paused\. It failed 3 times in a row/);
  expect((await cli(paw, "runs")).runs.map(({ outcome }) => outcome)).toEqual([
    "failed",
    "failed",
    "failed",
    "stopped",
    "answered",
  ]);
});

it("is set up with no daemon, and then calls a tool from a webhook with no model", async () => {
  const { telegram, model, paw, ask, settled } = await startChat();
  await paw.stop();
  expect(await paw.cli("schedule", "add", "Q1", "--cron", "often")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/five fields/),
  });
  expect((await paw.cli("schedule", "pause", "nothing")).code).toBe(1);
  const input = JSON.stringify({ path: "inbox.txt", content: "{{body}}" });
  const { schedule, webhook } = await cli(paw, "add", "--webhook", "--tool", "write_file", "--input", input);
  await cli(
    paw,
    "run",
    (await cli(paw, "add", "--every", "1w", "--tool", "list_dir", "--input", '{"path":"."}')).schedule.id,
  );
  expect((await paw.cli("schedule", "list")).stdout).toMatch(/active +every 1w.*\n.*on demand, webhook/);

  await paw.start();
  await until("the run by hand", () => telegram.texts(OWNER)[0]);
  const post = (token) =>
    fetch(webhook.url, {
      method: "POST",
      body: "ding",
      headers: { authorization: `Bearer ${token}`, "idempotency-key": "1" },
    });
  expect([(await post("wrong")).status, (await post(webhook.token)).status]).toEqual([401, 202]);
  await paw.kill();
  await paw.start();
  expect((await post(webhook.token)).status).toBe(200);
  await settled();
  expect((await cli(paw, "runs", schedule.id)).runs).toMatchObject([{ cause: "webhook" }]);
  expect(model.requests).toEqual([]);
  expect((await (await paw.http("/api/v1/schedules")).text()) + JSON.stringify(paw.daemon.printed)).not.toContain(
    webhook.token,
  );

  await ask(OWNER, "hi");
  await cli(paw, "run", schedule.id);
  await until(
    "its result",
    async () => (await cli(paw, "runs", schedule.id)).runs.filter((run) => run.finished_at).length === 2,
  );
  await ask(OWNER, "/new");
  await ask(OWNER, "hi");
  expect(model.requests.map(({ said }) => said)).toEqual([expect.stringContaining("Note from paw"), "hi"]);
});

it("pauses the schedule of a member who blocked the bot, and tells the owner", async () => {
  const { telegram, model, paw, ask } = await startChat({ channel: { allow: [ANN] } });
  model.respond = (request) => (isRun(request) ? answer(request) : callTools(request));
  await ask(ANN, call("schedule", { prompt: "Q1", every: "1h" }));
  telegram.before = ({ params }) => {
    if (Number(params?.chat_id) === ANN) throw new ApiError(403, "Forbidden: bot was blocked by the user");
  };
  for (const runs of [1, 2, 3]) {
    makeDue(paw);
    await until("a dead letter", () => sql(paw, "SELECT id FROM outbox WHERE state = 'dead'").length === runs);
  }
  makeDue(paw);
  await telegram.shows(OWNER, /is paused.*not delivered 3 times in a row.*blocked/);
  expect(model.requests.filter(isRun)).toHaveLength(3);
});
