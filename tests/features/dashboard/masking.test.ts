// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are the config file's references
import { expect, it } from "vitest";
import { mask, unmask } from "../../../src/features/dashboard/masking.ts";

const known = (text) => text.includes("known canary");
const masked = (text) => mask(text, known);

it.each([
  'token = "canary"',
  "api_key='canary' # mine",
  '"password" = "can\\u0061ry canary"',
  'channels.telegram."token" = "canary"',
  'secret_key = """\ncanary\ncanary"""',
  "secret_key = '''canary\n''''",
  'telegram = { access = "open", token = "canary" }',
  'api_key = [\n  "canary", # old\n  "canary",\n]',
  '[mcp.x.env]\nANYTHING = "canary"',
  '[mcp.x]\nheaders = { X-Thing = "canary" }',
  '[mcp.x]\nenv.THING = "canary"',
  'command = ["run", "--api-key",\n "canary"]',
  'command = ["run", "--token=canary"]',
  'url = "postgres://paw:canary@db/paw"',
  'url = "https://example.org/sse?api_key=canary"',
  'url = "https://example.org/s/canary0123456789abcdefghijkl/mcp"',
  'instructions = "Say the known canary"',
  'instructions = "Say the known c\\u0061nary"',
  'token = "$${canary}"',
  '# token = "canary"',
  '## don\'t use: token = "can#canary"',
  "# password: canary",
  "# the old one was canary0123456789abcdefghijkl",
  "# it is the known canary",
  '"known canary" = 1',
  "token = canary canary==",
  "token = “canary”",
  'token = "canary',
  'token =\n"canary"',
  'list = [1, 2\n[channels.irc]\npassword = "canary"',
  'name = "<hidden 7> canary"',
])("hides and restores %j", (line) => {
  const text = `# Mine\n${line}\n[server]\nport = 1\n`;
  const file = masked(text);
  expect(file.shown).not.toMatch(/nary/);
  expect(file.shown).toMatch(/^# Mine\n.*\n\[server\]\nport = 1\n$/s);
  expect(unmask(file.shown, file).text).toBe(text);
});

it("hides nothing that is not a secret", () => {
  const text = [
    '# With no [channels] table, TELEGRAM_BOT_TOKEN alone starts it. It\'s "${NAME}".',
    '# token = "${TELEGRAM_BOT_TOKEN}"',
    '[channels.telegram]\ntoken = "${TELEGRAM_BOT_TOKEN}" # from @BotFather\naccess = "open"',
    '[mcp.x]\nheaders = { Authorization = "Bearer ${KEY}" }\nurl = "https://example.org/mcp?key=${KEY}"',
    '[store]\nurl = "postgres://paw:${PASSWORD}@db/paw"',
    '[agents.turnkey]\nmodel = "anthropic/claude-sonnet-4-5-20250929"\ndaily_tokens = 5000',
  ].join("\n");
  expect(masked(text)).toEqual({ shown: text, hidden: [] });
});

it("follows a secret that is moved or commented out, and lets one be replaced", () => {
  const file = masked('token = "one$&"\npassword = "two"\napi_key = "three"');
  const edited = '# api_key = "<hidden 3>"\n[x]\ntoken   = "<hidden 1>"\npassword = "new"';
  expect(unmask(edited, file).text).toBe('# api_key = "three"\n[x]\ntoken   = "one$&"\npassword = "new"');
});

it.each([
  ['token = "<hidden 2>"', /Line 2: a hidden value was altered/],
  ['token = "<hidden 1>x"', /Line 2: a hidden value was altered/],
  ["token = '<hidden 1>'", /Line 2: a hidden value was altered/],
  ['name = "<hidden 1>"', /Line 2: a hidden value could show/],
])("refuses %s", (line, message) => {
  expect(() => unmask(`\n${line}`, masked('token = "known canary"'))).toThrow(message);
});

it("counts lines as the page shows them", () => {
  const file = masked('secret = """\na\nb"""\nport = 1');
  expect(unmask(file.shown, file).shownLine(4)).toBe(2);
});
