import { existsSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { deferred } from "../../src/kit/time.ts";
import { startTelegram } from "../adapters/telegram/rig.ts";
import { MODEL_KEY } from "../support/model.ts";
import { Paw } from "../support/paw.ts";
import { needProgram } from "../support/programs.ts";
import { filesHolding, freePort, never, until } from "../support/util.ts";
import { CTRL_C, CTRL_D, configOf, DOWN, ENTER, initOnTerminal, reference, startHosted, startOllama } from "./rig.ts";

needProgram("script");

it("leads through a wrong key and a wrong token to pairing and a first reply, and shows no secret", async () => {
  const [hosted, telegram, paw] = [await startHosted(), await startTelegram(), await Paw.create()];
  const user = initOnTerminal(
    paw,
    `--provider openai --base-url ${hosted.url} --channel telegram --api-url ${telegram.url}`,
  );
  await user.on(/API key/, `canary-wrong-key${ENTER}`);
  await user.on(/key was refused.*What now/s, ENTER);
  await user.on(/API key/, MODEL_KEY + ENTER);
  await user.on(/Which model/, ENTER);
  await user.on(/Bot token/, `1:canary-wrong-token${ENTER}`);
  await user.on(/refused the token.*What now/s, ENTER);
  await user.on(/Bot token/, telegram.token + ENTER);
  await user.on(/Connects as @paw4242_bot/);
  const [pair] = await user.on(/\/pair \w{12}/);
  telegram.say(1001, pair);
  await user.on(/\(telegram:1001\) is the owner/);
  await user.on(/Start paw\?/, DOWN);
  await user.on(/● In this terminal/, ENTER);
  await user.on(/is running/);
  telegram.say(1001, "Q1");
  await until("the first reply", () => telegram.texts(1001).includes("A1."));
  await user.on(/Model +openai\/gpt-5-mini/, CTRL_C);

  expect(await user.exited).toBe(0);
  expect(configOf(paw).providers.openai.api_key).toBe(reference("OPENAI_API_KEY"));
  expect(user.shown()).not.toContain("canary");
  for (const secret of [MODEL_KEY, telegram.token]) expect(filesHolding(paw.folder, secret)).toEqual([]);
}, 90_000);

it("finds Ollama, downloads a model with progress, and hands it to the daemon that is running", async () => {
  const [ollama, paw, seen] = [await startOllama(), await Paw.start(), deferred()];
  ollama.halfway = () => seen.promise;
  const user = initOnTerminal(paw, "", { OLLAMA_HOST: ollama.host });
  await user.on(/Who runs the model/, DOWN.repeat(3));
  await user.on(/● Ollama/, ENTER);
  await user.on(/Found Ollama.*model's name/s, `nope${ENTER}`);
  await user.on(/Download nope/, ENTER);
  await user.on(/does not exist.*model's name/s, ENTER);
  await user.on(/Download qwen3/, ENTER);
  await user.on(/400 of 800 MB/);
  seen.resolve();
  await user.on(/Where will you chat/, "\x1b[A");
  await user.on(/● Nowhere else/, ENTER);
  expect(await user.exited).toBe(0);
  expect(await paw.ask("hi")).toBe("Hello from qwen3.");
}, 90_000);

it("writes nothing on Ctrl-C or Ctrl-D, at a question or during a download", async () => {
  const [hosted, ollama, paw] = [await startHosted(), await startOllama(), await Paw.create()];
  const before = readFileSync(paw.configFile, "utf8");
  for (const key of [CTRL_C, CTRL_D]) {
    const user = initOnTerminal(paw, `--model openai/other --base-url ${hosted.url}`);
    await user.on(/API key/, MODEL_KEY + ENTER);
    await user.on(/Where will you chat/, key);
    expect(await user.exited).toBe(1);
    expect(user.shown()).toContain("Nothing was saved");
  }
  ollama.halfway = () => never;
  const user = initOnTerminal(paw, "--model ollama/qwen3 --pull", { OLLAMA_HOST: ollama.host });
  await user.on(/400 of 800 MB/, CTRL_C);
  expect(await user.exited).toBe(1);
  expect(readFileSync(paw.configFile, "utf8")).toBe(before);
  expect(existsSync(paw.home)).toBe(false);
}, 90_000);

it("saves a server that is down when told to, and goes on when pairing is skipped", async () => {
  const [telegram, paw] = [await startTelegram(), await Paw.create()];
  const env = { OLLAMA_HOST: `127.0.0.1:${await freePort()}`, TELEGRAM_BOT_TOKEN: telegram.token };
  const user = initOnTerminal(paw, `--model ollama/qwen3 --channel telegram --api-url ${telegram.url}`, env);
  await user.on(/ollama serve.*What now/s, DOWN.repeat(3));
  await user.on(/● Save it untried/, ENTER);
  await user.on(/Enter to use TELEGRAM_BOT_TOKEN/, ENTER);
  await user.on(/Waiting for it/, CTRL_C);
  await user.on(/Skipped.*Start paw\?/s, CTRL_C);
  expect(await user.exited).toBe(0);
  expect((await paw.cli("config", "check")).code).toBe(0);
  expect(configOf(paw).agents.default.model).toBe("ollama/qwen3");
}, 90_000);

it("offers to keep what is there, and installs the service", async () => {
  const paw = await Paw.create({ owners: ["irc:me"], agents: { default: { model: "ollama/qwen3" } } });
  const before = readFileSync(paw.configFile, "utf8");
  const user = initOnTerminal(paw, "--channel none");
  await user.on(/● Keep ollama\/qwen3/, ENTER);
  await user.on(/● As a service/, ENTER);
  expect(await user.exited).toBe(0);
  expect(paw.systemd.state()).toMatchObject({ enabled: true, activity: "active" });
  expect(readFileSync(paw.configFile, "utf8")).toBe(before);
}, 60_000);
