import { spawnSync } from "node:child_process";
import { appendFileSync, chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import BetterSqlite from "better-sqlite3";
import { describe, expect, it, onTestFinished } from "vitest";
import { renderUnit } from "../../src/cli/service/unit.ts";
import { ApiError, Telegram } from "../adapters/telegram/double.ts";
import { BIN, Paw } from "../support/paw.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { needProgram } from "../support/programs.ts";
import { SQLITE } from "../support/store.ts";
import { json, serve, until } from "../support/util.ts";
import { standIns } from "../systemd/stand-ins.ts";

const bwrap = needProgram("bwrap");
const reference = (name) => `\${${name}}`;

async function patient(config = {}) {
  const paw = await Paw.create(config);
  chmodSync(paw.configFile, 0o600);
  paw.env.SYSTEMD_UNIT_PATH = paw.folder;
  return paw;
}

/** `troubles` holds a line for each warning and failure, with its fix. */
async function examine(paw, ...flags) {
  const { code, stdout } = await paw.cli("doctor", "--json", ...flags);
  const { ok, findings } = JSON.parse(stdout);
  const lines = findings.map(
    ({ level, subject, message, fix }) => `${level} ${subject}: ${message}${fix ? ` -> ${fix}` : ""}`,
  );
  const troubles = lines.filter((line) => /^(warn|fail)/.test(line));
  for (const line of troubles) expect(line).toMatch(/ -> \S/);
  expect([code, ok]).toEqual(troubles.some((line) => line.startsWith("fail")) ? [1, false] : [0, true]);
  expect(stdout).not.toContain("canary");
  return { code, all: lines.join("\n"), troubles: troubles.join("\n") };
}

async function connected(root = {}) {
  const telegram = await Telegram.listen();
  onTestFinished(telegram.close);
  const asked = [];
  const { url } = await serve((request, response) => {
    asked.push(`${request.method} ${request.url}`);
    json(response, 200, { data: [{ id: "test-model" }], models: [{ name: "qwen3:latest" }] });
  });
  const config = {
    owners: ["telegram:1001"],
    providers: { local: { type: "openai-compatible", base_url: url } },
    agents: { default: { model: "local/test-model" } },
    channels: { telegram: telegram.config },
    ...root,
  };
  return { paw: await patient(config), config, telegram, asked, url };
}

function storeSecret(paw, name, value) {
  const child = paw.spawn(["secret", "set", name]);
  child.stdin.end(value);
  return child.exited;
}

it("finds a sound set-up well, and neither polls, calls a model nor makes a file", async () => {
  const { paw, telegram, asked } = await connected();
  const { all, troubles } = await examine(paw);
  expect(troubles).toBe("");
  expect(all).toContain(`ok channels.telegram: signs in as @${telegram.bot.username}`);
  expect(all).toContain("ok providers.local: lists 1 model");
  expect(telegram.calls.map(({ method }) => method)).toEqual(["getMe", "getWebhookInfo"]);
  expect(asked).toEqual(["GET /models"]);
  expect(existsSync(paw.home)).toBe(false);

  expect(await paw.cli("doctor", "--offline")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/All is well.\n$/),
    stderr: "",
  });
  expect([telegram.calls.length, asked.length]).toEqual([2, 1]);
});

it("names a wrong token, a misspelt model and one that is not downloaded", async () => {
  const { paw, config, telegram, url } = await connected();
  paw.configure({
    providers: { ...config.providers, ollama: { base_url: url } },
    agents: { default: { model: "local/test-modle", fallback: ["ollama/llama3"] } },
    channels: { telegram: { ...telegram.config, token: "1:canary-wrong-token" } },
  });
  const { troubles } = await examine(paw);
  expect(troubles).toMatch(/fail channels.telegram: Telegram refused the token.* -> .*BotFather/);
  expect(troubles).toMatch(/warn providers.local: .* -> Did you mean "test-model"/);
  expect(troubles).toMatch(/fail providers.ollama: .*llama3/);
});

it("warns of each risky setting, and still exits 0", async () => {
  const { paw, config, telegram } = await connected();
  paw.configure({
    ...config,
    owners: [],
    server: { host: "0.0.0.0", token: "short", public_url: "http://paw.example" },
    sandbox: { type: "none" },
    network: { allow_private: ["10.0.0.0/8", "127.0.0.1:5678"] },
    agents: {
      default: { model: "local/test-model", approval: "auto", roots: ["~"] },
      coder: { backend: "acp", command: ["node"], serves: "everyone" },
    },
    channels: { telegram: { ...telegram.config, access: "open" } },
  });
  chmodSync(paw.configFile, 0o646);
  const { code, troubles } = await examine(paw, "--offline");
  expect(code).toBe(0);
  const expected = [
    "sandbox: it is off",
    "any account may change",
    "holds secrets: channels.telegram.token, server.token",
    "listens on 0.0.0.0",
    "public_url is plain HTTP",
    "short enough to guess",
    "owners: none is known",
    "access is open",
    "serves everyone",
    "10.0.0.0/8",
    "whole home folder",
    "no cap",
    'approval is "auto"',
  ];
  for (const text of expected) expect(troubles).toContain(text);
  expect(troubles.split("\n")).toHaveLength(expected.length);
});

it("is content with an open channel that has no tools and a cap, and with a readable config of references", async () => {
  const { paw, config, telegram } = await connected();
  paw.env.BOT_TOKEN = paw.env.SERVER_TOKEN = telegram.token;
  paw.configure({
    ...config,
    server: { token: reference("SERVER_TOKEN") },
    limits: { daily_tokens: 1000 },
    agents: { ...config.agents, desk: { model: "local/test-model", tools: "none" } },
    routes: [{ channel: "telegram", agent: "desk" }],
    channels: { telegram: { ...telegram.config, token: reference("BOT_TOKEN"), access: "open" }, webchat: {} },
  });
  chmodSync(paw.configFile, 0o644);
  expect((await examine(paw)).troubles).toBe("");
});

it("goes as far as it can with a broken config", async () => {
  const paw = await patient({
    channels: { telegram: { token: reference("UNSET") } },
    agents: { default: { approval: "auto" } },
  });
  expect((await examine(paw)).all).toMatch(/fail config: .*UNSET.*skip keys.*approval is "auto"/s);
  appendFileSync(paw.configFile, '\ntoken = "canary-unclosed\n');
  expect((await examine(paw)).all).toMatch(/fail config: .*toml:\d+.*ok node.*disk.*skip the rest/s);
});

it("gives the command that installs what is missing", async () => {
  const agents = { default: { backend: "claude-agent" }, coder: { backend: "acp", command: ["/missing/codex-acp"] } };
  const paw = await patient({ agents, mcp: { files: { command: ["no-such-server"] } }, sandbox: { type: "docker" } });
  paw.env.PATH = paw.folder;
  const { troubles } = await examine(paw);
  expect(troubles).toContain(`npm install --ignore-scripts --prefix ${paw.home} @anthropic-ai/claude-agent-sdk`);
  expect(troubles).toMatch(/fail agents.coder: .*npm install -g @zed-industries\/codex-acp/);
  expect(troubles).toMatch(/fail mcp.files: no-such-server was not found/);
  expect(troubles).toMatch(/fail sandbox: .*docker is not installed -> .*install Docker/);
});

it("reads keys from the vault, and finds open files and a lost key", async () => {
  const { paw, config, telegram } = await connected();
  await storeSecret(paw, "BOT", telegram.token);
  paw.configure({ ...config, channels: { telegram: { ...telegram.config, token: reference("BOT") } } });
  expect((await examine(paw)).all).toMatch(/ok database.*signs in as.*opens its 1 secret/s);
  rmSync(join(paw.home, "vault.key"));
  writeFileSync(join(paw.home, ".env"), "");
  for (const path of [paw.home, join(paw.home, ".env")]) chmodSync(path, 0o755);
  expect((await examine(paw)).troubles).toMatch(
    /chmod 700.*chmod 600 \S+\.env.*fail vault: The vault's key is missing/s,
  );
});

it("tells an older, a newer and a damaged database, and changes none", async () => {
  const paw = await patient({ store: SQLITE });
  await paw.cli("secret", "list");
  const file = join(paw.home, "paw.db");
  const change = (sql) => new BetterSqlite(file).exec(sql).close();
  const troubles = async () => {
    const before = readFileSync(file);
    const found = await examine(paw);
    expect(readFileSync(file).equals(before)).toBe(true);
    return found.troubles;
  };
  change("UPDATE schemas SET version = 0 WHERE name = 'vault'");
  expect(await troubles()).toMatch(/warn database: .*older paw/);
  change("UPDATE schemas SET version = 99 WHERE name = 'vault'");
  expect(await troubles()).toMatch(/fail database: .*newer paw/);
  change("UPDATE schemas SET version = 0 WHERE name = 'vault'");
  const bytes = readFileSync(file);
  writeFileSync(file, bytes.fill(0xff, bytes.length - 4096));
  expect(await troubles()).toMatch(/fail database: .*is damaged -> .*paw restore/);
  writeFileSync(file, "no database at all, but long enough to be taken for one".repeat(20));
  expect(await troubles()).toMatch(/fail database: .*is damaged/);
});

it("shows the running daemon's deaf channels, failed reload and dead letters, and a port that is taken", async () => {
  const { paw, config, telegram } = await connected();
  const wrong = { ...telegram.config, type: "telegram", token: "1:canary-wrong-token" };
  paw.configure({ ...config, channels: { ...config.channels, wrong } });
  await paw.start();
  await paw.reaches("wrong", "failed");
  telegram.failNext("sendMessage", new ApiError(403, "Forbidden: bot was blocked by the user"));
  telegram.say(1001, "/help");
  await until("a dead letter", async () => (await paw.status()).queues.dead === 1);
  const { all } = await examine(paw);
  expect(all).toMatch(/warn dead letters: 1 given up.*telegram:1001.*blocked/);
  expect(all).toMatch(/ok daemon.*\nfail daemon: the channel wrong is failed/);
  expect(all).not.toContain("fail port");

  await paw.http("/api/v1/channels/wrong", { on: false });
  await paw.reaches("wrong", "stopped");
  paw.configure({ ...config, server: { prot: 1 } });
  await paw.http("/api/v1/reload", {});
  paw.configure(config);
  const { troubles } = await examine(paw, "--offline");
  expect(troubles).toContain("warn daemon: the channel wrong is stopped");
  expect(troubles).toContain("warn daemon: its last reload failed");
  paw.env.PAW_HOME = join(paw.folder, "other");
  expect((await examine(paw, "--offline")).troubles).toContain(`fail port: Port ${paw.port} is already in use`);
});

it("checks the service, its lingering, and that its Node is still there", async () => {
  const paw = await patient();
  const { set } = standIns(paw);
  await paw.cli("service", "install");
  expect((await examine(paw)).all).toContain("ok service: the user unit is active");
  set({ linger: false, enabled: false, activity: "failed" });
  const plan = {
    command: ["/gone/node"],
    home: paw.home,
    readable: [paw.configFile],
    searchPath: "/bin",
    writable: [],
  };
  writeFileSync(join(paw.folder, "paw.service"), renderUnit(plan));
  expect((await examine(paw)).troubles).toMatch(/needs \/gone\/node.*journalctl.*--user enable paw.*enable-linger/s);
});

it("fails on a disk that is nearly full", async () => {
  const paw = await patient();
  const small = ["--dev-bind", "/", "/", "--size", "1048576", "--tmpfs", paw.home];
  const { status, stdout } = spawnSync(bwrap, [...small, process.execPath, BIN, "doctor"], {
    env: paw.env,
    encoding: "utf8",
  });
  expect([status, stdout]).toEqual([1, expect.stringContaining("fail  disk: only 1 MiB free")]);
});

describe.skipIf(noPostgres)("on PostgreSQL", () => {
  const postgres = usePostgres();

  it("makes no table, reads the vault there, and says when the server is away", async () => {
    const url = await postgres.database();
    const paw = await patient({ store: { url } });
    expect((await examine(paw)).all).toContain("skip database: PostgreSQL holds nothing yet");
    expect(await postgres.query(url, "SELECT * FROM pg_tables WHERE schemaname = 'public'")).toEqual([]);
    await storeSecret(paw, "SERVER", "canary-token-from-the-vault");
    paw.configure({ store: { url }, server: { token: reference("SERVER") } });
    expect((await examine(paw)).all).toMatch(/ok config.*ok database: PostgreSQL answers.*opens its 1 secret/s);
    await postgres.stop();
    expect((await examine(paw, "--offline")).code).toBe(0);
    expect((await examine(paw)).troubles).toMatch(/fail database: .*ECONNREFUSED/);
  });
});
