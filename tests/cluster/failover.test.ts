import { describe, expect, it } from "vitest";
import { deferred } from "../../src/kit/time.ts";
import { drained } from "../core/rig.ts";
import { answer } from "../support/model.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { sleep, until } from "../support/util.ts";
import { conflicts, holds, OWNER, questions, startNodes, TAKEOVER_MS } from "./rig.ts";

const withoutRepeats = (chats) => chats.map((texts) => texts.filter((text, at) => text !== texts[at - 1]));

describe.skipIf(noPostgres)("when a node or the database fails", { timeout: 120_000 }, () => {
  const postgres = usePostgres();
  async function start() {
    const url = await postgres.database();
    const rig = await startNodes(url, { config: { limits: { concurrent_turns: 2 } } });
    rig.model.respond = (request) => sleep(100).then(() => answer(request));
    return { ...rig, url, chats: questions(rig.telegram) };
  }

  it("loses and repeats nothing in a rolling restart", async () => {
    const { telegram, model, nodes, chats } = await start();
    for (const [at, paw] of nodes.entries()) {
      const before = model.requests.length;
      chats.ask(18);
      await until("turns to run", () => model.requests.length > before + 3);
      expect(await paw.stop()).toBe(0);
      chats.ask(6);
      await until("the other to hold the channel", () => holds(nodes[1 - at]));
      await paw.start();
    }
    expect(await chats.answers()).toEqual(chats.expected);
    expect(model.requests).toHaveLength(48);
    expect(conflicts(telegram)).toEqual([]);
    expect(nodes[0].output + nodes[1].output).not.toContain("stopped answering");
  });

  it("moves a killed node's turns and channel to the other", async () => {
    const { model, nodes, chats } = await start();
    chats.ask(24);
    await until("turns to run", () => model.requests.length > 5);
    await nodes[0].kill();
    chats.ask(6);
    expect(withoutRepeats(await chats.answers())).toEqual(chats.expected);
    expect((await nodes[1].status()).nodes).toMatchObject([{ self: true }]);
  });

  it("lets a frozen node that wakes neither write nor send, and takes it back in", async () => {
    const { telegram, model, nodes } = await start();
    const [frozen, other] = nodes;
    const woken = deferred();
    model.respond = ({ body }) =>
      body.model === "node0" ? woken.promise.then(() => ({ text: "stale" })) : { text: "fresh" };
    telegram.say(OWNER, "Q1");
    await until("the model call", () => model.requests.length > 0);
    frozen.daemon.kill("SIGSTOP");
    await until("the other's reply", () => telegram.texts(OWNER).length > 0, TAKEOVER_MS);
    woken.resolve();
    frozen.daemon.kill("SIGCONT");
    await until("it to join again", async () => (await other.status()).nodes.length === 2);
    expect(frozen.output).toContain("took this one for dead");
    await drained(other);
    expect(telegram.texts(OWNER)).toEqual(["fresh"]);
    expect([await holds(frozen), await holds(other)]).toEqual([false, true]);

    await other.stop();
    telegram.say(OWNER, "Q2");
    await telegram.shows(OWNER, /stale/);
    expect(model.requests.at(-1).raw).not.toContain("stale");
  });

  it("sends no further part from a node that froze in the middle of a reply", async () => {
    const { telegram, model, nodes } = await start();
    const parts = ["a", "b", "c"].map((letter) => letter.repeat(4000));
    model.respond = () => ({ text: parts.join("\n\n") });
    telegram.after = ({ method }) => {
      if (method === "sendMessage" && telegram.texts(OWNER).length === 1) nodes[0].daemon.kill("SIGSTOP");
    };
    telegram.say(OWNER, "Q1");
    await until("the last part", () => telegram.texts(OWNER).includes(parts[2]), TAKEOVER_MS);
    nodes[0].daemon.kill("SIGCONT");
    await until("it to join again", async () => (await nodes[1].status()).nodes.length === 2);
    // The first part was under way, and so in doubt.
    expect(telegram.texts(OWNER)).toEqual([parts[0], ...parts]);
  });

  it("acknowledges nothing while PostgreSQL is down for longer than a lease, and heals by itself", async () => {
    const { telegram, nodes, chats } = await start();
    await postgres.stop("SIGQUIT");
    chats.ask(12);
    for (const paw of nodes) await until("a red /readyz", async () => (await paw.http("/readyz")).status === 503);
    await sleep(10_000);
    expect(telegram.pending).toHaveLength(12);
    await postgres.start();
    expect(await chats.answers()).toEqual(chats.expected);
    for (const paw of nodes) await until("a green /readyz", async () => (await paw.http("/readyz")).ok);
    expect(conflicts(telegram)).toEqual([]);
    expect(nodes[0].output + nodes[1].output).not.toMatch(/stopped answering|for dead/);
  });
});
