import { expect, it } from "vitest";
import { HOSTED, startVoice } from "../features/voice/rig.ts";
import { needProgram } from "../support/programs.ts";
import { until } from "../support/util.ts";
import { accessibilityFaults, button, goTo, PHONE, say, shows, signIn, useChromium } from "./browser.ts";

needProgram("espeak-ng");
const visit = useChromium(["--use-fake-device-for-media-stream"]);
const ALLOWED = { permissions: ["microphone"] };

async function openChat(paw, options) {
  const page = await signIn(visit, paw, options);
  await goTo(page, "Chat");
  return page;
}

async function record(page) {
  await button(page, "Record a voice note").click();
  await page.getByRole("timer").filter({ hasNotText: "0:00" }).waitFor();
}

const hasPlayed = (page, bubble) =>
  until("sound to play", () => page.locator(`.bubble.${bubble} audio`).evaluateAll(([audio]) => audio?.played.length));

it("sends what the microphone heard, and plays the spoken reply, but not again after a reload", async () => {
  const { paw, sound } = await startVoice({ ...HOSTED, speak: ["espeak-ng", "--stdout"] });
  const page = await openChat(paw, ALLOWED);
  await record(page);
  await button(page, "Discard").click();
  await record(page);
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.keyboard.press("Enter");
  await shows(page, "A7.");
  await hasPlayed(page, "agent");
  expect(sound.heard.map(({ name, bytes }) => [name, bytes.length > 500])).toEqual([["audio.webm", true]]);
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.reload();
  await page.locator(".bubble.user").getByRole("button", { name: "Play Voice note" }).click();
  await hasPlayed(page, "user");
  expect(await page.locator(".bubble.agent audio").getAttribute("src")).toBeNull();
});

it("keeps a recording that could not be sent, and shows a failed transcription", async () => {
  const { paw, sound } = await startVoice(HOSTED);
  sound.before = () => [500, "the GPU is gone"];
  const page = await openChat(paw, { ...ALLOWED, ...PHONE, serviceWorkers: "block" });
  await page.route("**/api/v1/voice?*", (route) => route.abort(), { times: 1 });
  await record(page);
  await button(page, "Send the voice note").click();
  await shows(page, "Not sent. No connection.");
  await button(page, "Send the voice note").click();
  await shows(page, "could not transcribe");
  await button(page, "Record a voice note").waitFor();
});

it("has a microphone only while voice is on, and says when the browser refuses it", async () => {
  const { paw, config } = await startVoice({});
  const page = await openChat(paw, { permissions: [] });
  await say(page, "Q1");
  await shows(page, "A1.");
  expect(await button(page, "Record a voice note").count()).toBe(0);
  paw.configure({ ...config, voice: HOSTED });
  await paw.cli("reload");
  await button(page, "Record a voice note").click();
  await shows(page, "Allow the microphone");
});
