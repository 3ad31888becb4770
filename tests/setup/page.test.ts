import { expect, it } from "vitest";
import { deferred } from "../../src/kit/time.ts";
import { startTelegram } from "../adapters/telegram/rig.ts";
import { MODEL_KEY } from "../support/model.ts";
import { Paw, TOKEN } from "../support/paw.ts";
import { filesHolding, until } from "../support/util.ts";
import { accessibilityFaults, button, PHONE, shows, useChromium } from "../web/browser.ts";
import { startHosted, startOllama } from "./rig.ts";

const visit = useChromium();

async function open(paw, options = {}) {
  const page = await visit(paw.url, options);
  await page.getByLabel(/token/i).first().fill(TOKEN);
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "Connect a model" }).click();
  return page;
}

it("goes from no model to a paired owner's first reply, with no restart", async () => {
  const [hosted, telegram, paw] = [await startHosted(), await startTelegram(), await Paw.start()];
  const page = await open(paw);
  const model = page.getByRole("region", { name: "1. Connect a model" });
  await model.getByRole("combobox").selectOption("OpenAI");
  await model.getByText("More settings").click();
  await model.getByLabel("base_url").fill(hosted.url);
  await model.getByLabel("API key").fill("canary-wrong-key");
  await button(model, "Check").click();
  await shows(model, "key was refused");
  expect(await page.innerText("body")).not.toContain("canary");
  await model.getByLabel("API key").fill(MODEL_KEY);
  await button(model, "Check").click();
  await button(model, "Use this model").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(model, "Use this model").click();
  await shows(model, "openai/gpt-5-mini");

  const channel = page.getByRole("region", { name: "2. Add a channel" });
  await channel.getByRole("combobox").selectOption("Telegram");
  await channel.getByText("More settings").click();
  await channel.getByLabel("api_url").fill(telegram.url);
  await channel.getByLabel("Bot token").fill(telegram.token);
  await button(channel, "Check and connect").click();
  telegram.say(1001, await page.getByText(/^\/pair /).innerText());
  await shows(page, "paw has an owner");
  telegram.say(1001, "Q1");
  await until("the first reply", () => telegram.texts(1001).includes("A1."));
  await page.getByRole("navigation").getByRole("link", { name: "Today" }).click();
  await page.getByRole("navigation").getByRole("link", { name: "Setup" }).waitFor({ state: "detached" });
  for (const secret of [MODEL_KEY, telegram.token]) expect(filesHolding(paw.folder, secret)).toEqual([]);
}, 90_000);

it("downloads an Ollama model with progress, on a phone", async () => {
  const [ollama, paw, seen] = [await startOllama(), await Paw.create(), deferred()];
  ollama.halfway = () => seen.promise;
  await paw.start({ OLLAMA_HOST: ollama.host });
  const page = await open(paw, PHONE);
  await page.getByRole("combobox").first().selectOption("Ollama");
  await button(page, "Check").click();
  await button(page, "Download and use it").click();
  await shows(page, "400 of 800 MB");
  seen.resolve();
  await shows(page, "ollama/qwen3");
  expect(await paw.ask("hi")).toBe("Hello from qwen3.");

  const anonymous = await paw.http("/api/v1/setup", {}, { headers: { authorization: "" } });
  const unknown = await paw.http("/api/v1/setup", { channel: { type: "constructor" } });
  expect([anonymous.status, unknown.status]).toEqual([401, 400]);
}, 90_000);
