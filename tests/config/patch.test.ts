// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the config's own references.
import { expect, it } from "vitest";
import { withEdits } from "../../config/patch.ts";
import { parseToml } from "../../src/kit/toml.ts";

const FILE = `# Mine.
owners = ["discord:1"] # me

[channels.discord]
# From the portal.
token = "\${DISCORD_TOKEN}"
allow = [1234567890123456789]
`;

it("changes a value and leaves every other character as it was", () => {
  expect(withEdits(FILE, [{ path: ["owners"], value: ["discord:2"] }])).toBe(FILE.replace("discord:1", "discord:2"));
});

it("puts a new table at the end, under its own header", () => {
  const edits = [
    { path: ["agents", "default", "model"], value: "a/b" },
    { path: ["agents", "default", "tools"], value: "none" },
  ];
  expect(withEdits(FILE, edits)).toBe(`${FILE}\n[agents.default]\nmodel = "a/b"\ntools = "none"\n`);
});

it.each([
  [["timezone"], "UTC"],
  [["routes"], [{ chat: "1", agent: "ops" }]],
  [["channels", "discord", "access"], 'a "quoted"\n[line]'],
  [["channels", "my.irc"], { type: "irc", join: ["#a"] }],
])("sets %j, and keeps comments, references and long ids", (path, value) => {
  const text = withEdits(FILE, [{ path, value }]);
  expect(path.reduce((table, key) => table[key], parseToml(text))).toEqual(value);
  for (const line of FILE.split("\n")) expect(text).toContain(line);
});

it("removes a key, and does nothing for one that is not there", () => {
  const text = withEdits(FILE, [{ path: ["channels", "discord", "allow"], value: undefined }]);
  expect(text.trim()).toBe(FILE.replace(/allow.*/, "").trim());
  expect(withEdits(FILE, [{ path: ["agents", "ops", "model"], value: undefined }])).toBe(FILE);
});

it("edits inline tables and dotted keys, and keeps Windows line ends", () => {
  const edits = [
    { path: ["agents", "default", "tools"], value: "none" },
    { path: ["limits", "daily_usd"], value: 2.5 },
  ];
  const text = withEdits('agents = { default = { model = "a/b" } }\r\nlimits.daily_tokens = 1_000\r\n', edits);
  expect(parseToml(text)).toEqual({
    agents: { default: { model: "a/b", tools: "none" } },
    limits: { daily_tokens: 1000, daily_usd: 2.5 },
  });
  expect(text).toContain("1_000");
  expect(text).not.toMatch(/[^\r]\n/);
});
