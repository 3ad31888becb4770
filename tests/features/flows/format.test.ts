import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { stringify } from "smol-toml";
import { expect, it } from "vitest";
import { dryRun } from "../../../src/features/flows/dry-run.ts";
import { Library } from "../../../src/features/flows/library.ts";
import { parseFlow, toToml } from "../../../src/features/flows/parse.ts";
import { range, scratch } from "../../support/util.ts";
import { flow, KNOWN, OUT } from "./rig.ts";

const problemsOf = (toml) => parseFlow(toml, KNOWN).problems;
const messagesOf = (graph) => problemsOf(stringify(graph)).map(({ message }) => message);

it("names the faulty node or edge, with its line", () => {
  const toml = `name = "x"
[[nodes]]
id = "draft"
kind = "agent"
prompt = """
[[nodes]]
"""
agent = "bbo"
[[edges]]
from = "draft"
to = "nowhere"`;
  expect(problemsOf(toml)).toEqual([
    { line: 8, node: 0, message: 'node "draft": agent "bbo" is unknown. Did you mean "bob"?' },
    { line: 11, edge: 0, message: 'edge draft -> nowhere: to "nowhere" is not a node. Choose from: draft.' },
  ]);
  expect(problemsOf('name = "x"\nname = “y”')).toMatchObject([{ line: 2 }]);
  expect(problemsOf('[nodes]\nid = "a"')[0].message).toMatch(/\[\[nodes\]\], with two brackets/);
  expect(problemsOf("")[0].message).toBe("nodes is missing.");
});

it.each([
  [{ kind: "agnet" }, /kind "agnet" is unknown. Did you mean "agent"/],
  [{ prompt: "x" }, /kind is missing/],
  [{ kind: "agent", promt: "x" }, /promt is not a setting. Did you mean "prompt"/],
  [{ kind: "agent", prompt: 3 }, /prompt must be a text/],
  [{ kind: "agent", retries: 11 }, /retries must be at most 10/],
  [{ kind: "agent", timeout: "soon" }, /timeout must be seconds/],
  [{ kind: "agent", model: "gpt" }, /model must be PROVIDER\/MODEL/],
  [{ kind: "agent", prompt: "{{inptu}} {{name}}" }, /Did you mean \{\{input\}\}/],
  [{ kind: "agent", prompt: "{{nodes.a}}" }, /no path of edges leads from a node "a"/],
  [{ kind: "http" }, /url is missing/],
  [{ kind: "http", url: "example.com" }, /must start with https/],
  [{ kind: "tool", tool: "read_fiel" }, /Did you mean "read_file"/],
  [{ kind: "tool", tool: "fetch" }, /Use kind = "http"/],
  [{ kind: "tool", tool: "exec", arguments: { command: "echo {{input}}" } }, /would let data become a command/],
  [{ kind: "code", code: 'console.log("{{input}}")' }, /is never filled in.*the variable `input`/],
  [{ kind: "condition", when: "input >" }, /when cannot be read/],
  [{ kind: "condition", when: "process.exit(1)" }, /when cannot be read/],
  [{ kind: "condition", when: "size(input)" }, /neither true nor false/],
  [{ kind: "data" }, /takes a template or an expression/],
  [{ kind: "loop", flow: "x", prompt: "y" }, /takes a flow or a prompt/],
  [{ kind: "merge", strategy: "best" }, /must be one of: concat, synthesize, vote, last/],
  [{ kind: "squad", agents: ["ann", "zoltan"] }, /"zoltan" is unknown/],
  [{ kind: "error" }, /`to` of no edge/],
])("refuses the node %j", (a, expected) => {
  expect(messagesOf(flow({ a }))).toEqual([expect.stringMatching(new RegExp(`^node "a": .*${expected.source}`))]);
});

it.each([
  [["a b", "a b"], /repeats an earlier edge/],
  [["a start"], /leads into a trigger/],
  [[["a b", { kind: "backward" }]], /must be one of/],
  [[["a b", { when: "inpt == ''" }]], /when cannot be read/],
  [[["test b", { when: "input == ''" }]], /must be "true" or "false" after a condition/],
])("refuses the edges %j", (edges, expected) => {
  const nodes = { start: { kind: "trigger" }, a: "x", b: "y", test: { kind: "condition", when: "true" } };
  expect(messagesOf(flow(nodes, edges))).toEqual([expect.stringMatching(expected)]);
});

it("refuses a flow that is too large, and shows its first hundred problems", () => {
  const nodes = (count) => Object.fromEntries(range(count).map((n) => [`n${n}`, "x"]));
  const edges = (count) => range(count).map((n) => `n0 nowhere${n}`);
  expect(problemsOf("#".repeat(200_001))[0].message).toBe("It is over 200000 bytes.");
  expect(messagesOf(flow(nodes(101)))).toEqual(["nodes must be at most 100 entries."]);
  expect(messagesOf(flow(nodes(1), edges(301)))).toEqual(["edges must be at most 300 entries."]);
  expect(messagesOf(flow(nodes(1), edges(101)))).toHaveLength(100);
  expect(messagesOf(flow({ a: { kind: "code", code: "x".repeat(3001) } }))[0]).toMatch(/at most 3000 characters/);
});

it("refuses two nodes with one id", () => {
  expect(messagesOf({ nodes: [0, 1].map(() => ({ id: "a", kind: "agent" })) })).toEqual([
    expect.stringMatching(/taken/),
  ]);
});

it("writes a graph as TOML that reads back the same", () => {
  const text = fc.array(fc.constantFrom("\n", "\\", "n", '"', "'", " ", "\t", "\r", "é", "#", "[[nodes]]"), {
    maxLength: 12,
  });
  fc.assert(
    fc.property(text, (pieces) => {
      const prompt = `x${pieces.join("")}`;
      const tool = { kind: "tool", tool: "mcp_a", arguments: { deep: { prompt }, list: [1, true] }, retries: 1 };
      const graph = flow({ a: prompt, tool, out: OUT }, ["a out"], { name: "x", collapse: true });
      expect(parseFlow(toToml(graph), KNOWN).graph).toEqual(graph);
    }),
    { seed: 7, numRuns: 200 },
  );
  expect(toToml(flow({ a: "one\ntwo" }))).toContain('prompt = """\none\ntwo"""');
});

function libraryOf(files = {}) {
  const home = scratch();
  mkdirSync(join(home, "flows"));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(home, "flows", `${name}.toml`), content);
  return new Library({ home, config: { agents: { default: {} }, providers: {} }, toolNames: [] });
}

it("ships examples that are sound", () => {
  const library = libraryOf();
  const calls = library.names().map((name) => {
    return [name, dryRun({ bundle: library.bundle(name), input: { text: "x" }, serial: false }).model_calls];
  });
  expect(Object.fromEntries(calls)).toEqual({ decide: 4, review: 10, "summarise-page": 1 });
});

it("reads a file as Windows saves it, and finds a flow by the name in it too", () => {
  const toml = stringify(flow({ a: "é\nx" }, [], { name: "daily" })).replaceAll("\n", "\r\n");
  const library = libraryOf({ wide: Buffer.from(`\uFEFF${toml}`, "utf16le") });
  expect(library.get("daily")).toMatchObject({ name: "wide", graph: { nodes: [{ prompt: "é\nx" }] } });
  expect(() => library.get("../flows/wide")).toThrow(/There is no flow/);
});

it("refuses a flow that runs inside itself, too deep, or uses a missing or faulty one", () => {
  const uses = (name) => stringify(flow({ inner: { kind: "group", flow: name } }));
  const deep = { d1: uses("d2"), d2: uses("d3"), d3: uses("d4"), d4: uses("d5"), d5: stringify(flow({ a: "x" })) };
  const library = libraryOf({ a: uses("b"), b: uses("a"), c: uses("gone"), d: uses("e"), e: "nodes = 1", ...deep });
  expect(() => library.bundle("a")).toThrow(/"a" would then run inside itself/);
  expect(() => library.bundle("c")).toThrow(/c.toml:\d: node "inner": flow "gone" is not a flow/);
  expect(() => library.bundle("d")).toThrow(/"e" has a fault. e.toml:1/);
  expect(() => library.bundle("d1")).toThrow(/more than 4 flows deep/);
  expect(library.bundle("d2").map(([name]) => name)).toEqual(["d2", "d3", "d4", "d5"]);
});
