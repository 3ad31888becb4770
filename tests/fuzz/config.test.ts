// Any edit to a config, however that is written, changes its key and nothing else.
import fc from "fast-check";
import { expect, it } from "vitest";
import { withEdits } from "../../config/patch.ts";
import { parseToml } from "../../src/kit/toml.ts";
import { holds, INHERITED, textOf } from "./rig.ts";

/** Each comment stands alone, or beside a key that no edit names. */
const TOP = [
  'owners = ["a:1"]',
  "owners = [\n  'a:1',\n  'a:2',\n]",
  "limits.daily_tokens = 1_000",
  'limits = { daily_tokens = 5, "a b" = 1.0 }',
  "id = 1234567890123456789 # kept 1",
  "note = '''\n[agents.a]\n# kept 2\n'''",
];
const TABLES = [
  '[agents.a]\nmodel = "😀/b"\nother = 1 # kept 3',
  '[ agents . "b.c" ]\n\tmodel="a/b"',
  '[agents]\nd = { model = "a/b", skills = [] }',
  '[agents.a.deep]\ninstructions = """\nOne\nTwo"""',
  "[channels.x]",
  '[[routes]]\nagent = "a"\n\n[[routes]]\nagent = "b"',
  "[fixed]\n# kept 4\nkey = 0x10",
];
const PATHS = [
  ...["owners", "timezone", "routes", "limits daily_tokens", "limits daily_usd", "channels x", "channels x allow"],
  ...["agents a model", "agents a skills", "agents b.c", "agents b.c model", "agents d model", "agents d skills"],
  ...["agents new model", "agents a deep instructions", "channels é token", "channels 1 token"],
  ...INHERITED.map((name) => `agents ${name} model`),
].map((path) => path.split(" "));

const oneOfEach = (lines) =>
  lines.filter((line, at) => lines.findIndex((l) => l.slice(0, 5) === line.slice(0, 5)) === at);
const files = fc
  .tuple(fc.shuffledSubarray(TOP).map(oneOfEach), fc.shuffledSubarray(TABLES), fc.constantFrom("\n", "\n\n"))
  .map(([top, tables, gap]) => `# kept 0\n\n${[...top, ...tables].join(gap)}`)
  .chain((text) => fc.constantFrom(text, `${text}\n`, `${text}\n`.replaceAll("\n", "\r\n")));
const text = textOf(["a", " ", '"', "'", '"""', "'''", "\\", "\n", "\r", "\t", "#", "[", "😀", "\u007f", "$&"], 6);
const value = fc.oneof(
  text,
  fc.constantFrom(undefined, true, 0, -1, 2.5, 1e15),
  fc.array(text, { maxLength: 3 }),
  fc.record({ model: text }, { noNullPrototype: true }),
  fc.array(fc.record({ agent: text }, { noNullPrototype: true }), { maxLength: 3 }),
);

/** Each value by its path. An empty table holds none. */
const leavesOf = (part, path = []) =>
  typeof part === "object" && !Array.isArray(part)
    ? Object.entries(part).flatMap(([key, inner]) => leavesOf(inner, [...path, key]))
    : [[`${path.join(" ")} `, JSON.stringify(part, (_, each) => (typeof each === "bigint" ? `${each}` : each))]];
const read = (toml) => leavesOf(parseToml(toml.replaceAll("\r\n", "\n")));

it("makes any edit, and keeps every other value, the comments and the line ends", () => {
  const property = fc.property(files, fc.constantFrom(...PATHS), value, (file, path, value) => {
    const edited = withEdits(file, [{ path, value }]);
    const others = read(file).filter(([key]) => !key.startsWith(`${path.join(" ")} `));
    const wanted = [...others, ...(value === undefined ? [] : leavesOf(value, path))];
    expect(Object.fromEntries(read(edited))).toEqual(Object.fromEntries(wanted));
    for (const comment of file.match(/# kept \d/g)) expect(edited).toContain(comment);
    if (file.includes("\r\n")) expect(edited).not.toMatch(/[^\r]\n/);
  });
  holds(property, 500);
});
