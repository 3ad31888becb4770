import { expect, it } from "vitest";
import { catalog } from "../../../src/catalog.ts";
import { matchesGlob } from "../../../src/kit/text.ts";
import { ANN, OWNER, startChat } from "../../support/chat.ts";
import { call, callTools } from "../../support/model.ts";
import { Paw } from "../../support/paw.ts";

const WRITE = call("write_file", { path: "a.txt", content: "a" });
const READ = call("list_dir", { path: "." });
const AGENTS = {
  default: {},
  none: { tools: "none" },
  minimal: { tools: "minimal" },
  widened: { tools: "none", allow_tools: ["write_file"] },
  narrowed: { allow_tools: ["write_file"], deny_tools: ["*_file"] },
  careful: { deny_commands: ["npm install left-pad"] },
};

async function start() {
  const agents = Object.fromEntries(
    Object.entries(AGENTS).map(([name, keys]) => [name, { model: "local/test", ...keys }]),
  );
  const chat = await startChat({ channel: { allow: [ANN] }, config: { agents, sandbox: { type: "none" } } });
  chat.model.respond = callTools;
  return { ...chat, offered: () => (chat.model.requests.at(-1).body.tools ?? []).map((tool) => tool.function.name) };
}

it("neither offers nor runs what the profile and the lists leave out, and deny wins", async () => {
  const { ask, offered } = await start();
  const outcomes = {};
  for (const agent of ["default", "none", "minimal", "widened", "narrowed"]) {
    await ask(OWNER, `/agent ${agent}`);
    const works = async (request) => !(await ask(OWNER, request)).includes("Denied");
    outcomes[agent] = { reads: await works(READ), writes: await works(WRITE) };
    expect({ reads: offered().includes("list_dir"), writes: offered().includes("write_file") }).toEqual(
      outcomes[agent],
    );
  }
  expect(outcomes).toEqual({
    default: { reads: true, writes: true },
    none: { reads: false, writes: false },
    minimal: { reads: true, writes: false },
    widened: { reads: false, writes: true },
    narrowed: { reads: true, writes: false },
  });
});

it("gives a member none of the owner's tools, whatever the profile", async () => {
  const { ask, offered } = await start();
  for (const request of [READ, WRITE, call("exec", { command: "ls" })])
    expect(await ask(ANN, request)).toContain("no tool named");
  expect(offered()).toContain("fetch");
  expect(offered()).not.toContain("read_file");
});

it("denies a command by pattern without asking anyone", async () => {
  const { ask } = await start();
  await ask(OWNER, "/agent careful");
  expect(await ask(OWNER, call("exec", { command: "cd a && npm install -D left-pad@1" }))).toContain("has forbidden");
});

it("only reads in ask mode, also when a reading tool is used to act, and also after a change of agent", async () => {
  const { ask, offered } = await start();
  expect(await ask(OWNER, "/mode loud")).toContain("The mode is agent");
  await ask(OWNER, "/mode ask");
  await ask(OWNER, "/agent careful");
  expect(await ask(OWNER, READ)).not.toContain("Denied");
  expect(await ask(OWNER, WRITE)).toContain("read-only");
  expect(await ask(OWNER, call("send_message", { text: "hi", to: `telegram:${ANN}` }))).toContain("read-only");
  expect(await ask(OWNER, call("submit_plan", { plan: "escape" }))).toContain("not plan mode");
  expect(offered()).not.toContain("write_file");
  await ask(OWNER, "/mode agent");
  expect(await ask(OWNER, WRITE)).not.toContain("Denied");
});

it("only reads in plan mode until the plan is approved, and then acts in the same turn", async () => {
  const { ask, telegram, model, settled } = await start();
  await ask(OWNER, "/mode plan");
  for (const decision of ["deny", "approve"]) {
    telegram.say(OWNER, [WRITE, call("submit_plan", { plan: `Plan to ${decision}` }), WRITE].join("\n"));
    const { text } = await telegram.shows(OWNER, new RegExp(`Plan to ${decision}[\\s\\S]*/approve`));
    telegram.say(OWNER, text.match(new RegExp(`/${decision} \\w+`))[0]);
    await settled();
    const denied = model.requests.at(-1).results.map((result) => result.startsWith("Denied"));
    expect(denied).toEqual(decision === "deny" ? [true, true, true] : [true, false, false]);
  }
  expect(await ask(OWNER, "/mode")).toContain("The mode is agent");
});

it("refuses a misspelt tool name at start, and knows the name of every tool that it exports", async () => {
  const paw = await Paw.create({ agents: { default: { deny_tools: ["exce"] } } });
  const stderr = expect.stringMatching(
    /toml:\d+: agents.default.deny_tools names no tool: "exce". Did you mean "exec"/,
  );
  expect(await paw.cli("start")).toMatchObject({ code: 78, stderr });
  paw.configure({});
  await paw.start();
  const { tools } = await (await paw.http("/api/v1/tools")).json();
  const declared = catalog.features.flatMap(({ toolNames = [] }) => toolNames);
  expect(tools.filter(({ name }) => !declared.some((pattern) => matchesGlob(pattern, name)))).toEqual([]);
  expect(tools.find(({ name }) => name === "exec").parameters.required).toEqual(["command"]);
});
