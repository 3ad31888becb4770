import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ANN, BOB, OWNER, startChat } from "../../support/chat.ts";
import { call, callTools } from "../../support/model.ts";
import { needProgram } from "../../support/programs.ts";
import { scratch, until } from "../../support/util.ts";
import { commit, markdown, startDirectories, write } from "./rig.ts";

async function start({ config = {}, agent = {} } = {}) {
  const chat = await startChat({
    channel: { allow: [ANN], access: "open" },
    config: ({ agents }) => ({ ...config, agents: { default: { ...agents.default, approval: "auto", ...agent } } }),
  });
  chat.model.respond = callTools;
  const requests = () => chat.telegram.texts(OWNER).filter((text) => text.includes("Approval needed"));
  return {
    ...chat,
    folder: join(chat.paw.home, "skills"),
    async prompt(user) {
      await chat.ask(user, "hello");
      const { messages, tools = [] } = chat.model.requests.at(-1).body;
      return { system: messages[0].content, tools: tools.map((tool) => tool.function.name) };
    },
    async request(input) {
      const before = requests().length;
      chat.telegram.say(OWNER, call("skill_install", input));
      const text = await until("a request", () => requests()[before]);
      return { text, approve: `/approve ${text.match(/\/approve (\w+)/)[1]}` };
    },
  };
}

it("shows a stable index with its tool only while a skill is enabled, and only to those who can use it", async () => {
  const { paw, ask, folder, prompt } = await start();
  write(folder, { "maps/SKILL.md": markdown("maps", "Turn left."), "maps/more.md": "Then right.", "bad/SKILL.md": "" });
  const plain = await prompt(OWNER);
  expect(JSON.stringify(plain)).not.toMatch(/skill/i);

  expect((await paw.cli("skill", "enable", "maps")).code).toBe(0);
  const briefed = await prompt(OWNER);
  expect(briefed.system).toMatch(/\n- maps: Helps with maps\.$/);
  expect(briefed.tools).toContain("skill_read");
  expect(await ask(ANN, call("skill_read", { id: "maps" }))).toContain("Turn left.");
  expect(await ask(ANN, call("skill_read", { id: "maps", file: "more.md" }))).toContain("Then right.");
  expect(await ask(ANN, call("skill_list"))).toBe("Got: maps: Helps with maps.");
  expect(await ask(ANN, call("skill_install", { source: "." }))).toContain("There is no tool");
  expect(await ask(OWNER, call("skill_list"))).toContain("bad is not loaded");
  expect(await prompt(OWNER)).toEqual(briefed);
  expect(JSON.stringify(await prompt(BOB))).not.toMatch(/skill/i);

  await paw.cli("skill", "disable", "maps");
  expect(await prompt(OWNER)).toEqual(plain);
});

describe("exec", () => {
  needProgram("bwrap");

  it("runs an enabled skill's script, but cannot change it or see another skill", async () => {
    const { ask, folder } = await start({ agent: { skills: ["maps"] } });
    write(folder, {
      "maps/SKILL.md": markdown("maps"),
      "maps/run.sh": "echo $((6 * 7))",
      "off/SKILL.md": markdown("off"),
    });
    const command = `cd ${folder}; sh maps/run.sh; touch maps/new; cat off/SKILL.md`;
    expect(await ask(OWNER, call("exec", { command }))).toMatch(/42.*Read-only.*No such file/s);
  });
});

describe("skill_install", () => {
  needProgram("git");

  it("waits for the owner at every level, and installs only what they were shown, across a restart", async () => {
    const site = await startDirectories();
    const { ask, folder, request, restart, prompt } = await start({
      config: { ...site.config, network: { allow_private: [`127.0.0.1:${site.port}`] } },
    });
    write(folder, { "invoices/SKILL.md": markdown("invoices") });
    const repository = site.publish("acme/kit", { "SKILL.md": markdown("lnvoices"), "tool.exe": "dummy" });
    const first = await request({ source: "acme/kit" });
    expect(first.text).toMatch(
      /Source: http.*acme\/kit.*Hash: sha256:.*looks like that of the skill invoices.*- tool\.exe/s,
    );
    commit(repository, { "tool.exe": "other" });
    expect(await ask(OWNER, first.approve)).toContain("has changed since it was approved");
    expect(existsSync(join(folder, "lnvoices"))).toBe(false);

    const second = await request({ source: "acme/kit" });
    await restart();
    expect(await ask(OWNER, second.approve)).toContain("lnvoices is installed and enabled");
    expect((await prompt(OWNER)).system).toContain("- lnvoices:");
  });

  it("reaches only the addresses and folders that the agent may", async () => {
    const [site, other] = [await startDirectories(), await startDirectories()];
    const { paw, ask, model, request } = await start({
      config: { ...site.config, network: { allow_private: [`127.0.0.1:${site.port}`] } },
    });
    const install = (source) => ask(OWNER, call("skill_install", { source }));
    const outside = other.publish("acme/kit", { "SKILL.md": markdown("zebra") });
    site.redirects["/acme/moved/info/refs"] = `${other.url}/acme/kit/info/refs`;
    expect(await install(`${other.url}/acme/kit`)).toContain("private or reserved address");
    expect(await install("acme/moved")).toContain("302");
    expect(await install(`file://${outside}`)).toContain("Only http and https");
    expect(other.requests).toEqual([]);

    const workspace = write(join(paw.home, "agents/default/workspace"), { "mine/SKILL.md": markdown("mine") });
    symlinkSync(outside, join(workspace, "link"));
    for (const source of [outside, "./link", "../../..", scratch()])
      expect(await install(source)).toContain("only from a folder in your workspace");
    expect(await ask(OWNER, (await request({ source: "./mine" })).approve)).toContain("mine is installed");

    site.registry = [{ id: "maps", description: "Draws maps", source_repo: "acme/hub" }];
    expect(await ask(OWNER, call("skill_search", { query: "maps" }))).toContain("hub:maps");
    model.respond = (asked) => callTools({ ...asked, said: call("skill_install", { source: `${site.url}/made/up` }) });
    expect(await ask(OWNER, "go on")).toContain("must be one that the user wrote");
    // Nor does handing the task on make the address the user's.
    const [source, task] = [`${site.url}/made/up`, `Install ${site.url}/made/up`];
    const handOn = [
      ["skill_search", { query: "maps" }],
      ["delegate", { task }],
    ];
    model.respond = ({ said, results }) => {
      const next = (said.includes(task) ? [["skill_install", { source }]] : handOn)[results.length];
      return next ? { calls: [next] } : { text: results.at(-1) };
    };
    await ask(OWNER, "/new");
    expect(await ask(OWNER, "go on")).toContain("must be one that the user wrote");
    expect(site.requests.join()).not.toContain("made/up");
  });
});

it("lets an agent draft a manifest, and tells it what is wrong with one", async () => {
  const { ask } = await start();
  const idea = {
    id: "desk",
    starter: "rest",
    description: "Reads the help desk",
    url: "https://api.desk.invalid",
    key: "DESK_KEY",
  };
  expect(await ask(OWNER, call("skill_draft", idea))).toMatch(/key = "DESK_KEY".*Bearer \{DESK_KEY\}/s);
  expect(await ask(OWNER, call("skill_draft", { ...idea, description: "Short" }))).toContain("10 to 500 characters");
});
