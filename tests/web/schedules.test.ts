import { expect, it } from "vitest";
import { OWNER, startChat } from "../support/chat.ts";
import { until } from "../support/util.ts";
import { accessibilityFaults, button, hasFocus, PHONE, shows, useChromium } from "./browser.ts";

const visit = useChromium();

it.each([
  ["light", {}],
  ["dark", PHONE],
])("adds, runs, pauses and removes schedules, and shows a webhook's token once (%s)", async (colorScheme, device) => {
  const { paw, telegram } = await startChat();
  const link = await until("the link", () => paw.output.match(/http:\S+#code=[\w-]+/)?.[0]);
  const page = await visit(link, { ...device, colorScheme });
  page.on("dialog", (dialog) => dialog.accept());
  await page.getByRole("navigation").waitFor();
  await page.goto(`${paw.url}/#/schedules`);
  await shows(page, "No schedules");

  await button(page, "New").press("Enter");
  await until("the focus", () => hasFocus(page.getByLabel("Action")));
  await page.keyboard.press("Tab");
  await page.keyboard.type("<img src=x> Q1");
  await page.getByLabel("Time zone").fill("Asia/Tokyo");
  await page.getByLabel("Cron expression").fill("61 9 1 1 *");
  await page.keyboard.press("Enter");
  await shows(page, "is not a cron expression");
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByLabel("Cron expression").fill("0 9 1 1 *");
  await page.keyboard.press("Enter");
  await shows(page, /Next: .*-01-01 09:00\+09:00/);
  await shows(page, "<img src=x> Q1");
  const [{ id }] = (await (await paw.http("/api/v1/schedules")).json()).schedules;
  await button(page, `Run now ${id}`).click();
  await telegram.shows(OWNER, /A1\./);
  await button(page, `Runs ${id}`).click();
  await shows(page.getByRole("region", { name: `Runs of ${id}` }), "A1.");
  await button(page, `Pause ${id}`).click();
  await button(page, `Resume ${id}`).waitFor();

  await button(page, "New").click();
  await page.getByLabel("Action").selectOption("Call one tool");
  await page.getByLabel("Tool", { exact: true }).fill("send_message");
  await page.getByLabel("Input").fill('{"text": "{{body}}"}');
  await page.getByLabel("When").selectOption("From a webhook");
  await button(page, "Add").click();
  const [url, header] = [0, 1].map((n) => page.getByRole("region", { name: "Its webhook" }).locator("code").nth(n));
  const headers = [(await header.textContent()).split(": ")];
  await fetch(await url.textContent(), { method: "POST", body: "ding", headers });
  await telegram.shows(OWNER, /ding/);
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(await page.locator("main").evaluate((node) => node.scrollWidth - node.clientWidth)).toBe(0);

  await button(page, `Remove ${id}`).click();
  await header.waitFor({ state: "detached" });
  await page.getByLabel("Search schedules").fill("Q1");
  await shows(page, "Nothing matches");
});
