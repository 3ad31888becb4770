import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it, onTestFinished } from "vitest";
import { ACTIVE, hostile, startWith } from "../features/documents/rig.ts";
import { listen } from "../support/util.ts";
import { accessibilityFaults, button, goTo, PHONE, shows, signIn, useChromium } from "./browser.ts";

const visit = useChromium();

const TRIP = `We leave on **Friday**.

## Costs

| What | Price |
| --- | --: |
| Ferry | 80 |

## Packing

- [x] Tickets
- [ ] A [map](https://example.org/map)
`;

async function open(options) {
  const rig = await startWith({ documents: {} });
  const page = await signIn(visit, rig.paw, options);
  page.on("dialog", (dialog) => dialog.accept());
  await goTo(page, "Documents");
  return { ...rig, page, source: page.getByLabel("Markdown"), preview: page.getByRole("region", { name: "Preview" }) };
}

async function download(page, label, folder) {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, label).click()]);
  const path = join(folder, file.suggestedFilename());
  await file.saveAs(path);
  return path;
}

it("merges the owner's edit with an agent's, and keeps both wordings where they clash", async () => {
  const { page, source, preview, use, api } = await open({ viewport: { width: 1360, height: 860 } });
  await button(page, "New document").click();
  await page.getByLabel("Title").fill("Reise nach Århus");
  await page.keyboard.press("Enter");
  await source.fill(TRIP);
  await preview.getByRole("heading", { level: 2, name: "Costs" }).waitFor();
  await source.press("Control+s");
  await shows(page, "Saved.");
  expect(await accessibilityFaults(page)).toEqual([]);
  const id = "reise-nach-århus";
  const stored = async () => (await api(`/documents/${id}`)).content;

  await source.fill(TRIP.replace("Friday", "Monday"));
  await use("document_edit", { id, old_text: "80", new_text: "95" });
  await button(page, "Save").click();
  await shows(page, "Saved.");
  const merged = TRIP.replace("Friday", "Monday").replace("80", "95");
  expect([await stored(), await source.inputValue()]).toEqual([merged, merged]);

  await source.fill(merged.replace("Monday", "Sunday"));
  await use("document_edit", { id, old_text: "Monday", new_text: "Tuesday" });
  await button(page, "Save").click();
  await shows(page, "Someone changed the same lines");
  expect(await source.inputValue()).toMatch(/^<<<<<<< yours\n.*Sunday.*\n=======\n.*Tuesday.*\n>>>>>>> theirs\n/);
  expect(await stored()).toContain("Tuesday");
  await source.fill(merged.replace("Monday", "Sunday or Tuesday"));
  await button(page, "Save").click();
  await shows(page, "Saved.");
  expect(await stored()).toContain("Sunday or Tuesday");
});

it("shows an agent's overwrite live on a phone, and takes it back", async () => {
  const { paw, page, preview, use, api } = await open({ ...PHONE, colorScheme: "dark" });
  await use("document_create", { title: "Trip", content: TRIP });
  await page.getByRole("link", { name: "Trip" }).click();
  await shows(preview, "Ferry");
  await use("document_replace", { id: "trip", version: 1, content: "Nothing left." });
  await shows(preview, "Nothing left.");
  await button(page, "History").click();
  await button(page, "View version 1").click();
  await shows(page.getByRole("dialog"), "Ferry");
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(page, "Restore version 1").click();
  await shows(preview, "Ferry");
  expect(await page.locator("main").evaluate((node) => node.scrollWidth)).toBe(PHONE.viewport.width);
  expect(readFileSync(await download(page, "Export Markdown", paw.folder), "utf8")).toBe(TRIP);
  await button(page, "Delete").click();
  await shows(page, "No documents yet");
  expect((await api("/documents")).documents).toEqual([]);
});

it("runs and fetches nothing that an agent wrote, in the preview or the exported page, which fits the paper", async () => {
  const asked = [];
  const bait = await listen((request, response) => asked.push(request.url) && response.end());
  onTestFinished(bait.close);
  const { paw, page, preview, inSteps } = await open();
  const title = "</title><script>window.ran = true</script>";
  const wide = `\`\`\`\n${"long line ".repeat(40)}\n\`\`\`\n\n| a | b |\n|-|-|\n| ${"w".repeat(200)} | x |`;
  await inSteps(["document_create", { title, content: `${TRIP}\n${hostile(bait.url)}\n\n${wide}` }]);
  await page.getByRole("link", { name: title }).click();
  await shows(preview, "Ferry");
  const file = await visit(pathToFileURL(await download(page, "Export HTML", paw.folder)).href);
  expect(await file.title()).toBe(title);
  for (const [tab, scope] of [
    [page, preview],
    [file, file.locator("html")],
  ]) {
    await shows(scope, "<svg onload");
    expect(await scope.locator(ACTIVE).count()).toBe(0);
    expect(await tab.evaluate(() => window.ran)).toBeUndefined();
  }
  expect(asked).toEqual([]);

  await file.setViewportSize({ width: 640, height: 900 });
  await file.emulateMedia({ media: "print" });
  expect(await file.evaluate(() => document.documentElement.scrollWidth)).toBe(640);
});
