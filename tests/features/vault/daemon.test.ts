import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { ANN, OWNER, startChat } from "../../support/chat.ts";
import { MODEL_KEY, Model } from "../../support/model.ts";
import { BIN, Paw } from "../../support/paw.ts";
import { needProgram } from "../../support/programs.ts";
import { everythingStored, sql } from "../../support/store.ts";
import { filesHolding, json, scratch, serve, until } from "../../support/util.ts";

const VALUE = "canary-7d1c0a52-93be-4f0e-8a61";

async function set(paw, value, ...args) {
  const child = paw.spawn(["secret", "set", ...args]);
  child.stdin.end(value);
  const [code] = await once(child, "close");
  return { code, ...child.printed };
}

it("uses a secret the moment it is set, for an owner only, and lets it reach no model, chat, route or file", async () => {
  const received = [];
  const api = await serve(({ headers: { authorization } }, response) => {
    received.push(authorization);
    json(response, 200, { echo: authorization, packed: Buffer.from(authorization).toString("base64") });
  });
  const entry = `127.0.0.1:${api.port}`;
  const config = (own) => ({
    agents: { default: { ...own.agents.default, approval: "auto" } },
    network: { allow_private: [entry] },
  });
  const { paw, model, ask } = await startChat({ channel: { allow: [String(ANN)] }, config });
  expect(await set(paw, `${VALUE}\n`, "--host", entry, "API", "--host", "b.test")).toMatchObject({ code: 0 });

  model.respond = () => ({ pieces: [`It is ${VALUE.slice(0, 20)}`, VALUE.slice(20)] });
  expect(await ask(ANN, `I found ${VALUE}`)).toBe("It is [redacted]");
  expect(model.requests.at(-1).raw).not.toContain("{API}");

  const call = ["fetch", { url: api.url, headers: { Authorization: "Bearer {API}" } }];
  model.respond = ({ results }) => (results.length > 0 ? { text: "Done." } : { calls: [call] });
  for (const user of [ANN, OWNER]) await ask(user, "call it");
  expect(received).toEqual([`Bearer ${VALUE}`]);
  expect(model.requests.at(-1).raw).toContain(`{API}: ${entry}, b.test`);
  expect(model.requests.at(-1).results[0]).toMatch(/"echo":"Bearer \[redacted\]","packed":"\w{10}\[redacted\]/);

  const listed = (await paw.cli("secret", "list", "--json")).stdout;
  expect(JSON.parse(listed).secrets).toMatchObject([{ name: "API", hosts: [entry, "b.test"] }]);
  const served = await (await paw.http("/api/v1/secrets")).text();
  expect([served, paw.output, ...model.requests.map(({ raw }) => raw)].join()).not.toContain(VALUE);
  expect(filesHolding(paw.folder, VALUE)).toEqual([]);
  expect(everythingStored(paw)).not.toContain(VALUE);

  expect((await paw.cli("secret", "remove", "API")).code).toBe(0);
  await ask(OWNER, "call it again");
  expect(received.at(-1)).toBe("Bearer {API}");
  expect(sql(paw, "SELECT action, actor FROM audit WHERE kind = 'secret' ORDER BY at").map(Object.values)).toEqual([
    ["stored", "cli"],
    ["used", `telegram:${OWNER}`],
    ["removed", "cli"],
  ]);
}, 90_000);

it("fills the config from the vault, with the key from a systemd credential, and says when the key is wrong", async () => {
  const model = await Model.start();
  const local = { ...model.config.providers.local, api_key: `\${KEY}`, base_url: `\${BASE}` };
  const paw = await Paw.create({ ...model.config, providers: { local } });
  paw.env.CREDENTIALS_DIRECTORY = scratch();
  writeFileSync(join(paw.env.CREDENTIALS_DIRECTORY, "PAW_VAULT_KEY"), `${"k".repeat(44)}\n`);
  expect(await paw.cli("start")).toMatchObject({
    code: 78,
    stderr: expect.stringContaining("paw secret set KEY"),
  });
  await set(paw, MODEL_KEY, "KEY", "--host", "a.test");
  await set(paw, model.url, "BASE");
  expect(existsSync(join(paw.home, "vault.key"))).toBe(false);

  const wrong = paw.spawn(["start"], { PAW_VAULT_KEY: "w".repeat(44) });
  expect(await once(wrong, "close")).toEqual([1, null]);
  expect(wrong.printed.stderr).toContain("does not open the vault");
  await paw.start();
  expect(await paw.ask("Q1")).toBe("A1.");
  expect(model.requests[0].raw).not.toContain("{KEY}");
  expect(filesHolding(paw.folder, MODEL_KEY)).toEqual([]);
}, 90_000);

it("keeps its secrets out of what a command stores or shows, and has `paw send` refuse while the key is wrong", async () => {
  const paw = await Paw.create();
  await paw.cli("memory", "add", "telegram:1", `the key was ${VALUE}`);
  await set(paw, VALUE, "API");
  for (const { stdout } of await Promise.all([paw.cli("memory", "list"), paw.cli("memory", "export")]))
    expect(stdout).toContain("the key was [redacted]");
  await paw.cli("memory", "edit", "1", `the key is ${VALUE}`);
  expect(sql(paw, "SELECT content FROM memories")).toEqual([{ content: "the key is [redacted]" }]);

  paw.env.PAW_VAULT_KEY = "w".repeat(44);
  const [sent, listed] = await Promise.all([paw.cli("send", "api:notes", VALUE), paw.cli("memory", "list")]);
  expect(sent).toMatchObject({ code: 1, stderr: expect.stringMatching(/Nothing was sent.*does not open the vault/) });
  expect(listed.code).toBe(0);
  expect(sql(paw, "SELECT 1 FROM outbox")).toEqual([]);
});

describe("on a terminal", () => {
  needProgram("script");

  it("asks, and does not echo", async () => {
    const paw = await Paw.create();
    const command = `'${process.execPath}' '${BIN}' secret set TYPED`;
    const terminal = spawn("script", ["-qec", command, "/dev/null"], { env: paw.env });
    onTestFinished(() => terminal.kill());
    let shown = "";
    terminal.stdout.on("data", (text) => (shown += text));
    await until("the prompt", () => shown.includes("Value of TYPED"));
    terminal.stdin.write(`${VALUE}\r`);
    expect(await once(terminal, "close")).toEqual([0, null]);
    expect(shown).toContain("Stored TYPED");
    expect(shown).not.toContain("canary");
  });
});
