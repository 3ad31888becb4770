import { expect, it } from "vitest";
import { sql } from "../../support/store.ts";
import { range, until } from "../../support/util.ts";
import { accessibilityFaults, button, goTo, PHONE, shows, useChromium } from "../../web/browser.ts";
import { ANN, GUEST, start } from "./rig.ts";

const visit = useChromium();
const card = (page, name) => page.getByRole("region", { name });

async function openUsage(paw, options = {}) {
  const page = await visit(await until("the link", () => paw.output.match(/http:\S+#code=[\w-]+/)?.[0]), options);
  await goTo(page, "Usage");
  await card(page, "Daily limits").waitFor();
  return page;
}

/** The day `n` days ago used n × 100,000 tokens, which cost a cent each time. */
function addPastDays(paw) {
  const insert = "INSERT INTO usage_calls VALUES (?, 't', 'research', ?, 'member', ?, ?, 0, 0, 0, 0.01, 0)";
  for (const n of range(21).slice(1)) {
    sql(
      paw,
      insert,
      Date.now() - n * 86_400_000,
      `nostr:${"ab".repeat(32)}`,
      "openrouter/some-lab/<b>large</b>",
      n * 1e5,
    );
  }
}

it("says what will show before any call, and how to set a limit", async () => {
  const { paw } = await start();
  const page = await openUsage(paw);
  await shows(page, "No model calls yet");
  await shows(card(page, "Daily limits"), "0 of 1,000,000 tokens");
  await shows(page, "For an overall limit");
  expect(await page.getByRole("alert").count()).toBe(0);
});

it.each([
  ["light", {}],
  ["dark", { colorScheme: "dark" }],
  ["phone", PHONE],
])("charts the days, warns of a cap and a missing price, and is accessible: %s", async (_, options) => {
  const { paw, ask } = await start({ limits: { daily_usd: 5 }, usage: { input: 999_000, output: 1000 } });
  for (const user of [ANN, GUEST]) await ask(user, "Q1");
  addPastDays(paw);
  const page = await openUsage(paw, options);
  await shows(page, "For all guests, calls that do not fit are refused");
  await shows(page, "no known price for local/test");
  await shows(card(page, "Models"), "openrouter/some-lab/<b>large</b>");

  const days = card(page, "By day").getByRole("listitem");
  const height = async (daysAgo) =>
    (
      await days
        .nth(29 - daysAgo)
        .locator(".chart-bar")
        .boundingBox()
    ).height;
  expect(await days.count()).toBe(30);
  expect((await height(20)) / (await height(5))).toBeCloseTo(4, 1);
  await days.nth(24).hover();
  await shows(page.locator(".chart-readout"), "500,000 tokens · $0.01 · 1 call");
  await button(page, "Cost").click();
  await until("the bars to show cost", async () => (await height(20)) === (await height(5)));

  expect(await accessibilityFaults(page)).toEqual([]);
  expect(await page.getByRole("main").evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
  await goTo(page, "Today");
  await card(page, "Channels").waitFor();
  await shows(page, "A daily limit is reached.");
});
