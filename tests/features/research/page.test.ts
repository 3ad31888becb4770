import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { deferred } from "../../../src/kit/time.ts";
import { OWNER } from "../../support/chat.ts";
import { accessibilityFaults, button, goTo, PHONE, shows, signIn, useChromium } from "../../web/browser.ts";
import { QUESTION, startResearch } from "./rig.ts";

const visit = useChromium();

describe("the Research page", () => {
  it("starts a run, follows it to its report, and exports, searches and deletes it", async () => {
    const { paw, script, usual, web, telegram } = await startResearch();
    const written = deferred();
    script.write = () => written.promise.then(usual.write);
    const page = await signIn(visit, paw);
    await goTo(page, "Research");
    await page.getByLabel("Question").fill(QUESTION);
    await button(page, "Start").click();
    await page.getByRole("link", { name: QUESTION }).click();
    await shows(page, "writing");
    await shows(page, "2 of 6");
    await page.getByRole("link", { name: `${web.b}/survey` }).waitFor();
    written.resolve();
    await shows(page, "It is 48 metres tall [1][2].");
    expect(await accessibilityFaults(page)).toEqual([]);

    const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export").click()]);
    expect(readFileSync(await download.path(), "utf8")).toMatch(/^# How tall.*## Sources/s);
    expect(telegram.texts(OWNER)).toEqual([]);

    await page.getByRole("link", { name: "All research" }).click();
    await page.setViewportSize(PHONE.viewport);
    await page.getByLabel("Search the findings").fill("surveys");
    await shows(page, "A survey found the tower");
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.getByRole("link", { name: QUESTION }).click();
    page.once("dialog", (dialog) => dialog.accept());
    await button(page, "Delete").click();
    await shows(page, "No research yet");
  });
});
