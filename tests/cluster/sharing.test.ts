import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { deferred } from "../../src/kit/time.ts";
import { watch } from "../core/rig.ts";
import { answer } from "../support/model.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { never, sleep, until } from "../support/util.ts";
import { conflicts, holds, OWNER, questions, startNodes } from "./rig.ts";

describe.skipIf(noPostgres)("two nodes", () => {
  const postgres = usePostgres();
  const start = async (options = {}) => startNodes(await postgres.database(), options);

  it("share the turns, keep each chat in order, and poll with one of them", async () => {
    const { telegram, model, nodes } = await start({ config: { limits: { concurrent_turns: 2 } } });
    model.respond = (request) => sleep(50).then(() => answer(request));
    const chats = questions(telegram);
    chats.ask(48);
    expect(await chats.answers()).toEqual(chats.expected);
    expect(model.requests).toHaveLength(48);
    expect(new Set(model.requests.map(({ body }) => body.model))).toEqual(new Set(["node0", "node1"]));
    expect(conflicts(telegram)).toEqual([]);
    expect([await holds(nodes[0]), await holds(nodes[1])]).toEqual([true, false]);
    expect((await nodes[1].status()).channels).toEqual((await nodes[0].status()).channels);
    expect((await nodes[1].http("/readyz")).status).toBe(200);
    expect((await nodes[1].cli("status")).stdout).toMatch(/^node +\S+ +.*channel:telegram/m);
    for (const paw of nodes) expect(paw.output).not.toMatch(/"level":"(warn|error)"/);
  });

  it("show each other's activity, and drafts of any length", async () => {
    const { model, nodes } = await start();
    const long = "Grüße 🐾 ".repeat(3000);
    const seen = deferred();
    model.respond = () => ({
      pieces: (async function* () {
        yield `${long}!`;
        await seen.promise;
      })(),
    });
    const events = await watch(nodes[0]);
    const { body } = await nodes[0].http("/api/v1/chats/test");
    const reply = nodes[1].ask("Q1");
    let streamed = "";
    for await (const text of body.pipeThrough(new TextDecoderStream())) {
      streamed += text;
      if (streamed.includes(`${long}!`)) break;
    }
    expect(streamed).toContain('"type":"draft"');
    seen.resolve();
    expect(await reply).toBe(`${long}!`);
    const done = await until("the event", () => events.find(({ type }) => type === "turn_complete"));
    expect(done.node).toBe((await nodes[1].status()).nodes.find(({ self }) => self).id);
  });

  it("stop a turn that runs on the other", async () => {
    const { model, nodes } = await start();
    model.respond = () => never;
    const cut = deferred();
    model.server.on("request", (_request, response) => response.once("close", cut.resolve));
    await nodes[1].http("/api/v1/messages", { chat: "test", text: "Q1" });
    await until("the model call", () => model.requests.length > 0);
    expect(await nodes[0].ask("/stop")).toMatch(/stopped/i);
    await cut.promise;
  });

  it("take a webhook on the node that does not hold its channel", async () => {
    const token = "canary-webhook-token";
    const { nodes } = await start({ config: { channels: { webhook: { token } } } });
    expect(await holds(nodes[1], "webhook")).toBe(false);
    const headers = { authorization: `Bearer ${token}` };
    const response = await nodes[1].http("/hooks/webhook", { chat: "c", text: "Q7", wait: true }, { headers });
    expect((await response.json()).reply).toBe("A7.");
  });

  it("agree on when a reply is due although one's clock is ahead", async () => {
    const ahead = { NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "clock-ahead.cjs"))}` };
    const { telegram, model, nodes } = await start({
      config: { limits: { concurrent_turns: 1 } },
      prepare: (_paw, at) => (at === 1 ? ahead : {}),
    });
    expect(nodes[1].output).toContain("clock is 10 min from PostgreSQL's");
    model.respond = (request) => (request.said === "Q0" ? never : answer(request));
    telegram.say(OWNER + 1, "Q0");
    await until("the first node to be busy", () => model.requests.length > 0);
    telegram.say(OWNER, "Q1");
    await telegram.shows(OWNER, /A1/);
    expect(model.requests.map(({ body }) => body.model)).toEqual(["node0", "node1"]);
    expect(await holds(nodes[0])).toBe(true);
  });

  it("both warn when their server tokens differ, and show neither", async () => {
    const url = await postgres.database();
    const { nodes } = await startNodes(url);
    await nodes[1].stop();
    const token = "canary-another-server-token";
    nodes[1].configure({ store: { url }, server: { token } });
    await nodes[1].start();
    for (const paw of nodes) await until("a warning", () => /differ in the server token/.test(paw.output));
    expect(nodes[0].output + nodes[1].output).not.toContain("canary");
  });
});
