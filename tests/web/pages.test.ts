// What holds for every page in the list, so that a new one is tried without a line here.
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { pages } from "../../src/web/pages.ts";
import { Paw } from "../support/paw.ts";
import { range } from "../support/util.ts";
import { accessibilityFaults, goTo, PHONE, settled, shows, signIn, useChromium } from "./browser.ts";
import { startBusy } from "./busy.ts";

const visit = useChromium();
const menu = (page) => page.getByRole("navigation").getByRole("link");

it("gives each page a title and an icon of its own, and a phone's bar no more than four", () => {
  for (const key of ["title", "icon"]) expect(new Set(pages.map((page) => page[key])).size).toBe(pages.length);
  expect(pages.filter(({ group }) => !group).length).toBeLessThanOrEqual(4);
});

it("leaves an unused feature's page out of the menu until it is used", async () => {
  const paw = await Paw.start();
  const page = await signIn(visit, paw);
  await goTo(page, "More");
  const unused = page.getByRole("region", { name: "Not in use yet" }).getByRole("link");
  await settled(page);
  expect(await unused.allInnerTexts()).toEqual(expect.arrayContaining(["Tasks", "Flows", "Memory", "Skills"]));
  expect(await menu(page).allInnerTexts()).not.toContain("Tasks");
  await paw.http("/api/v1/tasks", { title: "The first" });
  await menu(page).getByText("Tasks").waitFor();
  expect(await unused.allInnerTexts()).not.toContain("Tasks");
});

it.each([
  ["new", "light", "phone"],
  ["new", "dark", "desktop"],
  ["busy", "light", "desktop"],
  ["busy", "dark", "phone"],
])(
  "fits every page of a %s paw, with no accessibility fault (%s, %s)",
  { timeout: 180_000 },
  async (age, colorScheme, device) => {
    const paw = age === "new" ? await Paw.start() : (await startBusy()).paw;
    const page = await signIn(visit, paw, { colorScheme, ...(device === "phone" && PHONE) });
    const faults = [];
    for (const { title } of [...pages, { title: "More" }]) {
      await goTo(page, title);
      await settled(page);
      const spill = await page
        .locator("html, main, nav")
        .evaluateAll((all) => all.some((node) => node.scrollWidth > node.clientWidth));
      const failed = await page.getByText(/could not be (loaded|shown)/).count();
      const found = [...(await accessibilityFaults(page)), spill && "too wide", failed && "did not load"];
      faults.push(...found.filter(Boolean).map((fault) => `${title}: ${fault}`));
    }
    expect(faults).toEqual([]);
  },
);

it("opens on what needs the owner, in under 60 kB", async () => {
  const { paw } = await startBusy();
  const page = await signIn(visit, paw);
  for (const text of ["Approval needed for write_file", "bot was blocked", "Tokens today", "Orders this week"]) {
    await shows(page, text);
  }
  await settled(page);
  const fetched = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  const code = new Set([paw.url, ...fetched.filter((url) => /\/assets\/.*\.(js|css|svg)$/.test(url))]);
  const sizes = await Promise.all([...code].map(async (url) => gzipSync(await (await fetch(url)).text()).length));
  expect(code.size).toBeGreaterThan(5);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(60_000);
});

it("draws and fetches at its own pace, however many events come", async () => {
  const paw = await Paw.start();
  const page = await signIn(visit, paw);
  await paw.ask("first");
  await shows(page.locator(".activity"), "first");
  await page.evaluate(() => {
    window.counts = { draws: 0, since: performance.now() };
    new MutationObserver(() => window.counts.draws++).observe(document.querySelector(".activity"), { childList: true });
  });
  for (const round of range(15)) await Promise.all(range(20).map((n) => paw.ask(`Q${round}`, `chat-${n}`)));
  await paw.ask("the last one");
  await shows(page.locator(".activity"), "the last one");
  const { draws, fetches, seconds } = await page.evaluate(() => {
    const { draws, since } = window.counts;
    const isStatus = ({ name, startTime }) => name.endsWith("/status") && startTime > since;
    const fetches = performance.getEntriesByType("resource").filter(isStatus).length;
    return { draws, fetches, seconds: (performance.now() - since) / 1000 };
  });
  expect(draws).toBeGreaterThan(0);
  expect(draws).toBeLessThanOrEqual(4 * seconds + 1);
  expect(fetches).toBeLessThanOrEqual(seconds + 1);
  expect(await page.locator(".activity li").count()).toBeLessThanOrEqual(50);
});
