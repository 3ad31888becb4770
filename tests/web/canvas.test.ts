import { expect, it, onTestFinished } from "vitest";
import { CARDS, placeAll } from "../features/canvas/rig.ts";
import { ACTIVE, hostile, startWith } from "../features/documents/rig.ts";
import { listen, until } from "../support/util.ts";
import { accessibilityFaults, button, goTo, PHONE, shows, signIn, useChromium } from "./browser.ts";

const visit = useChromium();
const WIDE = { viewport: { width: 1360, height: 860 } };

async function open(options) {
  const rig = await startWith({ canvas: {} });
  const page = await signIn(visit, rig.paw, options);
  page.on("dialog", (dialog) => dialog.accept());
  await goTo(page, "Canvas");
  await shows(page, "The board is empty");
  const stored = async (id) => (await rig.api("/canvas")).cards.find((card) => card.id === id);
  return { ...rig, page, stored };
}

const card = (page, name) => page.getByRole("article", { name, exact: true });

it("shows an agent's cards live, and moves them by pointer and keyboard", async () => {
  const { page, inSteps, stored } = await open(WIDE);
  await placeAll(inSteps);
  await shows(page.locator(".canvas-wires"), "needs");
  await shows(card(page, "Costs"), "$40.00");
  expect(await card(page, "Sign-ups").locator(".chart-bar").count()).toBe(7);
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByRole("checkbox", { name: "Run the tests" }).check();
  await until("the tick", async () => (await stored("todo")).data.items[0].done);

  const { x, y } = await card(page, "Launch plan").boundingBox();
  const other = await card(page, "Before launch").boundingBox();
  await page.mouse.move(x + 100, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + 148, y + 20, { steps: 4 });
  await page.mouse.up();
  expect((await until("the drop", async () => (await stored("plan")).place)).x).toBe(64);
  expect(await card(page, "Before launch").boundingBox()).toEqual(other);

  await button(page, "Move Launch plan").focus();
  for (const key of ["ArrowRight", "Escape", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
  await until("the move", async () => (await stored("plan")).place.x === 40);
  await button(page, "Tidy up").click();
  await until("the automatic layout", async () => (await card(page, "Launch plan").boundingBox()).x === x);
});

it("adds, edits, links and removes cards on a phone, and moves one by touch", async () => {
  const { page, use, api, stored } = await open({ ...PHONE, colorScheme: "dark" });
  await use("canvas_place", { id: "costs", ...CARDS.costs });
  const dialog = page.getByRole("dialog");
  await button(page, "New card").click();
  await dialog.getByLabel("Title").fill("Weight");
  await dialog.getByLabel("Type").selectOption("Chart");
  await dialog.getByLabel("Point 1 label").fill("May");
  await dialog.getByLabel("Point 1 value").fill("heavy");
  await button(dialog, "Add point").click();
  await button(dialog, "Save").click();
  await shows(dialog, "must be a number");
  await dialog.getByLabel("Point 1 value").fill("71.5");
  await button(dialog, "Save").click();
  await shows(card(page, "Weight"), "71.5");

  await button(page, "Edit Costs").click();
  await button(dialog, "Remove column 2").click();
  await dialog.getByLabel("Row 1 Item").fill("Two servers");
  await dialog.getByLabel("Link to").selectOption("Weight");
  await button(dialog, "Link").click();
  await use("canvas_place", { id: "costs", title: "Renamed" });
  await shows(dialog, "was changed after you opened it");
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(dialog, "Save anyway").click();
  await shows(card(page, "Costs"), "Two servers");
  await shows(card(page, "Costs"), "→ Weight");
  expect((await stored("costs")).data).toEqual({
    columns: [
      { label: "Item", type: "text" },
      { label: "Price", type: "currency" },
    ],
    rows: [
      ["Two servers", "40 USD"],
      ["Domain", "12 USD"],
    ],
  });
  expect(await page.locator("main").evaluate((node) => node.scrollWidth)).toBe(PHONE.viewport.width);

  await button(page, "Board").click();
  await until(
    "the cards to stack",
    async () => (await card(page, "Costs").boundingBox()).x === (await card(page, "Weight").boundingBox()).x,
  );
  const { x, y } = await button(page, "Move Costs").boundingBox();
  const screen = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x: x + 50, y: y + 20 });
  for (const far of [24, 48, 80]) await touch("touchMove", { x: x + 50 + far, y: y + 20 });
  await touch("touchEnd");
  expect(await until("the drop", async () => (await stored("costs")).place)).toEqual({ x: 96, y: 16 });

  await button(page, "Edit Costs").click();
  await button(dialog, "Remove card").click();
  await card(page, "Costs").waitFor({ state: "detached" });
  expect(await api("/canvas")).toMatchObject({ cards: [{ id: "weight" }], links: [] });
});

it("runs and fetches nothing that an agent wrote, in any type of card", async () => {
  const asked = [];
  const bait = await listen((request, response) => asked.push(request.url) && response.end());
  onTestFinished(bait.close);
  const { page, inSteps } = await open(WIDE);
  const tag = `<img src="${bait.url}" onerror="window.ran=1">`;
  const poisoned = (data) =>
    JSON.parse(JSON.stringify(data), (key, value) => (/^(text|label|unit|key|badge)$/.test(key) ? tag : value));
  await inSteps(
    ...Object.entries(CARDS).map(([id, { type, data }]) => [
      "canvas_place",
      { id, type, title: tag, data: poisoned(data) },
    ]),
    ["canvas_link", { from: "plan", to: "todo", label: "<img src=/x onerror=window.ran=1>" }],
    ["canvas_place", { type: "markdown", title: "Last", data: { text: hostile(bait.url) } }],
  );
  await shows(card(page, "Last"), "<svg onload");
  expect(await page.getByRole("heading", { name: tag }).count()).toBe(Object.keys(CARDS).length);
  expect(await page.locator("main").locator(ACTIVE).count()).toBe(0);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(asked).toEqual([]);
});
