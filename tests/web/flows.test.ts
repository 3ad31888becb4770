import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { deferred } from "../../src/kit/time.ts";
import { answer, Model } from "../support/model.ts";
import { Paw } from "../support/paw.ts";
import { until } from "../support/util.ts";
import { accessibilityFaults, button, goTo, hasFocus, PHONE, shows, useChromium } from "./browser.ts";

const visit = useChromium();
vi.setConfig({ testTimeout: 120_000 });

const MINE = `# Kept by hand.
name = "mine"

[[nodes]]
id = "ask"
kind = "agent"
prompt = "{{input}}"   # short on purpose

[[nodes]]
id = "out"
kind = "output"

[[edges]]
from = "ask"
to = "out"
`;

async function open(address, options = {}) {
  const model = await Model.start();
  const paw = await Paw.start(model.config);
  const file = (name = "mine") => join(paw.home, "flows", `${name}.toml`);
  mkdirSync(join(paw.home, "flows"), { recursive: true });
  writeFileSync(file(), MINE);
  const page = await visit(await until("the link", () => paw.output.match(/http:\S+#code=[\w-]+/)?.[0]), options);
  await page.getByRole("navigation").waitFor();
  await page.goto(`${paw.url}/#/${address}`);
  const part = (name) => page.getByRole("region", { name: "Graph" }).getByRole("button", { name });
  const field = (name) => page.getByRole("region", { name: "Form" }).getByLabel(name, { exact: true });
  async function save(name) {
    await button(page, "Save").click();
    await shows(page, "Saved.");
    return readFileSync(file(name), "utf8");
  }
  return { model, paw, page, file, part, field, save };
}

async function expectSound(page) {
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(await page.locator("main").evaluate((node) => node.scrollWidth - node.clientWidth)).toBe(0);
}

it.each([
  ["light", {}],
  ["dark", PHONE],
])("plans, runs and stops a flow, and shows each node's state and result (%s)", async (colorScheme, device) => {
  const { model, page, part } = await open("flows", { ...device, colorScheme });
  await page.getByRole("region", { name: "Your flows" }).getByRole("link", { name: "mine" }).waitFor();
  await expectSound(page);
  await page.getByRole("region", { name: "Examples" }).getByRole("link", { name: "decide" }).click();
  await part(/Node for agent.* cell advocate/).waitFor();
  await page.getByLabel("Input", { exact: true }).fill("<img src=x> Q1");
  await button(page, "Dry run").click();
  await shows(page.getByRole("region", { name: "Plan" }), "4 model calls");
  expect(model.requests).toEqual([]);
  await expectSound(page);

  let held = deferred();
  onTestFinished(() => held.resolve());
  model.respond = async (request) => {
    if (request.said.includes("case against")) await held.promise;
    return answer(request);
  };
  await button(page, "Start").click();
  for (const name of [/Node for done/, /Node against running/, /Node out pending/]) await part(name).waitFor();
  await part("Node for").click();
  await shows(page.getByRole("region", { name: "Result of for" }), "A1.");
  await expectSound(page);
  held.resolve();
  await part(/Node out done/).waitFor();
  await shows(page.getByRole("region", { name: "This run" }), "<img src=x> Q1");

  held = deferred();
  await button(page, "Start").click();
  await part(/Node against running/).waitFor();
  await page.reload();
  await button(page, "Stop").click();
  await part(/Node against stopped/).waitFor();
  await page.getByRole("region", { name: "Runs" }).getByRole("button", { name: "done" }).click();
  await part(/Node out done/).waitFor();
});

it("makes a flow by keyboard alone, which the command line then accepts", async () => {
  const { paw, page, file, part, field } = await open("flows");
  const { keyboard } = page;
  async function reach(target, key = "Tab") {
    await target.waitFor();
    for (let presses = 0; !(await hasFocus(target)); presses++) {
      expect(presses).toBeLessThan(60);
      await keyboard.press(key);
    }
  }
  const use = (target, key) => reach(target, key).then(() => keyboard.press("Enter"));
  const type = (target, text) => reach(target).then(() => keyboard.type(text));

  await type(page.getByLabel("Name of a new flow"), "mine\n");
  await shows(page, "That name is taken.");
  await keyboard.type("2\n");
  await use(part("Node ask"));
  await use(button(page, "Add node"), "Shift+Tab");
  await use(page.getByRole("button", { name: "condition Chooses" }));
  await type(field("Id"), "out");
  await shows(page, "That id is taken.");
  await keyboard.type("come");
  await type(field("Condition"), 'input.contains("A1")');
  await type(page.getByLabel("Connect to"), "out");
  await use(button(page, "Connect"));
  await part("Edge outcome to out true").waitFor();
  await keyboard.press("Escape");
  await reach(part("Edge ask to out").first(), "ArrowLeft");
  await keyboard.press("Delete");
  await shows(page, "Edge ask to out was removed.");
  await keyboard.press("Control+s");
  await shows(page, "Saved.");

  expect(readFileSync(file("mine2"), "utf8")).toContain(`id = "outcome"
kind = "condition"
when = 'input.contains("A1")'

[[edges]]
from = "ask"
to = "outcome"

[[edges]]
from = "outcome"
to = "out"
when = "true"
`);
  expect(await paw.cli("flow", "check", file("mine2"))).toMatchObject({ code: 0 });
});

it("edits by pointer, shows a fault on its node or edge, and keeps the file's comments", async () => {
  const { page, file, part, field, save } = await open("flows/mine");
  await button(page, "Edit").click();
  await button(page, "Add node").click();
  await expectSound(page);
  await page.getByRole("button", { name: "error Takes" }).click();
  await part("Node error 1 fault").waitFor();
  await button(page, "Save").click();
  await shows(page, "Not saved.");
  expect(readFileSync(file(), "utf8")).toBe(MINE);
  await page.getByTitle("Connect ask").dragTo(part("Node error"));
  await field("Only when").fill("input ===");
  await part(/Edge ask to error ! on error.* 1 fault/).waitFor();
  expect(await field("Only when").getAttribute("aria-invalid")).toBe("true");
  await shows(page.getByRole("region", { name: "Form" }), "when cannot be read");
  await expectSound(page);
  await field("Only when").fill("");

  await part("Node ask").click();
  await field("Prompt").fill("Q2");
  await field("Kind").selectOption("trigger");
  await button(page, "Remove key prompt").waitFor();
  await button(page, "Undo").click();
  await part("Node out").click();
  await button(page, "Remove this node").click();
  await button(page, "Undo").click();
  expect(await save()).toBe(
    MINE.replace('"{{input}}"', '"Q2"')
      .replace("[[edges]]", '[[nodes]]\nid = "error"\nkind = "error"\n\n[[edges]]')
      .concat('\n[[edges]]\nfrom = "ask"\nto = "error"\nkind = "error"\n'),
  );

  page.on("dialog", (dialog) => dialog.accept());
  await button(page, "Delete flow").click();
  await shows(page, "No flows yet");
  expect(existsSync(file())).toBe(false);
});

it("connects by two taps on a phone, and saves an example as a copy", async () => {
  const { page, part, field, save } = await open("flows/summarise-page", { ...PHONE, colorScheme: "dark" });
  await button(page, "Edit").tap();
  await page.getByTitle("Connect page").tap();
  await part("Node out").tap();
  await part("Edge page to out").waitFor();
  await part("Node page").tap();
  await field("Headers").fill('{"accept": ');
  await part("Node page 1 fault").waitFor();
  await expectSound(page);
  await field("Headers").pressSequentially('"text/plain"}');
  expect(await save("summarise-page")).toContain('timeout = "45s"\nheaders = { accept = "text/plain" }\n');
});

it("keeps unsaved work over a reload, runs it, and overwrites another's change only when told to", async () => {
  const { page, file, part, field, save } = await open("flows/mine");
  await part("Node ask").click();
  await field("Prompt").fill("Q3");
  await goTo(page, "Today");
  await page.reload();
  await goTo(page, "Flows");
  await shows(page, "unsaved");
  await page.getByRole("link", { name: "mine" }).click();
  await button(page, "Run").click();
  await button(page, "Start").click();
  await shows(page.getByRole("region", { name: "This run" }), "A3.");

  const theirs = `${MINE}# Added meanwhile.\n`;
  writeFileSync(file(), theirs);
  await button(page, "Save").click();
  await shows(page.getByRole("region", { name: "Changed meanwhile" }), "+ # Added meanwhile.");
  expect(readFileSync(file(), "utf8")).toBe(theirs);
  await expectSound(page);
  await button(page, "Save mine over it").click();
  await shows(page, "Saved.");
  expect(readFileSync(file(), "utf8")).toContain("Q3");

  await button(page, "TOML").click();
  const text = page.getByLabel("The flow as TOML");
  await text.fill("name = ");
  await shows(page.getByRole("region", { name: "Faults" }), "Line 1");
  writeFileSync(file(), theirs.replaceAll("\n", "\r\n"));
  await page.reload();
  await button(page, "Take the file's").click();
  expect(await text.inputValue()).toBe(theirs);
  await button(page, "Edit").click();
  await field("Description").fill("Mine");
  expect(await save()).toBe(theirs.replace('"mine"\n', '"mine"\ndescription = "Mine"\n'));
  await page.getByText("unsaved").waitFor({ state: "detached" });
});
