// Real Chromium, shared by a file's tests. A page's uncaught errors and CSP violations fail the test that opened it.
import axe from "axe-core";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { needProgram } from "../support/programs.ts";
import { until } from "../support/util.ts";

export { holdBack } from "../support/model.ts";

export const QUIET = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

export const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true };

/** Returns the function that opens an address in a browser profile of its own. */
export function useChromium(flags = []) {
  const executablePath = needProgram("chromium");
  let browser: Browser | undefined;
  beforeAll(async () => {
    if (executablePath) browser = await chromium.launch({ executablePath, args: [...QUIET, ...flags] });
  });
  afterAll(() => browser?.close());

  return async function visit(url, options = {}) {
    const context = await browser.newContext(options);
    context.setDefaultTimeout(20_000);
    const faults = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    await context.exposeFunction("reportViolation", (violation) => faults.push(violation));
    await context.addInitScript(() =>
      addEventListener("securitypolicyviolation", (event) =>
        window.reportViolation(`${event.violatedDirective} blocked ${event.blockedURI}`),
      ),
    );
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
}

export const shows = (scope, text) => scope.getByText(text).first().waitFor();
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const messageBox = (page) => page.getByRole("textbox", { name: "Message" });
export const hasFocus = (locator) => locator.evaluate((node) => node.getRootNode().activeElement === node);

/** By way of More, which leads to every page at every width. */
export async function goTo(page, name) {
  await page.getByRole("navigation").getByRole("link", { name: "More" }).click();
  if (name !== "More") await page.locator(".tiles").getByRole("link", { name, exact: true }).click();
  await page.getByRole("heading", { level: 1, name }).waitFor();
}

/** Opens the link that `paw start` printed. */
export const signIn = async (visit, paw, options = {}) =>
  visit(await until("the link", () => paw.output.match(/http:\S+#code=[\w-]+/)?.[0]), options);

/** Resolves once the shell has its status, and nothing is loading. */
export async function settled(page) {
  await page.locator(".page-header .badge", { hasNotText: "Connecting" }).waitFor();
  await until("the page to load", async () => (await page.locator(".loading").count()) === 0);
}

/** What axe-core finds wrong with the page, or with the part that `selector` names. */
export async function accessibilityFaults(page, selector = "html") {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate((selector) => window.axe.run(selector, { preload: false }), selector);
  return violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
}

export async function say(page, text) {
  await messageBox(page).fill(text);
  await messageBox(page).press("Enter");
}
