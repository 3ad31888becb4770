// What must never reach the wrong place: a secret, one chat's words, a model call nobody asked for.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { MAX_RESULT_LENGTH } from "../../src/agent/tool-runner.ts";
import { MASK } from "../../src/kit/secret.ts";
import { MODEL_KEY } from "../support/model.ts";
import { everythingStored } from "../support/store.ts";
import { range, until } from "../support/util.ts";
import { ANN, BOB, drained, obey, useProbe, watch } from "./rig.ts";

const create = useProbe();
const GROUP = -100500;

it("keeps a secret from the model, the chat, the log, the events and the database", async () => {
  const { telegram, model, paw } = await create();
  await paw.start({ PAW_LOG: "debug" });
  const events = await watch(paw);
  const drafts = () => telegram.callsOf("sendMessageDraft").map(({ params }) => params.text);
  async function* split() {
    yield `It is ${MODEL_KEY.slice(0, 12)}`;
    await until("a draft", () => drafts().length > 0);
    yield `${MODEL_KEY.slice(12)}, truly`;
  }
  const scripted = {
    split: () => ({ pieces: split() }),
    // Text is cleaned of NUL for the database, which must not put a secret back together.
    nul: () => ({ text: `${MODEL_KEY.slice(0, 3)}\0${MODEL_KEY.slice(3)}` }),
    error: () => ({ status: 400, error: `no such key: ${MODEL_KEY}` }),
    call: ({ results }) => (results.length > 0 ? { text: "Called." } : { calls: [["probe_note", { key: MODEL_KEY }]] }),
  };
  model.respond = (request) => (scripted[request.said] ?? obey)(request);
  // The last one is cut to size right through the secret.
  const leaks = ["leak {}", "throw {}", `leak {"n":${MAX_RESULT_LENGTH / 2 - 10}}`];
  for (const text of [...Object.keys(scripted), `my key is ${MODEL_KEY}`, ...leaks, "Q1"]) telegram.say(ANN, text);
  await telegram.shows(ANN, /A1/);
  await drained(paw);

  expect(telegram.texts(ANN)).toEqual(expect.arrayContaining([`It is ${MASK}, truly`, `Got: ${MASK}`]));
  expect(events).toContainEqual(expect.objectContaining({ type: "tool_result", text: MASK }));
  const places = {
    model: model.requests.map(({ raw }) => raw).join(),
    chat: JSON.stringify(telegram.calls),
    log: paw.output,
    events: JSON.stringify(events),
    database: everythingStored(paw),
    files: readdirSync(paw.home)
      .filter((name) => name.startsWith("paw.db"))
      .map((name) => readFileSync(join(paw.home, name), "latin1"))
      .join(),
  };
  expect(Object.keys(places).filter((name) => places[name].includes(MODEL_KEY.slice(0, 10)))).toEqual([]);
});

it("fixes a turn's route and history, whatever arrives elsewhere meanwhile", async () => {
  const { telegram, model, paw } = await create();
  await paw.start();
  model.respond = async (request) => {
    if (request.said.includes("4711")) await telegram.shows(ANN, /A2/);
    return obey(request);
  };
  // The same chat id on another channel.
  const asking = paw.ask("my code is 4711 Q1", String(ANN));
  await until("the first turn", () => model.requests.length > 0);
  telegram.say(ANN, "Q2");
  expect(await asking).toBe("A1.");
  telegram.say(BOB, "Q3");
  await telegram.shows(BOB, /A3/);
  expect(telegram.messages.map(({ chat, text }) => `${chat} ${text}`)).toEqual([`${ANN} A2.`, `${BOB} A3.`]);
  expect(model.requests.filter(({ raw }) => raw.includes("4711"))).toHaveLength(1);
});

it("replays a tool's result in a group only to whoever asked", async () => {
  const { telegram, model, paw } = await create();
  model.respond = (request) => (request.results.length > 0 ? { text: "Done." } : obey(request));
  telegram.mention(GROUP, ANN, 'act {"text":"47","n":3}');
  telegram.mention(GROUP, BOB, "Q1");
  telegram.mention(GROUP, ANN, "Q2");
  await paw.start();
  await telegram.shows(GROUP, /A2/);
  expect(model.requests.slice(2).map(({ raw }) => raw.includes("474747"))).toEqual([false, true]);
});

it("calls no model and sends nothing while it is idle for weeks", async () => {
  const { telegram, model, paw } = await create();
  // Each SIGUSR2 moves the daemon's clock on by a day, and its timers run a hundred times too fast.
  const clock = join(paw.folder, "clock.cjs");
  writeFileSync(
    clock,
    `const [now, timeout] = [Date.now, setTimeout];
     let days = 0;
     Date.now = () => now() + days * 86400000;
     globalThis.setTimeout = (run, ms, ...rest) => timeout(run, days > 0 ? ms / 100 : ms, ...rest);
     process.on("SIGUSR2", () => { days++; timeout(() => console.log("day " + days + "."), 100); });`,
  );
  await paw.start({ NODE_OPTIONS: `--require ${JSON.stringify(clock)}` });
  await paw.ask("Q1");
  for (const day of range(21)) {
    paw.daemon.kill("SIGUSR2");
    await until("the day to pass", () => paw.output.includes(`day ${day + 1}.`));
  }
  expect(model.requests).toHaveLength(1);
  expect(telegram.messages).toEqual([]);
});
