import { expect, it } from "vitest";
import { blocked, CHAT, startTraced } from "../features/conversations/rig.ts";
import { ANN, OWNER } from "../support/chat.ts";
import { call, callTools } from "../support/model.ts";
import { never, until } from "../support/util.ts";
import { accessibilityFaults, button, goTo, PHONE, shows, useChromium } from "./browser.ts";

const visit = useChromium();

async function open(paw, options) {
  const page = await visit(await until("the link", () => paw.output.match(/http:\S+#code=[\w-]+/)?.[0]), options);
  await goTo(page, "Conversations");
  page.on("dialog", (dialog) => dialog.accept());
  return page;
}

it("finds a conversation, shows its calls, and changes, stops and erases it", async () => {
  const { paw, telegram, model, ask, audited, get } = await startTraced();
  await ask(ANN, "let me in");
  await ask(OWNER, `Look for <b>owls</b>\n${call("read_file", { path: "owls.txt" })}`);
  await ask(OWNER, "Q1");
  const page = await open(paw, { viewport: { width: 1360, height: 860 } });
  const list = page.getByRole("region", { name: "All conversations" });
  await shows(list, "let me in");
  await page.getByRole("searchbox", { name: "Search" }).fill("OWLS");
  await list.getByText("let me in").waitFor({ state: "detached" });
  await list.getByRole("link").click();
  await shows(page.getByRole("list", { name: "Transcript" }), "<b>owls</b>");
  await page.locator("summary", { hasText: "read_file" }).click();
  await page.getByText("Result", { exact: true }).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  await button(page, "Settings").click();
  await page.getByLabel("Model", { exact: true }).fill("nowhere/x");
  await button(page, "Save").click();
  await shows(page, "PROVIDER/MODEL");
  await page.getByLabel("Model", { exact: true }).fill("");
  await page.getByRole("combobox", { name: "Agent", exact: true }).selectOption("ops");
  await button(page, "Save").click();
  await shows(page, "Saved.");
  expect(await accessibilityFaults(page)).toEqual([]);

  model.respond = () => never;
  telegram.say(OWNER, "Q2");
  await until("the other agent's model", () => model.requests.at(-1).body.model === "big");
  await button(page, "Erase").click();
  await shows(page, "A message is being handled here");
  await button(page, "Stop the turn").click();
  await button(page, "Stop the turn").waitFor({ state: "detached" });
  await button(page, "Erase").click();
  await until("the erasure", async () => (await audited("conversation")).length === 3);
  expect(await audited("conversation")).toEqual(
    ["changed", "stopped", "erased"].map((action) => `${action} api:owner`),
  );
  expect(
    JSON.stringify([await get(`history?conversation=${CHAT}`), await get(`trace?conversation=${CHAT}`)]),
  ).not.toContain("owls");
  model.respond = callTools;
  await ask(OWNER, "Q3");
  expect(model.requests.at(-1).raw).not.toContain("owls");
});

it("traces a lost reply on a phone, retries it and posts", async () => {
  const { paw, telegram, ask } = await startTraced();
  await ask(OWNER, call("list_dir", { path: "." }));
  telegram.failNext("sendMessage", blocked());
  await ask(OWNER, "Q1");
  const page = await open(paw, PHONE);
  await shows(page.getByRole("region", { name: "Dead letters" }), "blocked");
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole("region", { name: "Dead letters" }).getByRole("link").click();
  await button(page, "Trace").click();
  await shows(page, "answered, but not delivered");
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(await page.locator("main").evaluate((node) => node.scrollWidth)).toBe(PHONE.viewport.width);
  await page.getByRole("searchbox", { name: "Around this time" }).fill("2020-01-01 14:02");
  await button(page, "Look there").click();
  await shows(page, "Nothing arrived");

  await page.getByRole("textbox", { name: "Post as paw" }).fill("Sorry for the wait");
  await button(page, "Post").click();
  await telegram.shows(OWNER, /Sorry for the wait/);
  await page.getByRole("link", { name: "‹ All" }).click();
  await button(page, "Retry").click();
  await telegram.shows(OWNER, /A1\./);
  await page.getByRole("region", { name: "Dead letters" }).waitFor({ state: "detached" });
});
