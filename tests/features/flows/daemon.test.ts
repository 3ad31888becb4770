import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { answer } from "../../support/model.ts";
import { noPostgres, usePostgres } from "../../support/postgres.ts";
import { needProgram } from "../../support/programs.ts";
import { json, never, serve, until } from "../../support/util.ts";
import { createPaw, flow, OUT } from "./rig.ts";

/** A server that paw may reach, which keeps its requests. */
async function startSite(respond) {
  const requests = [];
  const { url, port } = await serve((request, response, body) => {
    requests.push({ path: request.url, body: body.toString() });
    return respond(response, request.url, requests.filter(({ path }) => path === request.url).length);
  });
  const asked = (wanted) => requests.filter(({ path }) => path === wanted).length;
  return { url, requests, asked, network: { allow_private: [`127.0.0.1:${port}`] } };
}

async function survivesAKill(store) {
  const site = await startSite((response, path, nth) => (path !== "/done" && nth === 1 ? never : response.end(path)));
  const { paw, model, api, begin, ended } = await createPaw({ network: site.network, store });
  model.respond = (request) => (request.said.includes("Q2") ? never : answer(request));
  const http = (path, method) => ({ kind: "http", url: site.url + path, method, retries: 3 });
  const nodes = {
    one: "Q1",
    sent: http("/done", "POST"),
    two: "Q2",
    pay: http("/pay", "POST"),
    get: http("/get", "GET"),
    out: OUT,
  };
  const edges = ["one sent", "sent two", "sent pay", "sent get", "two out", "get out", ["pay out", { kind: "error" }]];
  await paw.start();
  const id = await begin(flow(nodes, edges));
  await until("three calls to hang", () => site.requests.length === 3 && model.requests.length === 2);
  expect((await api(`/runs/${id}`)).nodes).toMatchObject({
    one: { state: "done" },
    two: { state: "running" },
    out: { state: "pending" },
  });
  await paw.kill();

  model.respond = answer;
  await paw.start();
  expect((await ended(id)).output).toMatch(/^A2\.\n\n\/get\n\nThe call was interrupted.*\n.*not tried again\.$/);
  expect(["/done", "/pay", "/get"].map(site.asked)).toEqual([1, 1, 2]);
  expect(model.requests.map(({ said }) => said)).toEqual(["Q1", "Q2", "Q2"]);
  expect((await api("/runs?flow=main")).runs).toMatchObject([
    { id, state: "done", model_calls: 2, started_at: expect.any(Number) },
  ]);
}

it("resumes after a kill, repeating no finished node and no interrupted effect", () => survivesAKill(undefined));

describe.skipIf(noPostgres)("on PostgreSQL", () => {
  const postgres = usePostgres();
  it("resumes after a kill too", async () => survivesAKill({ url: await postgres.database() }));
});

it("retries what plainly failed or only read, and nothing that may have had effects", async () => {
  const site = await startSite((response, path, nth) => {
    if (path === "/flaky") return json(response, nth < 3 ? 503 : 200, nth);
    if (path === "/dropped") return response.destroy();
    return path === "/slow-get" && nth > 1 ? response.end("quick") : never;
  });
  const { paw, model, run } = await createPaw({ network: site.network, agent: { deny_tools: ["list_dir"] } });
  await paw.start();
  const http = (path, keys) =>
    run(flow({ a: { kind: "http", url: site.url + path, method: "POST", retries: 2, ...keys } }));
  const runs = await Promise.all([
    http("/flaky"),
    http("/dropped"),
    http("/slow-post", { timeout: 2 }),
    http("/slow-get", { method: "GET", timeout: "2s" }),
    run(flow({ a: { kind: "tool", tool: "list_dir", arguments: { path: "." }, retries: 10 } })),
  ]);
  expect(runs.map(({ output, error }) => output ?? error)).toEqual([
    "3",
    expect.stringMatching(/not tried again/),
    expect.stringMatching(/^a: It took longer than 2 s.\n.*not tried again/),
    "quick",
    expect.stringMatching(/^a: Denied/),
  ]);
  expect(["/flaky", "/dropped", "/slow-post", "/slow-get"].map(site.asked)).toEqual([3, 1, 1, 2]);

  const agent = (prompt) => run(flow({ a: { kind: "agent", prompt, retries: 1 } }));
  model.respond = (request) => (model.requests.length === 1 ? { status: 400 } : answer(request));
  expect(await agent("Q1")).toMatchObject({ output: "A1.", model_calls: 2 });
  model.respond = ({ results }) =>
    results.length ? { status: 400 } : { calls: [["write_file", { path: "a", content: "a" }]] };
  expect(await agent("Write")).toMatchObject({ error: expect.stringMatching(/not tried again/), model_calls: 2 });
});

it("does not retry a node whose sub-agent may have had effects", async () => {
  const { paw, model, run } = await createPaw();
  const calls = {
    "Hand on": [["delegate", { task: "Write" }]],
    Write: [["write_file", { path: "a", content: "a" }]],
  };
  model.respond = ({ said, results }) => (results.length ? { status: 400 } : { calls: calls[said] });
  await paw.start();
  for (const a of [
    { kind: "agent", prompt: "Hand on" },
    { kind: "tool", tool: "delegate", arguments: { task: "Write" } },
  ]) {
    expect((await run(flow({ a: { ...a, retries: 1 } }))).error).toMatch(/not tried again/);
  }
  expect(model.requests.filter(({ said, results }) => said === "Write" && results.length === 0)).toHaveLength(2);
});

it("passes long data on whole and bare, and fails where it would be cut", async () => {
  const long = JSON.stringify({ text: `${"word ".repeat(30_000)}end` });
  const site = await startSite((response, path) => {
    response.setHeader("content-type", "application/json").end(path === "/huge" ? "x".repeat(500_001) : long);
  });
  const { paw, model, run } = await createPaw({ network: site.network });
  await paw.start();
  const nodes = {
    get: { kind: "http", url: `${site.url}/long` },
    save: { kind: "tool", tool: "write_file", arguments: { path: "long.json", content: "{{input}}" } },
    load: { kind: "tool", tool: "read_file", arguments: { path: "long.json" } },
    post: { kind: "http", url: `${site.url}/copy`, body: { text: "{{json.text}}" } },
  };
  expect(await run(flow(nodes, ["get save", "save load", "load post"]))).toMatchObject({
    output: long,
    model_calls: 0,
  });
  expect(site.requests[1].body).toBe(long);
  expect((await run(flow({ a: { kind: "http", url: `${site.url}/huge` } }))).error).toMatch(
    /500001 characters, and the limit/,
  );

  model.respond = () => ({ text: "Half of", finish: "length" });
  expect((await run(flow({ a: "Q1" }))).error).toMatch(/cut short by the model's output limit/);
  await paw.stop();
  paw.configure({ ...model.config, providers: { local: { ...model.config.providers.local, context_window: 8000 } } });
  await paw.start();
  expect((await run(flow({ a: "{{input}}" }), "word ".repeat(10_000))).error).toMatch(
    /too long for the model's context/,
  );
  expect(model.requests).toHaveLength(1);
});

it("stops a run and its calls, on request and when a node fails", async () => {
  const { paw, model, api, begin, ended } = await createPaw();
  const failing = until("both branches", () => model.requests.length === 3).then(() => ({ status: 400 }));
  model.respond = ({ said }) => (said === "fail" ? failing : never);
  await paw.start();
  const id = await begin(flow({ a: "Q1", b: "Q2" }, ["a b"]));
  await until("the call", () => model.requests.length === 1);
  expect(await api(`/runs/${id}/stop`, {})).toMatchObject({
    state: "stopped",
    nodes: { a: { state: "stopped" }, b: { state: "pending" } },
  });
  const failed = await ended(await begin(flow({ a: "Q1", b: "fail" })));
  expect(failed).toMatchObject({ state: "failed", nodes: { a: { state: "stopped" }, b: { state: "failed" } } });
  expect((await paw.status()).queues.inbound).toBe(0);
});

it("saves a graph or a text as TOML, and refuses a faulty flow or a stale version", async () => {
  const { paw, api } = await createPaw();
  await paw.start();
  const status = async (...request) => (await paw.http(`/api/v1/flows${request[0]}`, ...request.slice(1))).status;
  const graph = flow({ a: "one\ntwo", out: OUT }, ["a out"], { description: "Mine" });
  const saved = await api("/files/mine", { graph, version: "" });
  expect(saved).toMatchObject({ graph, example: false, toml: readFileSync(join(paw.home, "flows/mine.toml"), "utf8") });
  const toml = `# Kept\n${saved.toml}`;
  expect((await api("/files/mine", { toml, version: saved.version })).toml).toBe(toml);
  expect(await status("/files/mine", { graph, version: saved.version })).toBe(409);

  const faulty = { graph: flow({ a: "x" }, ["a b"]) };
  expect((await api("/check", faulty)).problems).toMatchObject([{ edge: 0 }]);
  expect([
    await status("/files/mine", faulty),
    await status("/files/a.b", { graph }),
    await status("/check", {}),
  ]).toEqual([400, 400, 400]);
  expect((await api("")).flows).toContainEqual({
    name: "mine",
    description: "Mine",
    example: false,
    nodes: 2,
    problems: [],
  });
  expect((await api("/dry-run", { name: "mine" })).model_calls).toBe(1);

  const remove = (name) => status(`/files/${name}`, undefined, { method: "DELETE" });
  expect([await remove("review"), await remove("mine"), await remove("mine"), await status("/runs/none")]).toEqual([
    409, 200, 404, 404,
  ]);
  expect(await status("", undefined, { headers: { authorization: "" } })).toBe(401);
});

describe("code", () => {
  needProgram("bwrap");
  needProgram("python3");
  const INPUT = `é "'); $(touch made) \`touch made\`\nsecond line`;
  const code = (language, code) => flow({ a: { kind: "code", language, code } });

  it("runs in the sandbox, with its input as text", async () => {
    const { paw, run } = await createPaw();
    await paw.start();
    for (const graph of [
      code("javascript", "console.log(input)"),
      code("python", "print(input)"),
      code("shell", "cat; echo no >&2"),
    ]) {
      expect(await run(graph, INPUT)).toMatchObject({ output: INPUT, error: null });
    }
    expect(existsSync(join(paw.home, "agents/default/workspace/made"))).toBe(false);
    expect((await run(code("shell", `cat ${paw.configFile}`))).error).toMatch(/^a: Exit code 1. cat: /);
  });

  it("is under the policy and approvals of a command, and is offered to no model", async () => {
    const { paw, model, begin, ended, run } = await createPaw({ agent: { approval: "ask", deny_commands: ["touch"] } });
    await paw.start();
    expect((await run(code("shell", "touch a"))).error).toMatch(/forbidden commands like "touch"/);
    const id = await begin(code("shell", "echo ran"));
    const request = await until(
      "a request",
      async () => (await (await paw.http("/api/v1/approvals")).json()).pending[0],
    );
    await paw.http("/api/v1/approvals", { code: request.code, action: "approve" });
    expect((await ended(id)).output).toBe("ran");

    model.respond = ({ results }) => (results[0] ? { text: results[0] } : { calls: [["flow_code", {}]] });
    expect((await run(flow({ a: "Try" }))).output).toMatch(/^Denied/);
    await paw.stop();
    paw.configure({
      ...model.config,
      agents: { default: { model: "local/test", approval: "auto", deny_tools: ["exec"] } },
    });
    await paw.start();
    expect((await run(code("shell", "echo ran"))).error).toMatch(/switched flow_code off/);
  });
});
