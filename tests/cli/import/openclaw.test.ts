import { symlinkSync } from "node:fs";
import { join } from "node:path";
import BetterSqlite from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { folderOf, planOf, read, skill, snapshot } from "./rig.ts";

const settingOf = (plan, name) => plan.settings.find((setting) => setting.name === name);
const leftOf = (plan) => plan.left.map(({ name, note }) => `${name}: ${note}`).join("\n");

describe("access", () => {
  const closed = { access: "allowlist", allow: [], allow_chats: [] };
  it.each([
    ["telegram", {}, { access: "pairing", allow: [], allow_chats: [] }],
    [
      "telegram",
      { dmPolicy: "allowlist", allowFrom: [1, "tg:2", "@ann", "*"] },
      { access: "allowlist", allow: ["1", "2"] },
    ],
    ["telegram", { dmPolicy: "disabled", allowFrom: [1] }, closed],
    ["telegram", { dmPolicy: "opne", allowFrom: ["*"] }, closed],
    ["telegram", { dmPolicy: "open", allowFrom: ["*"] }, { access: "pairing" }],
    ["telegram", { dmPolicy: "open", allowFrom: [1], groupPolicy: "open" }, { access: "pairing" }],
    ["telegram", { dmPolicy: "open", allowFrom: ["*"], groupPolicy: "open" }, { access: "open" }],
    ["telegram", { allowFrom: [1], groupAllowFrom: [2], groups: { "-5": {} } }, { allow: ["1"], allow_chats: [] }],
    [
      "telegram",
      { groups: { "-5": { groupPolicy: "open" }, "-6": { allowFrom: ["*"], enabled: false } } },
      { allow_chats: ["-5"] },
    ],
    ["telegram", { groupPolicy: "disabled", groups: { "-5": { allowFrom: ["*"] } } }, { allow_chats: [] }],
    ["telegram", { allowFrom: ["accessGroup:ops"] }, { allow: ["7"] }],
    ["discord", { dm: { enabled: false, allowFrom: ["1"] } }, closed],
    ["discord", { dm: { policy: "allowlist", allowFrom: ["<@1>", 2 ** 60] } }, { access: "allowlist", allow: ["1"] }],
    [
      "discord",
      { guilds: { 1: { users: ["9"], channels: { 2: {} } }, 3: { channels: { 4: {}, 5: { roles: ["8"] } } } } },
      { allow_chats: ["4"] },
    ],
    ["slack", { channels: { C123: {}, C456: { users: ["U111"] }, "#general": {} } }, { allow_chats: ["C123"] }],
    ["irc", { allowFrom: ["ann"] }, { allow: [] }],
  ])("of %s with %j", (type, settings, expected) => {
    const accessGroups = { ops: { type: "message.senders", members: { telegram: [7], discord: [8] } } };
    expect(settingOf(planOf({ accessGroups, channels: { [type]: settings } }), type).values).toMatchObject(expected);
  });

  it("keeps each account's token, paired people and owners to itself", () => {
    const accounts = { work: { dmPolicy: "allowlist", allowFrom: [5] }, off: { enabled: false } };
    const plan = planOf(
      {
        commands: { ownerAllowFrom: ["telegram:1", "discord:5"] },
        channels: { telegram: { botToken: "1:first", accounts } },
      },
      { "credentials/telegram-allowFrom.json": { allowFrom: ["1"] } },
    );
    expect(plan.people).toEqual(["telegram:1", "telegram-work:5"]);
    expect(plan.owners).toEqual(["telegram:1"]);
    expect(settingOf(plan, "telegram-work").secrets.token).toEqual({
      name: "TELEGRAM_BOT_TOKEN_WORK",
      missing: "none is set",
    });
    expect(leftOf(plan)).toContain("telegram-off: It is switched off");
  });

  it.each([
    [{ deny: ["group:runtime", "WRITE"] }, {}, { tools: "full", deny_tools: ["write_file", "exec"] }],
    [{ allow: ["read", "exec"] }, { allow: ["exec", "write"] }, { tools: "none", allow_tools: ["exec"] }],
    [{ profile: "full" }, { profile: "minimal" }, { tools: "none", allow_tools: [] }],
  ])("holds an agent to its tools under %j and %j", (tools, own, expected) => {
    const plan = planOf({ tools, agents: { list: [{ id: "main", tools: own }] } });
    expect(settingOf(plan, "default: tools").values).toMatchObject(expected);
  });

  it("names each tool rule that paw has no counterpart for", () => {
    const deny = { deny: ["web_fetch"] };
    const plan = planOf({
      tools: { toolsBySender: { "id:1": deny } },
      agents: { list: [{ id: "main", tools: { byProvider: { ollama: deny } } }] },
      channels: {
        telegram: { allowFrom: [1], groups: { "-5": { tools: deny } }, direct: { 1: { toolsBySender: { 1: deny } } } },
      },
    });
    expect(plan.left.filter(({ note }) => note.includes("more tools")).map(({ name }) => name)).toEqual([
      "telegram: groups.-5.tools, direct.1.toolsBySender",
      "default: tools.toolsBySender, tools.byProvider",
    ]);
  });
});

describe("the config", () => {
  it.each([
    ["$A", { value: "from-dotenv" }],
    [{ source: "env", id: "B" }, { value: "inline" }],
    [{ source: "file", provider: "keys", id: "/a~1b/c" }, { value: "from-file" }],
    [{ source: "exec", id: "x" }, { missing: expect.stringContaining("runs none") }],
    ["$UNSET", { missing: "UNSET is not set" }],
  ])("resolves the secret %j", (botToken, expected) => {
    const secrets = { providers: { keys: { source: "file", path: "/home/gone/.openclaw/keys.json" } } };
    const files = { ".env": "A=from-dotenv", "keys.json": { "a/b": { c: "from-file" } } };
    const plan = planOf({ secrets, env: { vars: { B: "inline" } }, channels: { telegram: { botToken } } }, files);
    expect(settingOf(plan, "telegram").secrets.token).toMatchObject(expected);
  });

  it("merges includes in order, with their neighbours last", () => {
    const plan = planOf("{ channels: { $include: ['a/1.json5', 'a/2.json5'], telegram: { dmPolicy: 'allowlist' } } }", {
      "a/1.json5": "{ telegram: { dmPolicy: 'open', allowFrom: [1], apiRoot: 'http://127.0.0.1:1' } }",
      "a/2.json5": "{ telegram: { allowFrom: { $include: './people.json5' } } }",
      "a/people.json5": "[2, /* Bob */]",
    });
    expect(settingOf(plan, "telegram").values).toMatchObject({
      access: "allowlist",
      allow: ["2"],
      api_url: "http://127.0.0.1:1",
    });
  });

  it.each([
    [{ $include: "openclaw.json" }, /leads back/],
    [{ $include: "../outside.json" }, /outside OpenClaw's folder/],
    [{ $include: "gone.json" }, /does not exist/],
    ["{\n token: 'x' oops }", /openclaw.json: invalid character 'o' at 2:/],
    ["[]", /does not hold an object/],
  ])("refuses %j", (config, message) => {
    expect(() => planOf(config, { "../outside.json": {} })).toThrow(message);
  });

  it("puts the most specific binding first", () => {
    const plan = planOf({
      agents: { entries: { main: {}, work: {} } },
      channels: { telegram: {}, discord: {} },
      bindings: [
        { agentId: "work", match: { channel: "telegram" } },
        { agentId: "main", match: { channel: "telegram", peer: { kind: "group", id: "-5:topic:7" } } },
        { agentId: "work", match: { channel: "discord", guildId: "1" } },
      ],
    });
    expect(plan.routes).toEqual([
      { channel: "telegram", chat: "-5", thread: "7", agent: "default" },
      { channel: "telegram", agent: "work" },
    ]);
    expect(leftOf(plan)).toContain("binding of discord");
  });
});

it("reads jobs, the heartbeat, paired people and keys from the database, as it is, and leaves it untouched", () => {
  const folder = folderOf({
    "openclaw.json": {
      channels: { telegram: {} },
      agents: { defaults: { model: "anthropic/m", heartbeat: { every: "2h" } } },
    },
    "cron/jobs.json": { jobs: [{ id: "stale", schedule: { everyMs: 60_000 }, payload: { text: "Old" } }] },
    "state/keep": "",
  });
  const db = new BetterSqlite(join(folder, "state/openclaw.sqlite"));
  db.pragma("journal_mode = WAL");
  const job = {
    schedule: { kind: "cron", expr: "0 30 7 * * *", tz: "Asia/Tokyo" },
    payload: { kind: "agentTurn", message: "Brief" },
  };
  const profiles = { "anthropic:default": { type: "api_key", provider: "anthropic", key: "stored-key" } };
  db.exec(`
    CREATE TABLE cron_jobs AS SELECT 'a' AS job_id, '${JSON.stringify(job)}' AS job_json UNION SELECT 'b', '{"payload":{"kind":"heartbeat"}}';
    CREATE TABLE cron_job_scratch AS SELECT 'b' AS job_id, '- Look at the inbox' AS content;
    CREATE TABLE channel_pairing_allow_entries AS SELECT 'telegram' AS channel_key, 'default' AS account_id, '3' AS entry;
    CREATE TABLE config_machine_state AS SELECT 'authProfiles.store' AS state_key, '${JSON.stringify({ profiles })}' AS value_json`);
  const before = snapshot(folder);
  const plan = read(folder);
  expect(snapshot(folder)).toEqual(before);
  db.close();
  expect(plan.jobs).toMatchObject([
    { key: "a", prompt: "Brief", when: { cron: "30 7 * * *", timezone: "Asia/Tokyo" }, paused: undefined },
    { prompt: expect.stringContaining("Look at the inbox"), when: { every: "2h" }, paused: expect.any(String) },
  ]);
  expect(plan.people).toEqual(["telegram:3"]);
  expect(settingOf(plan, "provider anthropic").secrets.api_key.value).toBe("stored-key");
});

it("leaves a file of over 8 MiB unread, and goes on", () => {
  const plan = read(folderOf({ "SOUL.md": "Be kind.", "MEMORY.md": "a".repeat(8 * 2 ** 20 + 1) }));
  expect([plan.identity.length, leftOf(plan)]).toEqual([1, expect.stringContaining("larger than 8 MiB")]);
});

it("takes a bare workspace, and follows no link out of it", () => {
  const folder = folderOf({
    "SOUL.md": "Be kind.",
    "../private": "Not for a prompt",
    "skills/group/one/SKILL.md": skill("one"),
  });
  symlinkSync("../private", join(folder, "USER.md"));
  const plan = read(folder);
  expect(plan.identity).toEqual([{ agent: "default", name: "SOUL.md", text: "Be kind." }]);
  expect(plan.skills).toMatchObject([{ name: "one", agents: ["default"] }]);
  expect(leftOf(plan)).toContain("USER.md: It is a link");
});
