import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { expect, it } from "vitest";
import { SkillServers } from "../../../src/features/mcp/skill-servers.ts";
import { call, callTools, Model } from "../../support/model.ts";
import { Paw } from "../../support/paw.ts";
import { childrenOf } from "../../support/processes.ts";
import { needProgram } from "../../support/programs.ts";
import { json, scratch, serve, until } from "../../support/util.ts";
import { here } from "./rig.ts";

needProgram("bwrap");

async function create(servers, config = {}) {
  const model = await Model.start();
  model.respond = callTools;
  const agent = {
    model: "local/test",
    approval: "auto",
    skills: Object.keys(servers),
    deny_tools: [`mcp_${Object.keys(servers)[0]}_crash`],
  };
  const paw = await Paw.create({ ...model.config, agents: { default: agent }, ...config });
  for (const [id, tables] of Object.entries(servers)) {
    const folder = join(paw.home, "skills", id);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const skill = { id, name: id, version: "1.0.0", author: "a", category: "api", description: "Serves some tools" };
    writeFileSync(join(folder, "pawz-skill.toml"), stringify({ skill, ...tables }));
    copyFileSync(here("double.mjs"), join(folder, "server.mjs"));
  }
  return paw;
}

it("runs a skill's server in the sandbox, with its own secrets and for as long as they are granted", async () => {
  const outside = join(scratch(), "private.txt");
  writeFileSync(outside, "canary-private-file");
  const paw = await create({
    notes: {
      credentials: [{ key: "NOTES_KEY", label: "Key", required: true }],
      mcp: { command: "node", args: ["server.mjs", "/tmp/diary"], env: { OWN: "a {NOTES_KEY}", OTHER: "{OTHER_KEY}" } },
    },
    nosy: { mcp: { command: "sh", args: ["-c", 'cat "$0" >&2', outside] } },
  });
  await paw.start();
  await paw.http("/api/v1/secrets", { name: "OTHER_KEY", value: "canary-other-key" });
  await paw.http("/api/v1/secrets", { name: "NOTES_KEY", value: "canary-notes-key" });
  expect(await paw.ask(call("mcp_notes_env"))).toContain("not granted");

  expect((await paw.cli("skill", "grant", "notes", "NOTES_KEY")).code).toBe(0);
  const seen = await paw.ask(call("mcp_notes_env"));
  for (const part of ['"OWN":"a [redacted]"', '"OTHER":"{OTHER_KEY}"', '"NOTES_KEY":"[redacted]"'])
    expect(seen).toContain(part);
  expect(await paw.ask(call("mcp_notes_crash"))).toContain("switched");
  expect(await paw.ask(call("mcp_nosy_any"))).toContain("No such file");

  expect(childrenOf(paw.daemon.pid)).not.toEqual([]);
  await paw.cli("secret", "remove", "NOTES_KEY");
  await until("the server to end", () => childrenOf(paw.daemon.pid).length === 0);
  expect(await paw.ask(call("mcp_notes_env"))).toContain("cannot be used");
  await paw.cli("skill", "disable", "notes");
  expect(await paw.ask(call("mcp_notes_env"))).toContain("no tool named");
});

it("puts a skill's url before the network guard", async () => {
  const hits = [];
  const listener = (name) => serve((_, response) => json(response, 401, hits.push(name)));
  const [listed, unlisted] = [await listener("listed"), await listener("unlisted")];
  const paw = await create(
    { listed: { mcp: { url: listed.url } }, unlisted: { mcp: { url: unlisted.url } } },
    { network: { allow_private: [`127.0.0.1:${listed.port}`] } },
  );
  await paw.start();
  expect(await paw.ask(call("mcp_unlisted_any"))).toContain("private or reserved");
  expect(await paw.ask(call("mcp_listed_any"))).toContain("HTTP 401");
  expect(new Set(hits)).toEqual(new Set(["listed"]));
});

it("warns once of a skill's server whose name is taken", () => {
  const warnings = [];
  const servers = new SkillServers({ config: { mcp: { notes: {} } }, log: { warn: (text) => warnings.push(text) } });
  const skills = [{ id: "notes", mcp: { url: "http://127.0.0.1" } }];
  expect([servers.of(skills), servers.of(skills)]).toEqual([[], []]);
  expect(warnings).toEqual([expect.stringContaining("too like notes")]);
});
