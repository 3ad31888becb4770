// What only PostgreSQL can do wrong, and the built daemon on it.
import { describe, expect, it } from "vitest";
import { deferred } from "../../src/kit/time.ts";
import { saveState } from "../../src/store/state.ts";
import { answer, Model } from "../support/model.ts";
import { Paw } from "../support/paw.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { freePort, range, until } from "../support/util.ts";
import { open } from "./rig.ts";

describe.skipIf(noPostgres)("PostgreSQL", () => {
  const postgres = usePostgres();

  async function start() {
    const model = await Model.start();
    const config = { ...model.config, store: { url: await postgres.database() } };
    return { model, config, paw: await Paw.start(config) };
  }

  it("migrates once when two processes open a new database together", async () => {
    const url = await postgres.database();
    const [db] = await Promise.all([open({ url }), open({ url })]);
    expect(await db.all("SELECT name FROM schemas")).toEqual([{ name: "core" }]);
  });

  it.each([
    ["throws", (error) => Promise.reject(error)],
    ["swallows", () => {}],
  ])("runs a deadlocked writer again that %s the error, and its effects once", async (_, onError) => {
    const db = await open({ url: await postgres.database() });
    const holding = { a: deferred(), b: deferred() };
    const committed = [];
    const write = (mine, theirs) =>
      db.write(async (tx) => {
        tx.afterCommit(() => committed.push(mine));
        await saveState(tx, "test", mine, 1);
        holding[mine].resolve();
        await holding[theirs].promise;
        await saveState(tx, "test", theirs, 1).catch(onError);
        await tx.get("SELECT 1");
      });
    await Promise.all([write("a", "b"), write("b", "a")]);
    expect(committed.sort()).toEqual(["a", "b"]);
  });

  it("does not report a commit after a failed statement whose error was swallowed", async () => {
    const db = await open({ url: await postgres.database() });
    await expect(db.write((tx) => tx.get("SELECT 1 / 0").catch(() => {}))).rejects.toThrow("division by zero");
  });

  it("answers many chats at once, each in order, and keeps their history across a kill", async () => {
    const { paw, model } = await start();
    const talk = async (chat) => {
      for (const i of range(4)) await paw.http("/api/v1/messages", { chat, text: `${chat} Q${i}` });
      return paw.ask(`${chat} \0\ud800 Q4`, chat);
    };
    expect(await Promise.all(range(20).map((i) => talk(`chat${i}`)))).toEqual(range(20).map(() => "A4."));
    expect(model.requests).toHaveLength(100);
    await paw.kill();
    await paw.start();
    expect(await paw.ask("Q5", "chat7")).toBe("A5.");
    expect(model.requests.at(-1).raw.match(/\b[QA]\d\b/g)).toEqual(
      range(6)
        .flatMap((i) => [`Q${i}`, `A${i}`])
        .slice(0, -1),
    );
    expect(await paw.ask("/status")).toContain("Dead letters: 0");
    expect(await paw.stop()).toBe(0);
    expect(paw.output).not.toContain('"level":"error"');
  });

  it("runs every listed chat command", async () => {
    const { paw, config } = await start();
    for (const text of ["Q1", "/new", "Q2"]) await paw.ask(text);
    const commands = (await paw.ask("/help")).match(/(?<=^- )\/\w+/gm);
    expect(commands).toContain("/status");
    for (const command of commands) for (const text of [command, `${command} 1`]) await paw.ask(text);
    expect(await postgres.query(config.store.url, "SELECT reason FROM inbox WHERE outcome = 'failed'")).toEqual([]);
  });

  it("acknowledges nothing while the server is away, and then finishes the turn that was running", async () => {
    const { paw, model } = await start();
    const away = deferred();
    model.respond = (request) => away.promise.then(() => answer(request));
    await paw.http("/api/v1/messages", { chat: "test", text: "Q1", key: "first" });
    await until("the model call", () => model.requests.length > 0);
    await postgres.stop();
    away.resolve();
    const statuses = [(await paw.http("/api/v1/messages", { chat: "test", text: "Q2" })).status];
    statuses.push((await paw.http("/readyz")).status);
    await postgres.start();
    expect(statuses).toEqual([503, 503]);
    expect(await paw.ask("Q3")).toBe("A3.");
    expect(model.requests.map(({ said }) => said)).toEqual(["Q1", "Q3"]);
    expect(paw.output).toMatch(/No messages are acknowledged.*PostgreSQL.*works again/s);
  });

  it("names the cause and not the password when the server cannot be reached", async () => {
    const paw = await Paw.create({
      store: { url: `postgres://paw:canary-password@127.0.0.1:${await freePort()}/paw` },
    });
    expect(await paw.cli("start")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/ECONNREFUSED.*store\.url/),
    });
    expect(paw.output).not.toContain("canary-password");
  });
});
