import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Paw, TOKEN } from "../support/paw.ts";
import { freePort, serve, until } from "../support/util.ts";

const banner = (paw) => until("the banner", () => paw.output.includes("#code=") && paw.output);

it("starts with no model: echoes, says how to connect one, and prints a link that holds no token", async () => {
  const paw = await Paw.start();
  expect(await paw.ask("ping")).toMatch(/ping[\s\S]*OPENAI_API_KEY/);
  expect(await banner(paw)).toMatch(
    new RegExp(`${paw.configFile}[\\s\\S]*TELEGRAM_BOT_TOKEN[\\s\\S]*${paw.url}/#code=`),
  );
  expect(paw.output).not.toContain(TOKEN);
  expect(await paw.stop()).toBe(0);
});

it("says which line to add when it finds a provider's key", async () => {
  const paw = await Paw.create();
  await paw.start({ ANTHROPIC_API_KEY: "canary-anthropic-key" });
  expect(await banner(paw)).toMatch(/Your anthropic key was found[\s\S]*model = "anthropic\//);
  expect(paw.output).not.toContain("canary");
});

it("keeps its data, and the token that it makes, from other users", async () => {
  const paw = await Paw.create({ server: { token: undefined } });
  await paw.start();
  for (const name of ["", ...readdirSync(paw.home)]) expect(statSync(join(paw.home, name)).mode & 0o077, name).toBe(0);
  const authorization = `Bearer ${readFileSync(join(paw.home, "token"), "utf8").trim()}`;
  expect((await paw.http("/api/v1/status", undefined, { headers: { authorization } })).status).toBe(200);
});

it("refuses a second daemon on the same data, but not a start after a kill", async () => {
  const paw = await Paw.start();
  paw.configure({ server: { port: await freePort() } });
  expect(await paw.cli("start")).toMatchObject({ code: 1, stderr: expect.stringContaining("already") });
  expect((await paw.cli("status")).stdout).toMatch(/api +connected/);
  await paw.kill();
  expect(await paw.cli("status")).toMatchObject({ code: 1, stderr: expect.stringContaining("not running") });
  paw.configure({});
  await paw.start();
  expect(JSON.parse((await paw.cli("status", "--json")).stdout).queues).toEqual({ inbound: 0, outbound: 0, dead: 0 });
});

it("names the setting when its port is taken", async () => {
  const { port } = await serve(() => {});
  const paw = await Paw.create({ server: { port } });
  expect(await paw.cli("start")).toMatchObject({ code: 1, stderr: expect.stringMatching(/in use.*port/s) });
});

it("prints the effective config with secrets masked, and contacts nothing", async () => {
  const calls = [];
  const { url } = await serve((request) => calls.push(request.url));
  const paw = await Paw.create({ channels: { telegram: { token: "123456:canary-canary", api_url: url } } });
  const { code, stdout } = await paw.cli("config", "check");
  expect(code).toBe(0);
  expect(stdout).toMatch(/access = "pairing"/);
  expect(stdout + (await paw.cli("config", "check", "--json")).stdout).not.toContain("canary");
  expect(calls).toEqual([]);
});

it("exits 78 on a bad config and 2 on wrong usage", async () => {
  const paw = await Paw.create({ server: { prot: 1 } });
  for (const command of [["start"], ["config", "check"], ["access", "list"]]) {
    expect(await paw.cli(...command)).toMatchObject({ code: 78, stderr: expect.stringContaining("server.prot") });
  }
  expect((await paw.cli("start", "--config", "missing.toml")).code).toBe(78);
  for (const command of [["strat"], ["start", "--loud"], ["access", "approve"]]) {
    expect((await paw.cli(...command)).code).toBe(2);
  }
  expect((await paw.cli("access", "--help")).code).toBe(0);
});

it("asks for a reload without reading the config or opening the store", async () => {
  const paw = await Paw.create({ store: { url: "postgres://paw@127.0.0.1:1/paw" } });
  expect(await paw.cli("reload")).toMatchObject({ code: 1, stderr: expect.stringContaining("not running") });
  expect(existsSync(paw.home)).toBe(false);
});

it("never takes a config from the working directory", async () => {
  const paw = await Paw.create();
  writeFileSync(paw.configFile, 'owners = ["telegram:666"]');
  paw.env.PAW_CONFIG = undefined;
  expect(JSON.parse((await paw.cli("config", "check", "--json")).stdout).owners).toEqual([]);
});

it("masks keys in addresses and in IRC's join, even those too short to be redacted", async () => {
  const paw = await Paw.create({
    mcp: { a: { url: "http://127.0.0.1:1/mcp?v=2&key=hush1" } },
    providers: { a: { type: "openai-compatible", base_url: "http://hush2@127.0.0.1:1" } },
    channels: { irc: { host: "127.0.0.1", nick: "paw", join: ["#open", "#shut hush3"] } },
  });
  const { stdout } = await paw.cli("config", "check");
  expect(stdout).not.toContain("hush");
  for (const shown of ["/mcp?v=2&key=[redacted]", "#open", "#shut"]) expect(stdout).toContain(shown);
});
