import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Paw } from "../../support/paw.ts";
import { SQLITE } from "../../support/store.ts";
import { until } from "../../support/util.ts";
import { accessibilityFaults, button, goTo, PHONE, shows, useChromium } from "../../web/browser.ts";

const visit = useChromium();

it("stores, replaces and removes a secret without showing it again, and reports a lost key", async () => {
  const paw = await Paw.start({ store: SQLITE });
  const page = await visit(await until("the link", () => paw.output.match(/http:\S+#code=[\w-]+/)?.[0]));
  await goTo(page, "Secrets");
  await shows(page, "None yet");
  const field = (name) => page.getByLabel(name, { exact: true });
  await field("Name").fill("GITHUB_TOKEN");
  await field("Value").fill("canary-first-value");
  await field("Hosts").fill("https://a.test");
  await button(page, "Store").click();
  await shows(page, "with no https://");
  await field("Hosts").fill("a.test, b.test:8443");
  await button(page, "Store").click();
  await shows(page, "For a.test, b.test:8443");
  expect(await field("Value").inputValue()).toBe("");
  expect(await paw.ask("canary-first-value")).toContain("[redacted]");

  await button(page, "Replace GITHUB_TOKEN").click();
  await page.keyboard.type("canary-second-value");
  await button(page, "Replace").click();
  await until("the form to empty", async () => (await field("Name").inputValue()) === "");
  expect(await paw.ask("canary-second-value")).toContain("[redacted]");
  expect(await page.content()).not.toContain("canary");
  expect(await accessibilityFaults(page)).toEqual([]);

  await paw.stop();
  rmSync(join(paw.home, "vault.key"));
  await paw.start();
  await page.setViewportSize(PHONE.viewport);
  await page.emulateMedia({ colorScheme: "dark" });
  await shows(page, "The vault's key is missing");
  expect(await page.getByRole("main").evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
  page.once("dialog", (dialog) => dialog.accept());
  await button(page, "Remove GITHUB_TOKEN").click();
  await shows(page, "None yet");
  expect(await page.getByText("key is missing").count()).toBe(0);
}, 90_000);
