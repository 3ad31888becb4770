import { expect, it } from "vitest";
import { hire, startProjects, step } from "../features/projects/rig.ts";
import { startBoard } from "../features/tasks/rig.ts";
import { never, until } from "../support/util.ts";
import { accessibilityFaults, button, goTo, hasFocus, PHONE, shows, useChromium } from "./browser.ts";

const visit = useChromium();
const WIDE = { viewport: { width: 1360, height: 860 } };

async function open(paw, name, options) {
  const page = await visit(await until("the link", () => paw.output.match(/http:\S+#code=[\w-]+/)?.[0]), options);
  await goTo(page, name);
  page.on("dialog", (dialog) => dialog.accept());
  return page;
}

const column = (page, name) => page.getByRole("region", { name, exact: true });
const card = (scope, title) => scope.getByRole("button", { name: title });
const fitsPhone = async (page) =>
  expect(await page.locator("main").evaluate((node) => node.scrollWidth)).toBe(PHONE.viewport.width);

it("moves tasks by dragging and by keyboard, starting no work on the way", async () => {
  const { paw, add, hold, worked } = await startBoard();
  await add({ title: "Count <b>owls</b>", priority: "urgent" });
  await add({ title: "Paint the shed" });
  const page = await open(paw, "Tasks", WIDE);

  await card(page, "Paint the shed").focus();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Escape");
  for (const key of [...Array(7).fill("ArrowRight"), "ArrowLeft", "Enter"]) await page.keyboard.press(key);
  const moved = card(column(page, "blocked"), "Paint the shed");
  await until("the focus to follow", () => hasFocus(moved));
  expect(worked()).toEqual([]);

  const release = hold();
  await card(page, "Count <b>owls</b>").dragTo(column(page, "assigned"));
  await shows(column(page, "in progress"), "default is working");
  expect(await accessibilityFaults(page)).toEqual([]);
  release();
  await shows(column(page, "review"), "Count <b>owls</b>");

  await moved.press("Enter");
  await shows(page.getByRole("dialog"), "moved it to blocked");
  await page.keyboard.press("Escape");
  await until("the focus to return", () => hasFocus(moved));
});

it("adds, edits, sends back and removes a task on a phone", async () => {
  const { paw, task, worked, work } = await startBoard();
  work(() => ({ text: `**Draft ${worked().length}** <img src=x>` }));
  const page = await open(paw, "Tasks", { ...PHONE, colorScheme: "dark" });
  const dialog = page.getByRole("dialog");
  await button(page, "New task").click();
  await dialog.getByLabel("Title").fill("Essay");
  await dialog.getByLabel("Lead").selectOption("writer");
  await dialog.getByRole("checkbox", { name: "critic" }).check();
  await dialog.getByLabel("Model").fill("nowhere/x");
  await button(dialog, "Add and assign").click();
  await shows(dialog, "Write the model as PROVIDER/MODEL");
  await dialog.getByLabel("Model").fill("");
  await button(dialog, "Add and assign").click();
  await fitsPhone(page);

  await card(column(page, "review"), "Essay").click();
  await shows(dialog, "Draft 2 <img src=x>");
  expect(await accessibilityFaults(page)).toEqual([]);
  await dialog.getByLabel("Comment").fill("Shorter.");
  await button(dialog, "Send back").click();
  await shows(dialog, "Draft 4");
  await button(dialog, "done").click();
  await shows(dialog, "moved it to done");
  await dialog.getByLabel("Priority").selectOption("high");
  await button(dialog, "Save").click();
  await shows(column(page, "done"), "high");
  expect(await task(1)).toMatchObject({ lead: "writer", collaborators: ["critic"], status: "done" });

  await card(page, "Essay").click();
  await button(dialog, "Remove").click();
  await card(page, "Essay").waitFor({ state: "detached" });
});

it.each([
  ["light", WIDE],
  ["dark", PHONE],
])("starts a project, shows who is doing what, and stops it (%s)", async (colorScheme, device) => {
  const { paw, team, project } = await startProjects();
  const crew = [hire("ana", { specialty: "birds", agent: "writer" }), hire("ben", { model: "local/cheap" })];
  team({
    boss: (request) => (request.round === 1 ? step(request, crew) : { text: "Waiting for ben." }),
    worker: ({ name }) => (name === "ana" ? { text: "Three owls." } : never),
  });
  const page = await open(paw, "Projects", { ...device, colorScheme });
  await shows(page, "No projects yet");
  await page.getByLabel("Goal").fill("Count the owls");
  await button(page, "Start").click();
  const row = (text) => page.getByRole("listitem").filter({ hasText: text });
  await shows(row("birds · writer"), "finished");
  await shows(row("local/cheap"), "working");
  await page.getByText("Messages", { exact: true }).click();
  await shows(row("ana to boss"), "Three owls.");
  expect(await accessibilityFaults(page)).toEqual([]);
  if (device === PHONE) await fitsPhone(page);

  await button(page, `Stop ${(await project()).id}`).click();
  await shows(row("local/cheap"), "Its project is stopped.");
});
