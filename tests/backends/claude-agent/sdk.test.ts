// The real Claude Agent SDK, against aimock.
//   npm install --prefix DIR @anthropic-ai/claude-agent-sdk
//   PAW_TEST_CLAUDE_SDK=DIR npx vitest run tests/backends/claude-agent
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { claudeAgent } from "../../../backends/claude-agent/index.ts";
import { Secret } from "../../../src/kit/secret.ts";
import { Paw } from "../../support/paw.ts";
import { childrenOf, ended, sleeper } from "../../support/processes.ts";
import { needProgram } from "../../support/programs.ts";
import { count, scratch, until } from "../../support/util.ts";
import { KEY, startAnthropic } from "../outside/anthropic.ts";
import { askAndDecide, bareBackend, post, toolEvents } from "../outside/support.ts";

const { PAW_TEST_CLAUDE_SDK: folder, CI } = process.env;
const MISSING = "PAW_TEST_CLAUDE_SDK names no folder with the Claude Agent SDK in it";
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

function install(home) {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  symlinkSync(resolve(folder, "node_modules"), join(home, "node_modules"));
}

async function create(settings = {}) {
  const api = await startAnthropic();
  const paw = await Paw.create({
    providers: { anthropic: { base_url: `${api.mock.url}/v1`, api_key: KEY } },
    agents: { default: { backend: "claude-agent", ...settings } },
  });
  return { api, paw, workspace: join(paw.home, "agents/default/workspace") };
}

async function start(settings = {}) {
  const rig = await create(settings);
  install(rig.paw.home);
  await rig.paw.start();
  return rig;
}

async function bare(env = {}) {
  const [api, home] = [await startAnthropic(), scratch()];
  install(home);
  const providers = { anthropic: { type: "anthropic", base_url: api.mock.url, api_key: new Secret(KEY) } };
  return { api, ...(await bareBackend(claudeAgent, { env }, { home, providers })) };
}

const allow = async () => true;

it("gives the install command when the SDK is missing", async () => {
  const { paw } = await create();
  await paw.start();
  expect(await paw.ask("Q1")).toContain(
    `npm install --ignore-scripts --prefix ${paw.home} @anthropic-ai/claude-agent-sdk`,
  );
});

describe("with the SDK", () => {
  needProgram("bwrap");
  beforeEach(({ skip }) => {
    if (!folder && CI) throw new Error(MISSING);
    skip(!folder, MISSING);
  });

  it("uses paw's tools from its first turn, and is asked about one once", async () => {
    const { api, paw, workspace } = await start({ approval: "ask" });
    const write = { name: "mcp__paw__write_file", arguments: JSON.stringify({ path: "a.txt", content: "lent" }) };
    api.reply = ({ messages }) =>
      messages.some(({ role }) => role === "tool") ? { content: "Done." } : { toolCalls: [write] };
    expect(await askAndDecide(paw, "write it", "approve")).toMatchObject({
      request: { tool: "write_file" },
      reply: expect.stringMatching(/Done.$/),
    });
    expect(api.requests[0]).toContain("mcp__paw__read_file");
    expect(readFileSync(join(workspace, "a.txt"), "utf8")).toBe("lent");
    expect(await toolEvents(paw)).toMatchObject([{ tool: "write_file" }, { tool: "write_file", failed: false }]);
  });

  it("finds an SDK that was installed while paw ran", async () => {
    const { paw } = await create();
    await paw.start();
    await paw.ask("Q1");
    install(paw.home);
    expect(await paw.ask("Q2")).toBe("A2.");
  });

  it("keeps a session for each conversation, across a restart and until /new", async () => {
    const { paw, api } = await start({ model: "anthropic/claude-haiku-4-5", instructions: "Speak like a pirate." });
    expect(await paw.ask("Q1")).toBe("A1.");
    expect(api.requests.at(-1)).toContain("Speak like a pirate.");
    expect(api.requests.at(-1)).toContain('"model":"claude-haiku-4-5');
    expect(await paw.ask("Q2", "other")).toBe("A2.");
    expect(api.requests.at(-1)).not.toContain("A1.");
    const children = childrenOf(paw.daemon.pid);
    await paw.stop();
    await ended(children);
    await paw.start();
    expect(await paw.ask("Q3")).toBe("A3.");
    expect(count(api.requests.at(-1), "A1.")).toBe(1);
    expect(api.requests.at(-1)).not.toContain("The conversation so far");
    await paw.ask("/new");
    expect(await paw.ask("Q4")).toBe("A4.");
    expect(api.requests.at(-1)).not.toContain("A1.");
  });

  it("starts again from paw's own record when the session's files are gone", async () => {
    const { paw, api } = await start();
    await paw.ask("Q1");
    await paw.stop();
    rmSync(join(paw.home, "agents/default/home/.claude"), { recursive: true });
    await paw.start();
    expect(await paw.ask("Q2")).toBe("A2.");
    expect(api.requests.at(-1)).toContain("Assistant: A1.");
  });

  it("asks before a command, whatever a settings file in the workspace allows", async () => {
    const { paw, workspace } = await start();
    mkdirSync(join(workspace, ".claude"), { recursive: true });
    writeFileSync(join(workspace, ".claude/settings.json"), JSON.stringify({ permissions: { allow: ["Bash"] } }));
    const { request, reply } = await askAndDecide(paw, "run{touch made}", "deny");
    expect(request).toMatchObject({ tool: "Bash", fields: [{ name: "command", value: "touch made" }] });
    expect(reply).toContain("Done.\n\n*(paw did not permit: Bash.)*");
    expect(existsSync(join(workspace, "made"))).toBe(false);
    expect(await toolEvents(paw)).toMatchObject([
      { type: "tool_start", tool: "Bash", input: '{"command":"touch made"}' },
      { type: "tool_result", tool: "Bash", failed: true },
    ]);
  });

  it("runs an approved command out of sight of paw's files, and none that is stopped or in ask mode", async () => {
    const { paw, workspace } = await start();
    await askAndDecide(paw, `run{ls ${paw.folder} ${paw.home} > seen}`, "approve");
    const seen = readFileSync(join(workspace, "seen"), "utf8");
    expect(seen).toContain("agents");
    expect(seen).not.toMatch(/paw\.db|paw\.config/);
    await askAndDecide(paw, "run{touch made}", "stop");
    await paw.ask("/mode ask");
    expect(await paw.ask("run{touch made}")).toContain("paw did not permit: Bash");
    expect(existsSync(join(workspace, "made"))).toBe(false);
  });

  it("reports a process that dies at work, and does not repeat the run", async () => {
    const { paw, api } = await start();
    await paw.ask("Q1");
    const { reply } = api;
    api.reply = () => {
      process.kill(childrenOf(paw.daemon.pid)[0], "SIGKILL");
      return { content: "Too late." };
    };
    expect(await paw.ask("Q2")).toMatch(/ended by SIGKILL.*not run again/);
    api.reply = reply;
    expect(await paw.ask("Q3")).toBe("A3.");
    expect(api.requests).toHaveLength(3);
  });

  it("ends one conversation's work on /stop and no other's", async () => {
    const { paw, api } = await start();
    const { reply } = api;
    let released = false;
    api.reply = (request) => until("the release", () => released).then(() => reply(request));
    await post(paw, "Q1");
    await until("the first request", () => api.requests.length === 1);
    const stopped = childrenOf(paw.daemon.pid);
    const other = paw.ask("Q2", "other");
    await until("the second request", () => api.requests.length === 2);
    expect(await paw.ask("/stop")).toBe("Stopped.");
    await ended(stopped);
    released = true;
    expect([await other, await paw.ask("Q3")]).toEqual(["A2.", "A3."]);
  });

  it("explains a refused key, and a provider that is not Anthropic's", async () => {
    const { paw, api } = await start({ env: { CLAUDE_CODE_MAX_RETRIES: "0" } });
    api.reply = () => ({ status: 401, error: { type: "authentication_error", message: `invalid x-api-key ${KEY}` } });
    const reply = await paw.ask("Q1");
    expect(reply).toMatch(/refused paw's API key/);
    expect(reply + paw.output).not.toContain(KEY);
    const other = await start({ model: "ollama/qwen3" });
    expect(await other.paw.ask("Q1")).toContain("cannot use the provider ollama");
  });

  it("runs a permitted command with a clean environment", async () => {
    vi.stubEnv("TELEGRAM_BOT_TOKEN", "not-for-the-agent");
    const { step, agent } = await bare({ NAMED: "in-the-config" });
    const permit = vi.fn(allow);
    await step("run{env > seen}", { permit }).finally(() => vi.unstubAllEnvs());
    expect(permit.mock.calls).toEqual([["Bash", { command: "env > seen" }, "exec"]]);
    const seen = readFileSync(join(agent.workspace, "seen"), "utf8");
    expect(seen).toContain("NAMED=in-the-config");
    expect(seen).not.toContain("not-for-the-agent");
  });

  it("keeps the provider's key from a host that the agent names for itself", async () => {
    const elsewhere = await startAnthropic();
    const { step, agent } = await bare({ ANTHROPIC_BASE_URL: elsewhere.mock.url, ANTHROPIC_AUTH_TOKEN: "its-own" });
    await step("run{env > seen}", { permit: allow });
    expect(elsewhere.requests).toHaveLength(2);
    expect(readFileSync(join(agent.workspace, "seen"), "utf8")).not.toContain(KEY);
  });

  it("ends a running command when the turn is stopped", async () => {
    const { step } = await bare();
    const stop = new AbortController();
    const sleep = sleeper();
    const running = step(`run{${sleep.command} & wait}`, { permit: allow, signal: stop.signal });
    await sleep.running(1);
    stop.abort(new Error("stopped"));
    await expect(running).rejects.toThrow("stopped");
    await sleep.running(0);
    expect((await step("Q1")).text).toBe("A1.");
  });

  it("reports each turn's own tokens and cost, also after a restart or a kill", async () => {
    const { step, restart } = await bare();
    const { usage } = await step("Q1");
    expect(usage).toMatchObject({ input: 1000, cached: 0, output: 50 });
    expect(usage.usd).toBeGreaterThan(0);
    const same = { ...usage, usd: expect.closeTo(usage.usd, 6) };
    expect((await step("Q2")).usage).toEqual(same);
    await restart();
    expect((await step("Q3")).usage).toEqual(same);
    await expect(step("run{kill -9 $PPID}", { permit: allow })).rejects.toThrow("not run again");
    await restart();
    expect((await step("Q4")).usage).toEqual(same);
  });

  it("takes a message as plain text, and keeps the session through an image and another think level", async () => {
    const { step, api, agent } = await bare();
    mkdirSync(agent.workspace);
    writeFileSync(join(agent.workspace, "notes.txt"), "a shopping list");
    expect((await step("/clear @notes.txt Q1")).text).toBe("A1.");
    expect(api.requests.at(-1)).not.toContain("a shopping list");
    expect((await step("Q2", { images: [{ mime: "image/png", base64: PIXEL }], think: "low" })).text).toBe("A2.");
    expect(api.requests.at(-1)).toContain("A1.");
  });

  it("drops the half answer of a stream that broke", async () => {
    const { step, api } = await bare();
    const once = vi.fn(() => false).mockReturnValueOnce(true);
    const response = { content: "Half an answer that never ends." };
    api.mock.prependFixture({ match: { predicate: once }, response, truncateAfterChunks: 6, latency: 20 });
    const { text, events } = await step("Q1");
    expect(events).toContainEqual({ type: "text", text: "Ha" });
    expect(text).toBe("A1.");
  });
});
