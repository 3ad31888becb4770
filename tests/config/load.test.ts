import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { describe, expect, it } from "vitest";
import { loadConfig } from "../../config/load.ts";
import { catalog } from "../../src/catalog.ts";
import { Secret } from "../../src/kit/secret.ts";
import { scratch } from "../support/util.ts";

const TOKEN = "123456:canary-canary-canary-canary";
const CLEAN = `owners = ["telegram:1001"]

[channels.telegram]
token = "${TOKEN}"
allow = ["1002", "1234567890123456789"]
`;
const reference = (name) => `\${${name}}`;

function load(content, env = {}, home = scratch()) {
  writeFileSync(join(home, "paw.config.toml"), content);
  return loadConfig(catalog, { env: { PAW_HOME: home, ...env } });
}

function refusal(content, env = {}) {
  try {
    load(content, env);
  } catch (error) {
    expect(error.exitCode).toBe(78);
    return error.message.replaceAll(/\S*\/paw\.config\.toml/g, "FILE");
  }
  throw new Error("the config was accepted");
}

function meaning({ config: { owners, channels } }) {
  const { token, allow } = channels.telegram;
  return { owners, allow, token: token.reveal() };
}

describe("reads the same as the clean file", () => {
  it.each([
    ["with a BOM", `\uFEFF${CLEAN}`],
    ["with CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["in UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le")],
    ["with spaces round a token", CLEAN.replace(TOKEN, `  ${TOKEN} `)],
    ["with spaces in an owner", CLEAN.replace("telegram:1001", " telegram: 1001")],
    ["with ids as numbers, one beyond 2^53", CLEAN.replace(/"(\d+)"/g, "$1")],
  ])("%s", (_, messy) => {
    const expected = { owners: ["telegram:1001"], allow: ["1002", "1234567890123456789"], token: TOKEN };
    expect(meaning(load(messy))).toEqual(expected);
  });
});

describe("names the file, line, key and fix", () => {
  it.each([
    [`${CLEAN}acess = "open"`, 'FILE:6: channels.telegram.acess is not a setting. Did you mean "access"?'],
    [`${CLEAN}access = "public"`, 'FILE:6: channels.telegram.access must be one of "pairing", "allowlist", "open".'],
    [`${CLEAN}pace = "no"`, "FILE:6: channels.telegram.pace must be true or false, without quotes."],
    ["\n[channels.telegram]\n", "FILE:2: channels.telegram.token is missing. Add it to this table."],
    ["[channels.telgram]", 'FILE:1: channels.telgram.type names no channel type: "telgram". Did you mean "telegram"?'],
    ["[server]\nport = 70000", "FILE:2: server.port must be at most 65535."],
    ["owners = [1001]", 'FILE:1: owners[0] must be CHANNEL:USER, such as "telegram:1001".'],
    ['timezone = "Mars"', 'FILE:1: timezone is not a time zone. Use a name such as "Europe/Berlin".'],
    ['[agents.default]\nmodel = "gpt"', "FILE:2: agents.default.model must be PROVIDER/MODEL"],
    ['[agents.default]\nmodel = "openai/x"', "FILE:2: agents.default.model needs a key for openai. Set OPENAI_API_KEY"],
    ['[[routes]]\nagent = "default"\n[[routes]]\nagent = "ops"', 'FILE:4: routes[1].agent names no agent: "ops".'],
    [`[server]\ntoken = "${reference("UNSET")}"`, `FILE:2: server.token refers to ${reference("UNSET")}, which is not`],
    ["[server]\nhost = “a”", "Replace the curly quotes"],
    ["[server]\n[server]", "Each table and key may appear only once."],
    [`\n${"a.".repeat(65)}b = 1`, "FILE:2: it is nested more than 64 deep."],
  ])("%j", (content, message) => expect(refusal(content)).toContain(message));

  it("for a file over 1 MiB", () => expect(refusal("#".repeat(2 ** 20 + 1))).toContain("larger than 1 MiB"));

  it("for every problem at once", () => {
    expect(refusal(`${CLEAN}acess = "open"\n[agents.a]\nmodle = "x"`).split("\n")).toHaveLength(2);
  });

  it("without quoting a secret from a line that does not parse", () => {
    const message = refusal(CLEAN.replace(`${TOKEN}"`, TOKEN));
    expect(message).toContain("FILE:4: token:");
    expect(message).not.toContain("canary");
  });
});

it("only warns of a table that it does not know", () => {
  expect(load(`${CLEAN}[future]\nx = 1`).warnings).toEqual([expect.stringMatching(/:6: future is not a table/)]);
});

it("takes a variable from the environment, then systemd's credentials, then .env, and redacts it", () => {
  const home = scratch();
  const credentials = join(home, "credentials");
  mkdirSync(credentials);
  writeFileSync(join(credentials, "TG"), "1:from-credentials\n");
  writeFileSync(join(home, ".env"), '\uFEFF# keys\r\nexport TG="1:from-the-file"\r\n');
  const token = (env) => {
    const loaded = load(CLEAN.replace(TOKEN, reference("TG")), env, home);
    expect(loaded.redactor.redact(meaning(loaded).token)).toBe(String(new Secret("")));
    return meaning(loaded).token;
  };
  expect(token({ TG: "1:from-the-shell", CREDENTIALS_DIRECTORY: credentials })).toBe("1:from-the-shell");
  expect(token({ CREDENTIALS_DIRECTORY: credentials })).toBe("1:from-credentials");
  expect(token({})).toBe("1:from-the-file");
});

it.each(["A=1\n  \nTG=1:x", "A=1\n\tTG=1:x", "  # Telegram\nTG=1:x"])("finds the variable in a .env of %j", (text) => {
  const home = scratch();
  writeFileSync(join(home, ".env"), text);
  expect(load("", {}, home).environment.get("TG")).toBe("1:x");
});

it.each([
  ["GITHUB_PAT", true],
  ["DB_PASS", true],
  ["BASIC_AUTH", true],
  ["GIT_AUTHOR_NAME", false],
  ["PATH", false],
])("tells by its name whether %s is a secret, wherever it is put", (name, isSecret) => {
  const { redactor } = load(`[mcp.a]\ncommand = ["a", "${reference(name)}"]`, { [name]: "canary-value" });
  expect(!redactor.redact("canary-value").includes("canary")).toBe(isSecret);
});

it("respells a route's user for their own channel, and for no other", () => {
  const email = { address: "a@b.test", password: "p", imap: "b.test", smtp: "b.test", trusted_server: "b.test" };
  const users = ["U123ABC", "slack:U123ABC", "@Ann:b.test", "Ann@B.test", "Post:Ann@B.test"];
  const routes = users.map((user) => ({ user, agent: "default" }));
  const { config } = load(stringify({ routes, channels: { Post: { type: "email", ...email } } }));
  expect(config.routes.map(({ user }) => user)).toEqual([...users.slice(0, 3), "ann@b.test", "Post:ann@b.test"]);
});

it("starts Telegram from its variable alone, but never spends a key that it merely found", () => {
  const { config } = load("", { TELEGRAM_BOT_TOKEN: TOKEN, OPENAI_API_KEY: "canary-openai-key" });
  expect(config.channels.telegram.access).toBe("pairing");
  expect(config.agents.default.backend).toBe("echo");
});

it.each([
  ["https://a.test/mcp?api_key=canary-value", true],
  ["https://a.test/mcp?v=1&token=canary%2Dvalue#top", true],
  ["https://a.test/mcp?k=canary0123456789abcdef", true],
  ["https://canary-value@a.test/mcp", true],
  ["--url=https://canary-value:@a.test/mcp", true],
  ["postgres://paw@db/paw?password=canary-value", true],
  ["postgres://canary-value@db/paw", false],
  ["https://a.test/mcp?profile=canary-value", false],
  ["See https://a.test/?keywords=canary-value", false],
])("takes a key out of the address %s: %s", (address, isSecret) => {
  const { redactor } = load(stringify({ mcp: { a: { command: ["a", address] } } }));
  expect(!redactor.redact("canary-value canary0123456789abcdef").match(/canary.* canary/)).toBe(isSecret);
});

it("redacts an IRC channel's key, and not its name", () => {
  const irc = { host: "irc.test", nick: "paw", join: ["#a-room-with-a-long-name canary-key"] };
  const { redactor } = load(stringify({ channels: { irc } }));
  expect(redactor.redact(irc.join[0])).toBe("#a-room-with-a-long-name [redacted]");
});

it("refuses a channel whose webhook would be at the schedules' address", () => {
  expect(refusal('[channels.schedules]\ntype = "webchat"')).toMatch(/FILE:1: channels.schedules .*Pick another name/);
});
