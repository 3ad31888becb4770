// What features must get right when the next step happens on another node.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { drained } from "../core/rig.ts";
import { answer, call, callTools } from "../support/model.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { never, range, serve, sleep, until } from "../support/util.ts";
import { OWNER, startNodes } from "./rig.ts";

const KEY = { PAW_VAULT_KEY: "canary-vault-key-that-all-the-nodes-share" };

describe.skipIf(noPostgres)("features in a cluster", () => {
  const postgres = usePostgres();
  const start = async (options = {}) => startNodes(await postgres.database(), options);

  it("keeps calls that race on two nodes within one cap", async () => {
    const config = { limits: { daily_tokens: 30_000 }, agents: { default: { max_output_tokens: 10_000 } } };
    const { model, nodes } = await start({ config });
    model.respond = () => sleep(100).then(() => ({ text: "Paid.", usage: { input: 1000, output: 9000 } }));
    const replies = await Promise.all(range(10).map((chat) => nodes[chat % 2].ask("Q1", `chat${chat}`)));
    expect(replies.filter((reply) => reply === "Paid.")).toHaveLength(3);
    expect(replies.filter((reply) => reply.includes("daily_tokens"))).toHaveLength(7);
  });

  it("takes an approval on another node than the one that asked, even once that has gone", async () => {
    const { telegram, model, nodes } = await start({ config: { agents: { default: { approval: "ask" } } } });
    model.respond = callTools;
    telegram.say(OWNER, call("write_file", { path: "a.txt", content: "hi" }));
    const [command] = (await telegram.shows(OWNER, /\/approve \w+/)).text.match(/\/approve \w+/);
    await nodes[0].stop();
    telegram.say(OWNER, command);
    await telegram.shows(OWNER, /^Got: .*a\.txt/);
    expect(model.requests.map(({ body }) => body.model)).toEqual(["node0", "node1"]);
  });

  it("fires each schedule once", async () => {
    const { telegram, model, nodes } = await start({ count: 3 });
    const at = new Date(Date.now() + 5000).toISOString();
    const calls = range(8).map((n) => ["schedule", { prompt: `Q${n}`, at }]);
    model.respond = (request) =>
      request.said !== "Remind me" ? answer(request) : request.results.length > 0 ? { text: "Set." } : { calls };
    telegram.say(OWNER, "Remind me");
    await until("the reminders", () => telegram.texts(OWNER).length > 8);
    await drained(nodes[0]);
    expect(telegram.texts(OWNER).join(" ").match(/A\d/g).sort()).toEqual(range(8).map((n) => `A${n}`));
  });

  it("fetches an attachment on a node that does not hold its channel", async () => {
    const { telegram, model } = await start({ config: { limits: { concurrent_turns: 1 } } });
    model.respond = ({ said }) => (said === "Q0" ? never : { text: said });
    telegram.say(OWNER + 1, "Q0");
    await until("the first node to be busy", () => model.requests.length > 0);
    telegram.files.set("f1", Buffer.from("the file's words"));
    telegram.say(OWNER, undefined, { document: { file_id: "f1", file_name: "a.txt", mime_type: "text/plain" } });
    await telegram.shows(OWNER, /the file's words/);
    expect(model.requests.at(-1).body.model).toBe("node1");
  });

  it("does not post a reply to reply_url that another node gave in its response", async () => {
    const posted = [];
    const { url } = await serve((_request, response, body) => posted.push(JSON.parse(body)) && response.end());
    const token = "canary-webhook-token";
    const { nodes } = await start({ config: { channels: { webhook: { token, reply_url: url } } } });
    const post = (body) =>
      nodes[1].http("/hooks/webhook", { chat: "c", ...body }, { headers: { authorization: `Bearer ${token}` } });
    expect((await (await post({ text: "Q1", wait: true })).json()).reply).toBe("A1.");
    await post({ text: "Q2" });
    await until("the second reply", () => posted.length > 0);
    expect(JSON.stringify(posted)).toContain("A2.");
    expect(JSON.stringify(posted)).not.toContain("A1.");
  });

  it("redacts a secret that was stored on another node, and refuses a node that cannot open it", async () => {
    const { model, nodes } = await start({ prepare: () => KEY });
    const value = "canary-value-in-the-vault";
    await nodes[0].http("/api/v1/secrets", { name: "SOME_KEY", value });
    model.respond = () => ({ text: value });
    await until("the other node to redact it", async () => (await nodes[1].ask("Q1")) === "[redacted]");
    await nodes[1].stop();
    expect(await nodes[1].cli("start")).toMatchObject({ code: 1, stderr: expect.stringContaining("PAW_VAULT_KEY") });
  });

  it("warns of each thing that two nodes do not share, and starts all the same", async () => {
    const prepare = ({ home }, at) => {
      for (const file of ["agents/default/SOUL.md", "agents/default/workspace/notes.txt", "skills/mine/SKILL.md"]) {
        mkdirSync(join(home, file, ".."), { recursive: true });
        writeFileSync(join(home, file), `of node ${at}`);
      }
      return at === 0 ? KEY : {};
    };
    const { nodes } = await start({ prepare });
    const warning = await until("the warning", () => nodes[1].output.match(/differ in (.*?)\. /)?.[1]);
    expect(warning.split(", ").sort()).toEqual([
      "the identity files",
      "the skills",
      "the vault's key",
      "the workspaces",
    ]);
  });
});
