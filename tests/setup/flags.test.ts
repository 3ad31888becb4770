import { appendFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { startTelegram } from "../adapters/telegram/rig.ts";
import { MODEL_KEY } from "../support/model.ts";
import { Paw } from "../support/paw.ts";
import { SQLITE } from "../support/store.ts";
import { filesHolding, until } from "../support/util.ts";
import { standIns } from "../systemd/stand-ins.ts";
import { configOf, init, reference, secretsOf, startHosted, startOllama } from "./rig.ts";

it("sets up from flags, the environment and standard input, and changes nothing when run again", async () => {
  const [hosted, telegram, paw] = [await startHosted(), await startTelegram(), await Paw.create()];
  appendFileSync(paw.configFile, '\n# Mine.\n[agents.default]\ninstructions = "Be brief." # Really.\n');
  const flags = `--provider openai --base-url ${hosted.url} --channel telegram --api-url ${telegram.url} --owner 1001`;
  const given = { env: { OPENAI_API_KEY: MODEL_KEY }, input: `TELEGRAM_BOT_TOKEN=${telegram.token}\n` };
  const first = await init(paw, `${flags} --stdin --json`, given);
  expect(JSON.parse(first.stdout)).toMatchObject({ model: "openai/gpt-5-mini", owner: "telegram:1001" });
  const written = readFileSync(paw.configFile, "utf8");
  expect(written).toContain('# Mine.\n[agents.default]\ninstructions = "Be brief." # Really.\n');
  expect(configOf(paw).channels.telegram).toEqual({ token: reference("TELEGRAM_BOT_TOKEN"), api_url: telegram.url });
  const systemd = standIns(paw);
  expect(await init(paw, `${flags} --service`)).toMatchObject({ code: 0 });
  expect(systemd.state()).toMatchObject({ enabled: true, activity: "active" });
  expect(readFileSync(paw.configFile, "utf8")).toBe(written);

  await paw.start();
  telegram.say(1001, "Q1");
  await until("the first reply", () => telegram.texts(1001).includes("A1."));
  expect(paw.output).not.toContain("canary");
  for (const secret of [MODEL_KEY, telegram.token]) expect(filesHolding(paw.folder, secret)).toEqual([]);
}, 90_000);

it("makes a private home and config where there is none, and downloads only when asked", async () => {
  const [ollama, paw] = [await startOllama(), new Paw()];
  paw.env = { ...paw.env, PAW_CONFIG: "", OLLAMA_HOST: ollama.host };
  paw.configFile = join(paw.home, "paw.config.toml");
  expect(await init(paw, "--provider ollama")).toMatchObject({ code: 1, stderr: expect.stringContaining("--pull") });
  expect(existsSync(paw.home)).toBe(false);
  const pulled = await init(paw, "--provider ollama --pull");
  expect(pulled).toMatchObject({ code: 0, stderr: expect.stringContaining("400 of 800 MB") });
  expect(configOf(paw)).toEqual({
    agents: { default: { model: "ollama/qwen3" } },
    providers: { ollama: { base_url: ollama.url } },
  });
  expect([paw.home, paw.configFile].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
}, 60_000);

it("never waits for an answer, says what is wrong, and saves nothing", async () => {
  const [hosted, paw] = [await startHosted(), await Paw.create()];
  const before = readFileSync(paw.configFile, "utf8");
  const openai = `--provider openai --base-url ${hosted.url}`;
  for (const [flags, code, said, given] of [
    ["", 2, "only on a terminal"],
    ["--provider opnai", 2, 'Did you mean "openai"?'],
    [openai, 2, "Set OPENAI_API_KEY"],
    [openai, 1, "key was refused", { env: { OPENAI_API_KEY: "canary-wrong-key" } }],
    [`${openai} --stdin`, 2, "NAME=VALUE", { input: "canary-bare-key\n" }],
    [`--provider openai-compatible --base-url ${hosted.url}`, 1, "Set OPENAI_COMPATIBLE_API_KEY"],
    ["--channel webhook --set token=canary-on-argv", 2, "is a secret"],
    ["--channel webchat --set origin=x", 2, 'Did you mean "origins"?'],
    ["--owner telegram:1", 2, "a channel that is set up"],
  ]) {
    expect(await init(paw, flags, given)).toMatchObject({ code, stderr: expect.stringContaining(said) });
  }
  expect(paw.output).not.toContain("canary");
  expect(readFileSync(paw.configFile, "utf8")).toBe(before);
  expect(existsSync(paw.home)).toBe(false);
}, 90_000);

it("takes its secrets back out of the vault when the config cannot be saved", async () => {
  const paw = await Paw.create({ timezone: "Nowhere" });
  const result = await init(paw, "--channel webhook", { env: { WEBHOOK_TOKEN: "canary-hook-token" } });
  expect(result).toMatchObject({ code: 78, stderr: expect.stringContaining("is not a time zone") });
  expect(await secretsOf(paw)).toEqual([]);
}, 60_000);

it("finds a named provider's usual key in the vault", async () => {
  const hosted = await startHosted();
  const agents = { default: { model: "openai/other" } };
  const paw = await Paw.create({ agents, store: SQLITE });
  expect(await paw.cli("config", "check")).toMatchObject({
    code: 78,
    stderr: expect.stringContaining("paw secret set OPENAI_API_KEY"),
  });
  const setting = paw.spawn(["secret", "set", "OPENAI_API_KEY"]);
  setting.stdin.end(MODEL_KEY);
  await setting.exited;
  expect((await paw.cli("config", "check")).code).toBe(0);
  paw.configure({ agents, providers: { openai: { base_url: hosted.url } } });
  await paw.start();
  expect(await paw.ask("Q1")).toBe("A1.");
  expect((await (await paw.http("/api/v1/secrets")).json()).secrets).toMatchObject([{ in_config: true }]);
}, 60_000);
