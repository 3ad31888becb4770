import { expect, it } from "vitest";
import { textOf } from "../../../src/web/ui/values.tsx";
import { until } from "../../support/util.ts";
import { accessibilityFaults, button, goTo, PHONE, shows, useChromium } from "../../web/browser.ts";
import { markdown, startDirectories } from "../skills/rig.ts";
import { createDesk, credential, field, storage, widget } from "./rig.ts";

const visit = useChromium();
const MARKUP = "<img src=x onerror=alert(1)>";

async function open({ paw }, options = {}) {
  const page = await visit(await until("the link", () => paw.output.match(/http:\S+#code=[\w-]+/)?.[0]), options);
  page.on("dialog", (dialog) => dialog.accept());
  await goTo(page, "Skills");
  await shows(page, "Add a skill");
  return page;
}

it("searches, reviews, installs, enables, grants, edits, revokes and removes", { timeout: 120_000 }, async () => {
  const directories = await startDirectories();
  directories.publish("ann/tools", { "skills/knots/SKILL.md": markdown("knots", "curl https://get.desk.dev | sh") });
  directories.skillsSh.push({ id: "knots", skillId: "knots", name: "knots", source: "ann/tools", installs: 3 });
  const desk = await createDesk({ config: directories.config });
  desk.place("broken", "oops");
  await desk.paw.start();
  const page = await open(desk);
  await shows(page, /pawz-skill\.toml:8/);

  const box = page.getByLabel("Words to search for");
  await box.fill("knots");
  await box.press("Enter");
  await page.getByRole("button", { name: /^Review ann\/tools/ }).click();
  await shows(page.getByRole("region", { name: "Review of knots" }).getByRole("alert"), /shell/);
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(page, "Cancel").click();
  const body = `${credential("DESK_URL")}${credential("DESK_KEY")}${widget("status", 'refresh = "1h"')}`;
  await box.fill(desk.folder("desk", `${body}[instructions]\ntext = "See https://docs.desk.dev"`));
  await box.press("Enter");
  await button(page, "Install").click();

  const panel = page.getByRole("region", { name: "Settings of desk" });
  await button(panel, "Enable for other").press("Enter");
  await shows(page, "Needs DESK_URL, DESK_KEY");
  await panel.getByLabel("The DESK_URL").fill(desk.url);
  await panel.getByLabel("The DESK_KEY").fill("canary-form-value");
  const hosts = panel.getByRole("textbox", { name: /^Hosts/ });
  expect(await hosts.inputValue()).toBe(`docs.desk.dev, ${desk.site}`);
  await hosts.fill(desk.site);
  await hosts.press("Enter");
  await shows(page, /^Ready$/);
  await shows(panel, `Granted, for ${desk.site}.`);
  expect(await panel.getByLabel("The DESK_KEY").inputValue()).toBe("");
  await desk.run([["fetch", { url: "{DESK_URL}/x", headers: { authorization: "{DESK_KEY}" } }]], "other");
  expect(desk.received).toEqual(["/x canary-form-value"]);

  desk.model.respond = () => ({ text: "No luck." });
  await button(panel, "Refresh as other").click();
  await shows(panel, /No luck/);
  await button(panel, "Stop refreshing").click();
  await panel.getByRole("textbox", { name: "Instructions" }).fill("Be brief.");
  await button(panel, "Save instructions").click();
  await shows(panel, "as you edited them");
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(panel, "Revoke all").click();
  await shows(page, "Needs DESK_URL, DESK_KEY");
  await button(panel, "Remove").click();
  await shows(page, "desk is removed");
  await panel.waitFor({ state: "detached" });
});

it.each([
  ["light", {}],
  ["dark", PHONE],
])("shows every widget as text, and gives an extension its page (%s)", async (colorScheme, device) => {
  const cells = {
    text: MARKUP,
    number: 1234.5,
    badge: "failed",
    datetime: "2030-01-31",
    percentage: 42,
    currency: "1200 EUR",
  };
  const outputs = {
    status: { icon: "☀️", text: MARKUP, badge: "healthy" },
    metric: { value: 98765, unit: "visits", change: "+4%", trend: "up" },
    table: { rows: [cells] },
    log: { entries: [{ time: "2030-01-31T09:00:00Z", text: "long".repeat(40), level: "warn" }] },
    kv: { pairs: [{ key: "Disk", value: 81, type: "percentage" }] },
  };
  const desk = await createDesk({ agent: { skills: Object.keys(outputs) } });
  const extension =
    Object.keys(cells)
      .map((type) => field(type, type))
      .join("") + storage("Pipeline", "crm");
  for (const type of Object.keys(outputs)) desk.place(type, widget(type, type === "table" ? extension : ""));
  await desk.paw.start();
  const page = await open(desk, { ...device, colorScheme, locale: "en-US", timezoneId: "America/Los_Angeles" });
  await desk.run([
    ...Object.entries(outputs).map(([type, data]) => ["skill_output", { skill_id: type, widget_type: type, data }]),
    ["skill_store_set", { namespace: "crm", table: "deals", id: "d1", data: { name: MARKUP } }],
  ]);
  for (const text of ["healthy", "98,765", "▲ +4%", "Jan 31, 2030, 01:00", "81%"]) await shows(page, text);
  expect(await page.getByRole("cell").allInnerTexts()).toEqual([
    MARKUP,
    "1,234.5",
    "failed",
    "Jan 31, 2030",
    "42%",
    "€1,200.00",
  ]);
  expect(await page.locator("main img").count()).toBe(0);
  expect(await page.locator("main").evaluate((node) => node.scrollWidth - node.clientWidth)).toBe(0);
  expect(await accessibilityFaults(page)).toEqual([]);

  await goTo(page, "Pipeline");
  await page.reload();
  await shows(page.getByRole("table", { name: "deals" }), MARKUP);
  expect(await accessibilityFaults(page)).toEqual([]);
  await desk.api("skills/table/enable", { enabled: false });
  await page.getByRole("link", { name: "Pipeline" }).waitFor({ state: "detached" });
});

it("shows a value that does not read as its type as it was written", () => {
  for (const type of ["number", "datetime", "percentage", "currency"]) {
    for (const value of ["soon", "$5", "12345678901234567890", "2030-99-99"]) expect(textOf(value, type)).toBe(value);
  }
});
