// How an ACP agent's processes start and end, through the built daemon.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { packagePath } from "../../../src/kit/package.ts";
import { Paw } from "../../support/paw.ts";
import { childrenOf, ended, isRunning, pidOf } from "../../support/processes.ts";
import { SQLITE } from "../../support/store.ts";
import { until } from "../../support/util.ts";
import { activity, post } from "../outside/support.ts";
import { acpDouble, RESUMES, startWithDouble } from "./rig.ts";

const KEY = "canary-key-for-the-agent";
const reference = (name) => `\${${name}}`;

it("runs in the workspace, with only the usual variables and those that the config names", async () => {
  const { paw, agent } = await startWithDouble({
    settings: { env: { AGENT_KEY: reference("GIVEN") } },
    env: { GIVEN: KEY, OPENAI_API_KEY: "not-for-the-agent", LANG: "C.UTF-8" },
  });
  expect(await paw.ask("leak")).toBe("The key is [redacted].");
  const [{ env, cwd }] = agent.notes("start");
  expect(env).toEqual({
    PATH: expect.stringContaining("/usr/bin"),
    PWD: cwd,
    HOME: join(paw.home, "agents/default/home"),
    LANG: "C.UTF-8",
    AGENT_KEY: KEY,
    ...agent.settings.env,
  });
  expect(cwd).toBe(join(paw.home, "agents/default/workspace"));
});

it("sees none of paw's files, and keeps a home of its own across a restart", async () => {
  const { paw, agent } = await startWithDouble();
  writeFileSync(join(paw.home, "secret"), "");
  const paths = JSON.stringify([paw.configFile, join(paw.home, "secret"), `/proc/${process.pid}`]);
  const look = async (sandbox) => {
    await paw.stop();
    const env = { ...agent.settings.env, LOOK_FOR: paths };
    paw.configure({ sandbox, agents: { default: { backend: "acp", ...agent.settings, env } } });
    await paw.start();
    return paw.ask("survey");
  };
  expect([await look({}), await look({})]).toEqual(["Visit 1 sees 0.", "Visit 2 sees 0."]);
  expect(await look({ type: "none" })).toBe("Visit 1 sees 3.");
});

it("is not started without a sandbox", async () => {
  const { paw, agent } = await startWithDouble({ env: { PATH: "/nowhere" } });
  expect(await paw.ask("one")).toMatch(/not started.*apt install bubblewrap.*type = "none"/);
  expect(agent.notes("start")).toEqual([]);
});

it("ends one conversation's work on /stop, children included, and no other's", async () => {
  const { paw, agent } = await startWithDouble();
  await post(paw, "hang");
  await agent.noted("working");
  const stopped = agent.pids();
  const other = paw.ask("wait", "other");
  await agent.noted("working", 2);
  expect(await paw.ask("/stop")).toBe("Stopped.");
  await ended(stopped);
  expect(agent.notes("session/cancel")).toMatchObject([{ pid: stopped[0] }]);
  writeFileSync(join(agent.folder, "go"), "");
  expect(await other).toBe("Waited.");
  expect(await paw.ask("two")).toBe("Heard hang, two.");
});

it("kills an agent that ignores both the cancellation and SIGTERM, before starting its successor", async () => {
  const { paw, agent } = await startWithDouble({ quirks: { ...RESUMES, stubborn: true } });
  await post(paw, "hang");
  await agent.noted("working");
  const stopped = agent.pids();
  await paw.ask("/stop");
  expect(await paw.ask("two")).toBe("Heard hang, two.");
  expect(stopped.filter(isRunning)).toEqual([]);
  // Not even paw's own death leaves it behind.
  await paw.kill();
  await ended(agent.pids());
});

it("ends an idle agent with its children, and resumes it for the next message", async () => {
  const { paw, agent } = await startWithDouble({ settings: { idle_seconds: 1 } });
  await paw.ask("spawn");
  await ended(agent.pids());
  expect(await paw.ask("two")).toBe("Heard spawn, two.");
});

it("leaves no process behind when paw stops", async () => {
  const { paw, agent } = await startWithDouble();
  await Promise.all([paw.ask("spawn", "a"), paw.ask("spawn", "b")]);
  expect(agent.pids().filter(isRunning)).toHaveLength(6);
  expect(await paw.stop()).toBe(0);
  await ended(agent.pids());
});

it("makes a conversation wait while every process is busy, then ends an idle one for it", async () => {
  const { paw, agent } = await startWithDouble({ settings: { max_processes: 1 } });
  const events = await activity(paw);
  const first = paw.ask("wait", "a");
  const { pid } = await agent.noted("working");
  const second = paw.ask("one", "b");
  await post(paw, "never", "c");
  await until("all three turns to begin", () => events.filter(({ type }) => type === "thinking").length === 3);
  expect(await paw.ask("/stop", "c")).toBe("Stopped.");
  expect(agent.notes("start")).toHaveLength(1);
  writeFileSync(join(agent.folder, "go"), "");
  expect([await first, await second]).toEqual(["Waited.", "Heard one."]);
  expect(isRunning(pid)).toBe(false);
  expect(agent.prompts()).toHaveLength(2);
});

it("reports an agent that dies at work, with its last words, and does not repeat the run", async () => {
  const { paw, agent } = await startWithDouble();
  const reply = await paw.ask("crash");
  expect(reply).toMatch(/exited with code 3.*not run again.*out of cheese/);
  expect(reply).not.toContain("Half an ans");
  await ended(agent.pids());
  expect(await paw.ask("two")).toBe("Heard crash, two.");
});

it("replaces an agent that died while idle", async () => {
  const { paw, agent } = await startWithDouble();
  await paw.ask("one");
  const [pid] = agent.pids();
  const children = childrenOf(paw.daemon.pid);
  process.kill(pidOf(pid), "SIGKILL");
  await ended([pid, ...children]);
  await paw.status();
  expect(await paw.ask("two")).toBe("Heard one, two.");
});

it.each([
  [{ signedOut: true }, /not signed in.*"env"/],
  [{ version: 2 }, /speaks ACP version 2/],
])("explains an agent that is %o, and ends it", async (quirks, reply) => {
  const { paw, agent } = await startWithDouble({ quirks });
  expect(await paw.ask("one")).toMatch(reply);
  await ended(agent.pids());
});

it.each([
  [["no-such-agent"], /no-such-agent was not found.*full path/],
  [["/nowhere/codex-acp"], /npm install -g @zed-industries\/codex-acp/],
  [["sh", "-c", "echo unknown flag >&2; exit 2"], /did not start: sh exited with code 2\. unknown flag/],
  [["/etc/passwd"], /code 126.*Permission denied/],
  [["sh", "-c", "/opt/elsewhere/agent"], /not found.*add its folder to read/],
])("explains why %j does not start", async (command, reply) => {
  const paw = await Paw.start({ agents: { default: { backend: "acp", command } } });
  expect(await paw.ask("one")).toMatch(reply);
});

it("gives Open Interpreter's install command, and runs `interpreter acp` once it is there", async () => {
  const { command, ...settings } = acpDouble().settings;
  const paw = await Paw.create({
    agents: { default: { backend: "open-interpreter", ...settings } },
    sandbox: { read_only: [packagePath(), packagePath("node_modules")] },
  });
  const bin = join(paw.folder, "bin");
  mkdirSync(bin);
  await paw.start({ PATH: `${bin}:/usr/bin` });
  expect(await paw.ask("one")).toContain("curl -fsSL https://www.openinterpreter.com/install");
  const script = `#!/bin/sh\n[ "$*" = acp ] && exec '${command.join("' '")}'\n`;
  writeFileSync(join(bin, "interpreter"), script, { mode: 0o755 });
  expect(await paw.ask("two")).toBe("Heard two.");
});

it.each([
  [{}, "command is missing"],
  [{ command: [] }, "must start with a program's name"],
  [{ command: "gemini --acp" }, "must be a list"],
  [{ command: ["a"], env: { "A=B": "c" } }, "names of letters"],
  [{ command: ["a"], serves: "all" }, '"owners", "members", "everyone"'],
])("refuses the settings %j", async (settings, message) => {
  const paw = await Paw.create({ agents: { default: { backend: "acp", ...settings } } });
  expect(await paw.cli("config", "check")).toMatchObject({ code: 78, stderr: expect.stringContaining(message) });
});

it("masks a key in the config, and does not need it for a command that runs no agent", async () => {
  const agents = (value) => ({ agents: { default: { backend: "acp", command: ["a"], env: { MY_KEY: value } } } });
  const paw = await Paw.create({ ...agents(KEY), store: SQLITE });
  expect((await paw.cli("config", "check")).stdout).toContain('MY_KEY = "[redacted]"');
  paw.configure(agents(reference("UNSET")));
  expect((await paw.cli("config", "check")).code).toBe(78);
  expect((await paw.cli("access", "list")).code).toBe(0);
});
