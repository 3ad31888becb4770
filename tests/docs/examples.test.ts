// Every example of a file that users write, through the parser that will read it. The word after a fence's language says
// which file it is part of, as in "toml flow". Plain "toml" is the config.
import { describe, expect, it } from "vitest";
import { loadConfig } from "../../config/load.ts";
import { catalog } from "../../src/catalog.ts";
import { toolNamesOf } from "../../src/contracts/catalog.ts";
import { parseFlow, toToml } from "../../src/features/flows/parse.ts";
import { parseManifest } from "../../src/features/skills/manifest.ts";
import { parseMarkdown } from "../../src/features/skills/markdown.ts";
import { parseToml } from "../../src/kit/toml.ts";
import { scratch } from "../support/util.ts";
import { PAGES, read, tokensOf } from "./pages.ts";

const SAMPLES = { NOSTR_KEY: "1".repeat(64) };

const uncommented = (text) => text.replace(/^# (?=\[[\w.["-]+\]+ *(#|$)|\w+ = )/gm, "");

function checkConfig(example) {
  for (const text of new Set([example, uncommented(example)])) {
    const referred = [...text.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => name);
    const names = [...referred, ...catalog.providers.flatMap(({ keyVariables }) => keyVariables)];
    const env = Object.fromEntries(names.map((name) => [name, SAMPLES[name] ?? "a-value-of-the-readers-own"]));
    expect(loadConfig(catalog, { text, env: { ...env, PAW_HOME: scratch() } }).warnings).toEqual([]);
  }
}

function checkFlow(text) {
  const providers = catalog.providers.map(({ type }) => type);
  const known = { agents: ["default"], providers, tools: toolNamesOf(catalog), faultInFlow() {} };
  expect(parseFlow(text, known).problems).toEqual([]);
}

/** Each of `nodes` in a flow of its own. */
function checkNodes(nodes) {
  for (const node of nodes) {
    const edges = [{ from: node.id, to: "out" }];
    checkFlow(toToml({ name: "example", nodes: [node, { id: "out", kind: "output" }], edges }));
  }
}

/** Each line is an edge's `when`, or a data node's `expression`. */
function checkExpressions(text) {
  for (const { when, expression = "input" } of text.split("\n").map(parseToml)) {
    const nodes = [
      { id: "data", kind: "data", expression },
      { id: "out", kind: "output" },
    ];
    checkFlow(toToml({ name: "example", nodes, edges: [{ from: "data", to: "out", when }] }));
  }
}

function checkManifest(text) {
  const head =
    '[skill]\nid = "example"\nname = "Example"\nversion = "1.0.0"\nauthor = "me"\ncategory = "api"\ndescription = "An example."\n';
  expect(parseManifest(text.includes("[skill]") ? text : head + text, "pawz-skill.toml").warnings).toEqual([]);
}

const CHECKS = {
  toml: checkConfig,
  "toml flow": checkFlow,
  "toml flow-nodes": (text) => checkNodes(parseToml(text).nodes),
  "toml flow-expressions": checkExpressions,
  "toml manifest": checkManifest,
  "markdown skill": (text) => expect(parseMarkdown(text, "SKILL.md", "example")).toMatchObject({ warnings: [] }),
};

const examples = PAGES.flatMap((page) =>
  tokensOf(page, "code")
    .filter(({ lang = "" }) => lang.startsWith("toml") || lang in CHECKS)
    .map(({ lang, text }) => [page, text.split("\n")[0], lang, text]),
);

it.each(examples)("%s: %s", (_page, _start, lang, text) => {
  expect(Object.keys(CHECKS)).toContain(lang);
  CHECKS[lang](text);
});

it("paw.config.toml, as it is and with its examples switched on", () => {
  const text = read("paw.config.toml");
  expect(Object.keys(parseToml(uncommented(text)))).toEqual(["agents", "providers", "channels", "server"]);
  checkConfig(text);
});

describe("the check itself", () => {
  it.each([
    ["toml", "[server]\n# prot = 1"],
    ["toml", "[sever]\nport = 1"],
    ["toml", '[[nodes]]\nid = "a"'],
    ["toml flow-nodes", '[[nodes]]\nid = "a"\nkind = "cod"'],
    ["toml flow-expressions", "when = 'input.('"],
    ["toml manifest", "[mcp]\ncommand = 1"],
  ])("refuses a wrong %s", (lang, text) => expect(() => CHECKS[lang](text)).toThrow());

  it("has examples of every kind", () => {
    expect(new Set(examples.map(([, , lang]) => lang))).toEqual(new Set(Object.keys(CHECKS)));
  });
});
