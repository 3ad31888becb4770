import { expect, it } from "vitest";
import { Paw } from "../support/paw.ts";
import { range, until } from "../support/util.ts";
import { accessibilityFaults, button, PHONE, shows, useChromium } from "./browser.ts";

const visit = useChromium();

it.each(["light", "dark"])(
  "adds, pages, searches, edits, forgets and erases (%s)",
  async (colorScheme) => {
    const paw = await Paw.start();
    const page = await visit(await until("the link", () => paw.output.match(/http:\S+#code=[\w-]+/)?.[0]), {
      ...PHONE,
      colorScheme,
    });
    page.on("dialog", (dialog) => dialog.accept());
    await page.getByRole("navigation").waitFor();
    await page.goto(`${paw.url}/#/memory`);
    await shows(page, "No memories yet");

    const text = `<img src=x> zebra ${"long".repeat(40)}`;
    await button(page, "Add a memory").click();
    await page.getByLabel("Text").fill(text);
    await page.getByLabel("Belongs to").fill("nobody");
    await button(page, "Save").click();
    await shows(page, "must be CHANNEL:USER");
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.getByLabel("Belongs to").fill("telegram:1");
    await button(page, "Save").click();
    await shows(page.getByRole("listitem"), text);
    expect(await page.locator("main").evaluate((node) => node.scrollWidth)).toBe(PHONE.viewport.width);

    for (const n of range(50)) await paw.http("/api/v1/memory", { holder: "telegram:2", content: `note ${n}` });
    await button(page, "Older").click();
    await button(page, "Edit #1").click();
    await page.getByLabel("Text").fill("a striped zebra");
    await page.getByLabel("Importance").selectOption("5");
    await button(page, "Save").click();
    await shows(page, "importance 5");
    await page.getByLabel("Search").fill("striped");
    await button(page, "Forget #1").click();
    await shows(page, "Nothing matches");

    await page.getByLabel("Search").fill("");
    await page.getByLabel("Whose").selectOption({ label: "telegram:2 (50)" });
    await button(page, "Erase this person").click();
    await shows(page, "No memories yet");
    expect((await fetch(`${paw.url}/api/v1/memory`)).status).toBe(401);
  },
  120_000,
);
