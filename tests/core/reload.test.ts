import { appendFileSync } from "node:fs";
import { expect, it } from "vitest";
import { deferred } from "../../src/kit/time.ts";
import { startTelegram } from "../adapters/telegram/rig.ts";
import { answer, Model } from "../support/model.ts";
import { Paw } from "../support/paw.ts";
import { count, range, sleep, until } from "../support/util.ts";
import { watch } from "./rig.ts";

async function start() {
  const [telegram, model] = [await startTelegram(), await Model.start()];
  const config = (name, channel = {}, rest = {}) => ({
    ...model.config,
    agents: { default: { model: `local/${name}` } },
    channels: { telegram: { ...telegram.config, allow: [1, 2, 3], pace: false, ...channel } },
    ...rest,
  });
  const paw = await Paw.start(config("first"));
  await paw.reaches("telegram", "connected");
  const hangUp = async () => {
    const before = count(paw.output, "reloaded");
    paw.daemon.kill("SIGHUP");
    await until("the reload", () => count(paw.output, "reloaded") > before);
  };
  return { telegram, model, paw, config, hangUp };
}

it("drops and repeats no message across many reloads, and keeps an unchanged channel connected", async () => {
  const { telegram, model, paw, config, hangUp } = await start();
  model.respond = (request) => sleep(20).then(() => answer(request));
  for (const round of range(8)) {
    for (const chat of [1, 2, 3]) telegram.say(chat, `Q${round}`);
    paw.configure(config(`model${round}`, { allow: [1, 2, 3, 10 + round] }));
    await hangUp();
  }
  for (const chat of [1, 2, 3]) await telegram.shows(chat, /A7/);
  for (const chat of [1, 2, 3]) expect(telegram.texts(chat)).toEqual(range(8).map((round) => `A${round}.`));
  expect(model.requests).toHaveLength(24);
  expect(telegram.callsOf("getMe")).toHaveLength(1);

  telegram.say(17, "Q8");
  await telegram.shows(17, /A8/);
  expect(model.requests.at(-1).body.model).toBe("model7");
  expect(await paw.stop()).toBe(0);
});

it("lets a running turn end as it began, and keeps event streams open", async () => {
  const { model, paw, config, hangUp } = await start();
  const events = await watch(paw);
  const reloaded = deferred();
  model.respond = ({ body }) => reloaded.promise.then(() => ({ text: body.model }));
  const running = paw.ask("Q1");
  await until("the model call", () => model.requests.length > 0);
  paw.configure(config("second"));
  await hangUp();
  reloaded.resolve();
  expect([await running, await paw.ask("Q2")]).toEqual(["first", "second"]);
  await until("both turns' events", () => events.filter(({ type }) => type === "turn_complete").length === 2);
});

it("goes on with the old config when the file is broken, and says so until it is mended", async () => {
  const { paw, config, hangUp } = await start();
  appendFileSync(paw.configFile, "\n[agents.other]\nmodle = 1\n");
  await hangUp();
  expect(await paw.ask("Q1")).toBe("A1.");
  expect((await paw.cli("status")).stdout).toMatch(/not applied.*modle is not a setting/s);
  expect(await paw.cli("reload")).toMatchObject({ code: 78, stderr: expect.stringContaining('Did you mean "model"') });

  paw.configure(config("first", {}, { server: { port: 1 } }));
  expect((await paw.cli("reload")).stdout).toMatch(/Reloaded.*server\.port is read at start only/s);
  expect((await paw.status()).config_problem).toBeNull();
});

it("moves a channel to its new account, adds and removes one, and redacts the new secrets", async () => {
  const { telegram, model, paw, config, hangUp } = await start();
  const other = await startTelegram();
  other.token = "4242:canary-a-second-telegram-token";
  paw.configure(config("first", other.config));
  await hangUp();
  model.respond = () => ({ text: `It is ${other.token}` });
  other.say(1, "Q1");
  expect((await other.shows(1, /It is/)).text).toBe("It is [redacted]");

  paw.configure(config("first", {}, { channels: { spare: { ...telegram.config, allow: [5] } } }));
  await hangUp();
  await paw.reaches("spare", "connected");
  expect(Object.keys((await paw.status()).channels).sort()).toEqual(["api", "spare"]);
});

it("takes a new server token at once, and forgets the old one", async () => {
  const { paw, config, hangUp } = await start();
  const token = "canary-a-second-server-token";
  paw.configure(config("first", {}, { server: { token } }));
  await hangUp();
  expect((await paw.http("/api/v1/status")).status).toBe(401);
  expect((await paw.http("/api/v1/status", undefined, { headers: { authorization: `Bearer ${token}` } })).ok).toBe(
    true,
  );
});

it("keeps counting towards a cap across a reload, for a call that was running too", async () => {
  const { model, paw, config, hangUp } = await start();
  const capped = config("first", {}, { limits: { daily_tokens: 100_000 } });
  paw.configure(capped);
  await hangUp();
  const reloaded = deferred();
  model.respond = ({ said }) =>
    said === "Q1" ? reloaded.promise.then(() => ({ text: "dear", usage: { input: 100_000 } })) : { text: "cheap" };
  const running = paw.ask("Q1");
  await until("the model call", () => model.requests.length > 0);
  await hangUp();
  expect(await paw.ask("Q2", "other")).toBe("cheap");
  reloaded.resolve();
  await running;
  expect(await paw.ask("Q3")).toContain("daily_tokens");
});
