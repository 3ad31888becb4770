import { expect, it } from "vitest";
import { Paw } from "../support/paw.ts";
import { accessibilityFaults, button, goTo, PHONE, settled, shows, signIn, useChromium } from "./browser.ts";

const visit = useChromium();

it("switches a feature on with the lines that its page shows", async () => {
  const page = await signIn(visit, await Paw.start());
  for (const name of ["Research", "Documents", "Canvas"]) {
    const off = page.getByRole("region", { name: `${name} is off` });
    await goTo(page, name);
    const lines = await off.locator(".copyable code").innerText();
    await off.getByRole("link", { name: "Open Settings" }).click();
    const config = page.getByLabel("Text of the config file");
    await config.fill(`${await config.inputValue()}\n${lines}\n`);
    await button(page, "Save").click();
    await page.getByRole("navigation").getByRole("link", { name }).click();
    await page.getByRole("heading", { level: 1, name }).waitFor();
    await settled(page);
    expect(await off.count()).toBe(0);
  }
});

it("names the nodes of a cluster, and says nothing of nodes without one", async () => {
  const page = await signIn(visit, await Paw.start(), { ...PHONE, colorScheme: "dark" });
  await goTo(page, "Settings");
  await settled(page);
  expect(await page.getByRole("note").count()).toBe(0);

  await page.route("**/api/v1/status", async (route) => {
    const status = await (await route.fetch()).json();
    const nodes = [
      { id: "a", name: "attic:/srv/paw", self: true, holds: ["schedules"] },
      { id: "b", name: "cellar:/srv/paw", self: false, holds: ["channel:telegram"] },
    ];
    const channels = { ...status.channels, telegram: status.channels.api };
    await route.fulfill({ json: { ...status, nodes, channels } });
  });
  await page.reload();
  for (const name of ["Settings", "Agents"]) {
    await goTo(page, name);
    await shows(page.getByRole("note"), "this node only: attic:/srv/paw");
    expect(await accessibilityFaults(page)).toEqual([]);
  }
  await goTo(page, "Channels");
  await shows(page.getByRole("region", { name: "Chat platforms" }), "Held by cellar:/srv/paw");
  const rows = await page.getByRole("region", { name: "Nodes" }).getByRole("listitem").allTextContents();
  expect(rows).toEqual(["attic:/srv/pawHolds no channelthis node", "cellar:/srv/pawHolds telegram"]);
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});
