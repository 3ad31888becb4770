// The files that people write: skills and flows. Each is read, or refused with its line and a cause.
import fc from "fast-check";
import { stringify } from "smol-toml";
import { describe, expect, it } from "vitest";
import { stringify as toYaml } from "yaml";
import { dryRun } from "../../src/features/flows/dry-run.ts";
import { parseFlow, toToml } from "../../src/features/flows/parse.ts";
import { jsonTemplate } from "../../src/features/flows/template.ts";
import { parseSkill } from "../../src/features/skills/parse.ts";
import { type Manifest, SkillError } from "../../src/features/skills/types.ts";
import { flow, KNOWN, OUT } from "../features/flows/rig.ts";
import { range } from "../support/util.ts";
import { damaged, holds, INHERITED, NO_CAUSE, textOf } from "./rig.ts";

const MANIFEST = {
  skill: { id: "a", name: "A", version: "1.0.0", author: "b", category: "api", description: "Does a thing" },
  credentials: [{ key: "KEY", label: "Key", required: true }],
  instructions: { text: "GET https://a.org" },
  widget: { type: "table", title: "T", refresh: "10m", fields: [{ key: "k", label: "K", type: "text" }] },
  view: { label: "V", id: "v", layout: "widget" },
  storage: { namespace: "n", tables: ["t"] },
  mcp: { command: "c", args: ["a"], env: { A: "b" }, url: "https://a.org", transport: "stdio" },
};
const FRONT_MATTER = { name: "a", description: "b", version: "1", metadata: { paw: { requires: { bins: ["jq"] } } } };
const YAML = [
  ...["name", "description", "metadata", ...INHERITED, "<<", ": ", ": ", "\n", "\n", "\n  ", "- ", "? ", "a", "\t"],
  ..."&a *a !!binary ! | > \" ' [ ] { } , # % \\ \0 \r".split(" "),
];

function expectReadOrRefused(path, text, publish = false) {
  let skill: Manifest;
  try {
    skill = parseSkill([{ path, bytes: Buffer.from(text) }], "folder", publish);
  } catch (error) {
    expect(error).toBeInstanceOf(SkillError);
    for (const line of error.message.split("\n")) expect(line).toMatch(/^folder\/[\w.-]+:(\d+:)? \S/);
    return expect(error.message).not.toMatch(NO_CAUSE);
  }
  for (const key of ["id", "name", "description", "instructions"]) expect(skill[key]).toMatch(/^[^\0]*$/);
  expect(skill.warnings.join()).not.toMatch(NO_CAUSE);
}

it("reads or refuses a manifest with any part damaged", () => {
  const property = fc.property(damaged(MANIFEST), fc.boolean(), (manifest, publish) => {
    expectReadOrRefused("pawz-skill.toml", stringify(manifest), publish);
  });
  holds(property, 500);
});

it("reads or refuses any front matter", () => {
  const property = fc.property(fc.oneof(damaged(FRONT_MATTER).map(toYaml), textOf(YAML, 20)), (front) => {
    expectReadOrRefused("SKILL.md", `---\n${front}\n---\nDo it.`);
  });
  holds(property, 500);
});

const NODES = [
  { kind: "agent", prompt: "Say {{input}} {{nodes.a}}", agent: "ann", retries: 1, timeout: "5m" },
  { kind: "agent", prompt: "Say {{flow.input}}", cell: "c" },
  { kind: "tool", tool: "read_file", arguments: { path: "{{input}}" } },
  { kind: "http", url: "https://a.org/{{input}}", method: "POST", headers: { a: "b" }, body: { a: "{{input}}" } },
  { kind: "condition", when: 'input.contains("a")' },
  { kind: "data", template: '["{{input}}", 2]' },
  { kind: "data", expression: "size(input) + 1" },
  { kind: "code", language: "python", code: "print(1)" },
  { kind: "loop", prompt: "{{input}}" },
  { kind: "squad", agents: ["ann", "bob"], prompt: "Go", strategy: "concat" },
  { kind: "merge", strategy: "concat" },
  ...["trigger", "memory", "recall", "error", "output"].map((kind) => ({ kind })),
];
const node = fc.constantFrom(...NODES);

function expectRunOrRefused(written) {
  const toml = stringify(written);
  const { graph, problems } = parseFlow(toml, KNOWN);
  for (const { line, message } of problems) {
    expect(toml.split("\n")[line - 1]).toBeDefined();
    expect(message).not.toMatch(NO_CAUSE);
  }
  if (problems.length > 0) return;
  expect(parseFlow(toToml(graph), KNOWN).graph).toEqual(graph);
  try {
    dryRun({ bundle: [["main", graph]], input: { text: '["a"]' }, serial: false });
  } catch (error) {
    expect([error.name, error.message]).toEqual(["Error", expect.not.stringMatching(NO_CAUSE)]);
  }
}

it("runs or refuses a flow with any part damaged", () => {
  const edges = [["a b", { kind: "forward", when: "true" }], "b out"];
  const flows = node.chain((b) => damaged(flow({ a: "Go", b, out: OUT }, edges, { name: "x", collapse: true })));
  holds(fc.property(flows, expectRunOrRefused), 500);
});

it("runs or refuses any wiring, and comes to an end", () => {
  const ids = ["a", "b", "constructor", "__proto__"];
  const keys = fc.constantFrom({}, {}, {}, { kind: "error" }, { kind: "bidirectional" }, { when: "false" });
  const ends = fc.shuffledSubarray(ids, { minLength: 2, maxLength: 2 }).map((pair) => pair.join(" "));
  const edges = fc.array(fc.tuple(ends, keys), { minLength: 2, maxLength: 5 });
  const property = fc.property(fc.tuple(node, node, node, node), edges, (nodes, edges) => {
    expectRunOrRefused(flow(Object.fromEntries(nodes.map((each, at) => [ids[at], each])), edges));
  });
  holds(property, 500);
});

describe("a flow at its size limit", () => {
  const problemsWith = (lines) => parseFlow(`[[nodes]]\nid = "a"\nkind = "agent"\n${lines}`, KNOWN).problems;

  it("gets its first 100 problems, each with its line", () => {
    const problems = problemsWith(range(18_000).reduce((lines, n) => `${lines}k${n} = 1\n`, ""));
    expect(problems.map(({ line }) => line)).toEqual(range(100).map((n) => n + 4));
  });

  it("is refused where it nests without end", () => {
    expect(problemsWith(`${"a.".repeat(90_000)}a = 1`)).toEqual([
      { line: 4, message: expect.stringMatching(/64 deep/) },
    ]);
  });

  it("gets through a timeout that is all spaces, and a string that never ends", () => {
    expect(problemsWith(`timeout = "1${" ".repeat(190_000)}!"`)[0].message).toMatch(/timeout must be seconds/);
    expect(jsonTemplate(`"${'\\"'.repeat(95_000)}`)).toBeUndefined();
  });
});
