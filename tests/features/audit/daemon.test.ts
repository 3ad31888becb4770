import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ANN, BOB, OWNER, startChat } from "../../support/chat.ts";
import { MODEL_KEY } from "../../support/model.ts";
import { range, until } from "../../support/util.ts";
import { accessibilityFaults, button, goTo, PHONE, shows, useChromium } from "../../web/browser.ts";

const visit = useChromium();
const owner = `telegram:${OWNER}`;

const start = (limits = {}) =>
  startChat({
    channel: { access: "open" },
    config: ({ agents }) => ({ limits, agents: { default: { ...agents.default, approval: "ask" } } }),
  });

async function entries(paw, query) {
  const page = await (await paw.http(`/api/v1/audit?${query}`)).json();
  return page.entries.reverse().map(({ action, subject, actor }) => `${action} ${subject} by ${actor}`);
}

/** The model asks to write, is allowed to for good, and then reads two files that it cannot have. */
async function work({ paw, model, telegram, settled, ask }) {
  const write = ["write_file", { path: "a.txt", content: `<b>key</b> ${MODEL_KEY}` }];
  const calls = [write, ["read_file", { path: "../../../paw.db" }], ["read_file", { path: "absent" }]];
  model.respond = ({ results }) => (results.length > 0 ? { text: "canary-answer" } : { calls });
  telegram.say(OWNER, "canary-question");
  const code = await until(
    "the request",
    () =>
      telegram
        .texts(OWNER)
        .join()
        .match(/\/approve (\w+)/)?.[1],
  );
  await paw.http("/api/v1/approvals", { code, action: "always" });
  await settled();
  await ask(OWNER, `/revoke ${code}`);
}

it("records calls, requests and approvals, with no secret and none of the conversation", async () => {
  const chat = await start({ guest_daily_tokens: 1 });
  const { paw, model, ask } = chat;
  await work(chat);
  model.respond = () => ({ status: 401, error: "not for canary-question" });
  await ask(OWNER, "hello");
  await ask(ANN, "hello");

  const byOwner = (...lines) => lines.map((line) => `${line} by ${owner}`);
  expect(await entries(paw, "kind=tool")).toEqual(
    byOwner("started write_file", "finished write_file", "refused read_file", "started read_file", "failed read_file"),
  );
  expect(await entries(paw, "kind=approval")).toEqual([
    `requested write_file by ${owner}`,
    "approved write_file by api:owner",
    "ruled write_file by api:owner",
    `revoked write_file by ${owner}`,
  ]);
  expect(await entries(paw, "kind=model")).toEqual([
    ...byOwner("answered local/test", "answered local/test", "failed local/test"),
    `refused local/test by telegram:${ANN}`,
  ]);
  const stored = (await paw.cli("audit", "--json")).stdout;
  expect(stored).toContain("[redacted]");
  expect(stored).not.toContain("canary");
});

it("records access changes from both sides, and serves the command line with no daemon", async () => {
  const { paw } = await start();
  await paw.http("/api/v1/access", { user: `telegram:${BOB}`, action: "deny" });
  expect((await paw.http("/api/v1/audit?since=yesterday")).status).toBe(400);
  expect((await fetch(`${paw.url}/api/v1/audit?format=csv`)).status).toBe(401);
  await paw.stop();
  await paw.cli("access", "approve", `telegram:${ANN}`, "--owner");

  const { stdout } = await paw.cli("audit", "--kind", "access");
  expect(stdout).toMatch(/promoted +telegram:1001 +cli +from stranger to owner\n.*denied +telegram:1002 +api:owner/);
  const file = join(paw.folder, "out.jsonl");
  await paw.cli("audit", "--actor", "cli", "--export", file);
  expect(JSON.parse(readFileSync(file, "utf8"))).toMatchObject({ action: "promoted", at: expect.any(Number) });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await paw.cli("audit", "--export", file)).stderr).toContain("exists already");
  const wrong = await paw.cli("audit", "--since", "soon");
  expect([wrong.code, wrong.stderr]).toEqual([2, expect.stringContaining("--since: must be a day")]);
});

it("keeps a value out of what the command line shows once it has become a secret", async () => {
  const { paw, model, ask } = await start();
  const value = "canary-not-yet-a-secret";
  const calls = [["read_file", { path: value }]];
  model.respond = ({ results }) => (results.length > 0 ? { text: "Done." } : { calls });
  await ask(OWNER, "Q1");
  await paw.http("/api/v1/secrets", { name: "LATER", value });
  const { stdout } = await paw.cli("audit", "--kind", "tool", "--export", join(paw.folder, "out.csv"));
  expect(stdout).toContain("Wrote");
  expect(readFileSync(join(paw.folder, "out.csv"), "utf8")).not.toContain(value);
});

async function openAudit(paw) {
  const page = await visit(await until("the link", () => paw.output.match(/http:\S+#code=[\w-]+/)?.[0]));
  await goTo(page, "Audit");
  return page;
}

it("shows an entry in full and as text, and is accessible in both colours and on a phone", async () => {
  const chat = await start();
  await work(chat);
  const page = await openAudit(chat.paw);
  await page.locator("summary", { hasText: "requested" }).click();
  await shows(page.locator("[open] dd"), "content: <b>key</b> [redacted]");
  const looks = [
    () => {},
    () => page.emulateMedia({ colorScheme: "dark" }),
    () => page.setViewportSize(PHONE.viewport),
  ];
  for (const look of looks) {
    await look();
    expect(await accessibilityFaults(page)).toEqual([]);
    expect(await page.getByRole("main").evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
  }
});

it("filters, pages and exports on the dashboard", async () => {
  const chat = await start();
  const { paw } = chat;
  await Promise.all(range(50).map((n) => paw.http("/api/v1/access", { user: `telegram:${n}`, action: "deny" })));
  await work(chat);
  const page = await openAudit(paw);
  const lists = (n) => until(`${n} entries`, async () => (await page.locator("summary").count()) === n);
  await button(page, "Older").click();
  await lists(12);
  expect(await button(page, "Older").isDisabled()).toBe(true);
  await page.getByLabel("Kind").selectOption("tool");
  await lists(5);
  await page.getByLabel("Search").fill("write_");
  await lists(2);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export CSV").click()]);
  expect(readFileSync(await download.path(), "utf8")).toMatch(/^\uFEFFid,at,.*\r\n(.*"write_file".*\r\n){2}$/);
  await page.getByLabel("Through").fill("2020-01-01");
  await shows(page, "Nothing matches");
});
