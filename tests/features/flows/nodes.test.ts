import { describe, expect, it } from "vitest";
import { range } from "../../support/util.ts";
import { execute, flow, OUT } from "./rig.ts";

const alone = (node, input, options) => execute(flow({ node }), input, options);
const callOf = (node, input) => alone(node, input).tasks[0].work.call;
const AWKWARD = 'a "b", \\ & c=/d\n{{flow.input}} $& {KEY}';

describe("each kind", () => {
  it("trigger gives the flow's input, and output what feeds it in the order of the edges", () => {
    const graph = flow({ start: { kind: "trigger" }, a: "a {{input}}", aside: "x", out: OUT }, [
      "start a",
      "a out",
      "start out",
    ]);
    expect(execute(graph, "in").text).toBe("<a in>\n\nin");
    expect(alone({ kind: "output", template: "[{{input}}]" }, "in").text).toBe("[in]");
  });

  it("agent asks the agent and model that it names, and can read earlier nodes", () => {
    const c = {
      kind: "agent",
      agent: "ann",
      model: "local/big",
      prompt: "{{input}} {{nodes.a}} {{ flow.input }} {{other}}",
    };
    const { tasks } = execute(flow({ a: "a", b: "b", c }, ["a b", "b c"]), "in");
    expect(tasks[2].work).toMatchObject({ agent: "ann", model: "local/big", prompt: "<b> <a> in {{other}}" });
  });

  it("tool fills in its arguments, keeping the type of a JSON field", () => {
    const node = {
      kind: "tool",
      tool: "mcp_x",
      arguments: { all: "{{input}}", n: "{{json.n.0}}", in: ["#{{json.n.0}}"] },
    };
    expect(callOf(node, '{"n":[7]}')).toEqual({ name: "mcp_x", input: { all: '{"n":[7]}', n: 7, in: ["#7"] } });
    expect(alone(node, "{}")).toMatchObject({ state: "failed", text: "node: The input has nothing at {{json.n.0}}." });
  });

  it("http calls fetch", () => {
    const node = { kind: "http", url: "{{input}}", method: "PUT", headers: { authorization: "Bearer {KEY}" } };
    const input = { url: "https://a.test/?b=c", method: "PUT", headers: node.headers };
    expect(callOf(node, " https://a.test/?b=c\n")).toEqual({ name: "fetch", input });
  });

  it("condition takes one branch, and skips the other with all that hangs on it", () => {
    const nodes = {
      test: { kind: "condition", when: "json.n > 3" },
      yes: "yes {{input}}",
      no: "no",
      later: "later",
      out: OUT,
    };
    const graph = flow(nodes, ["test yes", ["test no", { when: false }], "no later", "yes out", "later out"]);
    expect(execute(graph, '{"n":4}')).toMatchObject({ text: '<yes {"n":4}>', nodes: { later: { state: "skipped" } } });
    expect(execute(graph, '```json\n{"n":3}\n```').text).toBe("<later>");
    expect(execute(graph, "four")).toMatchObject({ state: "failed", text: expect.stringMatching(/^test: .*not JSON/) });
  });

  it("condition gives up on a pattern that takes for ever", () => {
    expect(alone({ kind: "condition", when: 'input.matches("^(a+)+$")' }, `${"a".repeat(60)}!`).text).toMatch(
      /over a second/,
    );
  });

  it("data works out an expression or fills a template", () => {
    const list = '[{"n":1,"t":"a"},{"n":5,"t":"b"}]';
    expect(alone({ kind: "data", expression: "json.filter(x, x.n > 2).map(x, x.t)" }, list).text).toBe('["b"]');
    expect(alone({ kind: "data", expression: "size(json)" }, list).text).toBe("2");
    expect(alone({ kind: "data", template: "{{json.1.t}}!" }, list).text).toBe("b!");
  });

  it("code hands its input over beside the program", () => {
    const input = { language: "javascript", code: "console.log(input)", input: AWKWARD };
    expect(callOf({ kind: "code", code: input.code }, AWKWARD)).toEqual({ name: "flow_code", input });
  });

  it("loop runs a prompt or a flow for each item, side by side", () => {
    const byPrompt = { kind: "loop", prompt: "p {{input}}" };
    expect(alone(byPrompt, "a\r\n\nb\n")).toMatchObject({ text: "<p a>\n\n<p b>", waves: [["node/1", "node/2"]] });
    const others = { inner: flow({ x: "x {{json.n}}" }) };
    expect(alone({ kind: "loop", flow: "inner" }, '[{"n":1},{"n":2}]', { others }).text).toBe('["<x 1>","<x 2>"]');
    expect(alone(byPrompt, "[]").text).toBe("[]");
    expect(alone(byPrompt, range(40).join("\n")).waves.map(({ length }) => length)).toEqual([16, 16, 8]);
    expect(alone(byPrompt, range(101).join("\n")).text).toMatch(/101 items, and the limit is 100/);
  });

  it("group runs another flow, whose calls take its limits and whose failure it can catch", () => {
    const others = { inner: flow({ a: "inner {{flow.input}}" }) };
    const graph = flow({ a: "a", sub: { kind: "group", flow: "inner", retries: 2 }, sorry: OUT }, [
      "a sub",
      ["sub sorry", { kind: "error" }],
    ]);
    const { nodes, tasks } = execute(graph, "in", { others });
    expect([nodes.sub.text, tasks[1].retries]).toEqual(["<inner <a>>", 2]);
    const answer = ({ prompt }) => (prompt === "a" ? "A" : new Error("No."));
    expect(execute(graph, "in", { others, answer })).toMatchObject({ state: "done", text: "a: No." });
  });

  it("squad asks each of its agents at once, and its lead sums up", () => {
    const answer = ({ agent, prompt }) => (agent === "default" ? prompt : `${agent} says ${prompt}`);
    const { waves, text } = alone({ kind: "squad", agents: ["ann", "bob"], agent: "default" }, "hi", { answer });
    expect(waves).toEqual([["node/1-ann", "node/2-bob"], ["node/synthesize"]]);
    expect(text).toMatch(/From ann:\nann says hi\n\nFrom bob:\nbob says hi$/);
  });

  it("memory stores and passes its input on, and recall searches", () => {
    const { text, tasks } = alone({ kind: "memory", content: "Fact: {{input}}" }, "in");
    expect([text, tasks[0].work.call]).toEqual(["in", { name: "memory_store", input: { content: "Fact: in" } }]);
    expect(callOf({ kind: "recall" }, "in")).toEqual({ name: "memory_search", input: { query: "in" } });
  });

  it.each([
    ["concat", "No\n\nyes\n\nYes.\n\nmaybe", 4],
    ["vote", "yes", 4],
    ["last", "maybe", 4],
    ["synthesize", "one", 5],
  ])("merge joins by %s", (strategy, expected, calls) => {
    const graph = flow({ a: "No", b: "yes", c: "Yes.", d: "maybe", m: { kind: "merge", strategy } }, [
      "a m",
      "b m",
      "c m",
      "d m",
    ]);
    const { text, tasks } = execute(graph, "", { answer: ({ prompt }, key) => (key === "m" ? "one" : prompt) });
    expect([text, tasks.length]).toEqual([expected, calls]);
  });

  it("error words a failure, and ends the run with it unless an edge leads on", () => {
    const nodes = { a: "a", b: "b", oops: { kind: "error", message: "Sorry: {{input}}" } };
    const edges = ["a b", ["a oops", { kind: "error" }]];
    const answer = () => new Error("No.");
    expect(execute(flow(nodes, edges), "", { answer })).toMatchObject({ state: "failed", text: "oops: Sorry: No." });
    const caught = flow({ ...nodes, out: OUT }, [...edges, "oops out", "b out"]);
    expect(execute(caught, "", { answer })).toMatchObject({ state: "done", text: "Sorry: No." });
    expect(execute(caught, "").text).toBe("<b>");
  });
});

describe("edges", () => {
  it("carry only what their condition lets through", () => {
    const graph = flow({ a: "{{input}}", b: "b", c: "c" }, [
      ["a b", { when: 'input.contains("x")' }],
      ["a c", { when: "size(input) > 3" }],
    ]);
    expect(["x", "yy", "xx", "y"].map((input) => execute(graph, input).text)).toEqual(["<b>", "<c>", "<b>\n\n<c>", ""]);
  });

  it("fail the run when no error edge takes a failure", () => {
    const graph = flow({ a: "a", b: "b" }, [["a b", { kind: "error", when: 'input.contains("404")' }]]);
    expect(execute(graph, "", { answer: () => new Error("500") })).toMatchObject({ state: "failed", text: "a: 500" });
  });
});

describe("data", () => {
  const http = (keys) => callOf({ kind: "http", url: "https://a.test/", ...keys }, AWKWARD).input;

  it.each([[{ text: "{{input}}" }], ['{"text": "{{input}}"}'], ['{"text": {{input}}}']])(
    "stays text in %j",
    (template) => {
      expect(JSON.parse(alone({ kind: "data", template }, AWKWARD).text)).toEqual({ text: AWKWARD });
      const { body } = http({ body: template });
      expect(JSON.parse(body)).toEqual({ text: AWKWARD });
      expect(body).not.toContain("{KEY}");
    },
  );

  it("stays text in lines of JSON, and passes as it is when it is the whole body", () => {
    const { body } = http({ headers: { "content-type": "application/x-ndjson" }, body: '{}\n{"text": "{{input}}"}' });
    expect(body.split("\n").map((line) => JSON.parse(line))).toEqual([{}, { text: AWKWARD }]);
    const whole = callOf({ kind: "http", url: "https://a.test/", body: "{{input}}" }, '{"a": "{KEY}"}').input.body;
    expect([JSON.parse(whole), whole.includes("{KEY}")]).toEqual([{ a: "{KEY}" }, false]);
  });

  it("stays text in an address and a form", () => {
    const { url } = http({ url: "https://a.test/{{input}}?q={{input}}&key={KEY}" });
    expect([new URL(url).pathname.split("/").length, ...new URL(url).searchParams.values()]).toEqual([
      2,
      AWKWARD,
      "{KEY}",
    ]);
    expect(alone({ kind: "http", url: "https://a.test/b/{{input}}" }, "..").state).toBe("failed");
    const { body } = http({
      headers: { "Content-Type": "application/x-www-form-urlencoded" },
      body: { a: "& {{input}}", b: "{KEY}" },
    });
    expect(Object.fromEntries(new URLSearchParams(body))).toEqual({ a: `& ${AWKWARD}`, b: "{KEY}" });
    expect(body.split("{KEY}")).toHaveLength(2);
  });

  it("never names a secret in a header or a plain body", () => {
    for (const keys of [{ body: "Note: {{input}}" }, { headers: { note: "{{input}}" } }]) {
      expect(alone({ kind: "http", url: "https://a.test/", ...keys }, "{KEY}").text).toMatch(/holds \{KEY\}/);
    }
  });

  it("stays untrusted, and is fenced only for a model", () => {
    const nodes = {
      page: { kind: "http", url: "https://a.test/" },
      shape: { kind: "data", template: "{{input}}!" },
      save: { kind: "tool", tool: "mcp_x", arguments: { text: "{{input}}" } },
      read: "Read {{nodes.shape}}",
      fixed: { kind: "http", url: "https://b.test/" },
    };
    const answer = (_work, key) => (key === "page" ? { text: "theirs", untrusted: true } : "ok");
    const { tasks, untrusted } = execute(flow(nodes, ["page shape", "shape save", "save read", "read fixed"]), "", {
      answer,
    });
    expect(tasks.map(({ work }) => work.tainted)).toEqual([false, true, true, false]);
    expect(tasks[1].work.call.input).toEqual({ text: "theirs!" });
    expect(tasks[2].work.prompt).toMatch(/^Read \[Untrusted data.*\ntheirs!\n\[End/);
    expect(untrusted).toBe(true);
  });

  it("fails where it would have to be cut", () => {
    expect(alone("{{input}}", "x".repeat(100_001)).text).toMatch(/100001 characters, and the limit is 100000/);
    expect(alone({ kind: "data", template: "{{input}}{{input}}" }, "x".repeat(300_000)).text).toMatch(
      /limit is 500000/,
    );
  });

  it("is bounded over a whole run", () => {
    const others = { inner: flow(Object.fromEntries(range(20).map((n) => [`n${n}`, { kind: "trigger" }]))) };
    expect(alone({ kind: "loop", flow: "inner" }, range(100).join("\n"), { others }).text).toMatch(/over 1000 steps/);
    const copies = flow(Object.fromEntries(range(30).map((n) => [`n${n}`, { kind: "trigger" }])));
    expect(execute(copies, "x".repeat(400_000)).text).toMatch(/over 10000000 characters/);
  });
});
