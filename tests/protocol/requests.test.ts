import { describe, expect, it } from "vitest";
import { finalMessage } from "../../src/contracts/message.ts";
import { newId } from "../../src/kit/id.ts";
import { call, holdBack, MODEL_KEY } from "../support/model.ts";
import { sql } from "../support/store.ts";
import { range, until } from "../support/util.ts";
import { connect, useDaemon } from "./rig.ts";

const daemon = useDaemon();

describe("a line", () => {
  it.each([
    ["not json", "invalid", /JSON object/],
    ["[1]", "invalid", /JSON object/],
    ['{"type":"dance"}', "invalid", /prompt/],
    ['{"type":"prompt","text":" "}', "invalid", /text/],
    ['{"type":"prompt","text":"hi","caht":"x"}', "invalid", /caht/],
    ['{"type":"history","conversation":"api:a\\u0000"}', "invalid", /CHANNEL:CHAT/],
    ['{"type":"history","chat":"never used"}', "not_found", /never used/],
    ['{"type":"decide","code":"NOPE","decision":"approve"}', "conflict", /No request/],
    [" ".repeat(2 ** 20).concat("{}"), "limit", /1 MiB/],
  ])("that is bad (%#) gets an error, and the next is answered", async (line, code, message) => {
    const { socket, frames, hears } = await connect(daemon.paw);
    socket.send(`${line}\r\n\n{"type":"ping","id":"next"}\n`);
    await hears("next", "pong");
    expect(frames).toEqual([
      { type: "error", code, message: expect.stringMatching(message) },
      { type: "pong", id: "next" },
    ]);
  });
});

describe("a prompt", () => {
  it("streams, and ends with the whole reply and no secret", async () => {
    const release = holdBack(daemon.model, "The first half of this answer, ", `and ${MODEL_KEY}.`);
    const client = await connect(daemon.paw);
    const id = client.send({ type: "prompt", chat: "stream", text: "hi" });
    await client.hears(id, "draft", ({ text }) => text.includes("The first half"));
    release();
    const done = await client.hears(id, "done");
    expect(done).toMatchObject({ outcome: "answered", reply: expect.stringContaining("this answer, and") });
    expect(client.of(id)[0]).toEqual({ type: "accepted", id, turn: done.turn, conversation: "api:stream" });
    expect((await client.hears(id, "line")).line.text).toBe(done.reply);
    await client.hears(id, "event", ({ event }) => event.type === "thinking");
    expect(JSON.stringify(client.frames)).not.toContain(MODEL_KEY);
  });

  it("keeps its place among others, and hears only of its own turn", async () => {
    const client = await connect(daemon.paw);
    const ids = range(20).map((n) => client.send({ type: "prompt", chat: "many", text: `Q${n}` }));
    for (const [n, id] of ids.entries()) {
      await client.hears(id, "done");
      expect(client.of(id).flatMap(({ line }) => line?.text ?? [])).toEqual([`A${n}.`]);
    }
    expect(client.frames.flatMap(({ reply }) => reply ?? [])).toEqual(range(20).map((n) => `A${n}.`));
  });

  it("ends when it is a command that acts on arrival", async () => {
    const client = await connect(daemon.paw);
    const done = await client.hears(client.send({ type: "prompt", text: "/help" }), "done");
    expect(done.reply).toContain("/stop");
  });

  it("can be aborted", async () => {
    holdBack(daemon.model, "A start that never ends, ", "ever");
    const client = await connect(daemon.paw);
    const id = client.send({ type: "prompt", chat: "abort", text: "hi" });
    await client.hears(id, "draft", ({ text }) => text);
    expect(await client.ask({ type: "abort", chat: "other" })).toMatchObject({ stopped: false });
    expect(await client.ask({ type: "abort", conversation: "api:abort" })).toMatchObject({ stopped: true });
    expect(await client.hears(id, "done")).toMatchObject({ outcome: "ignored", reason: "stopped" });
  });

  it("waits for an approval, which takes one decision", async () => {
    const client = await connect(daemon.paw);
    const text = call("write_file", { path: "a.txt", content: "x" });
    const id = client.send({ type: "prompt", chat: "approve", text });
    await client.hears(id, "event", ({ event }) => event.type === "waiting");
    const [{ code, tool }] = (await client.ask({ type: "approvals" })).pending;
    expect(tool).toBe("write_file");
    const decision = { type: "decide", code, decision: "deny", note: "not today" };
    expect(await client.ask(decision)).toMatchObject({ type: "decided" });
    expect((await client.hears(id, "done")).reply).toContain("not today");
    expect(await client.ask(decision)).toMatchObject({ code: "conflict" });
  });
});

it("lists conversations and pages through one", async () => {
  for (const text of ["Q1", "Q2"]) await daemon.paw.ask(text, "a/b");
  const client = await connect(daemon.paw);
  const [{ id: conversation }] = (await client.ask({ type: "conversations", limit: 1 })).conversations;
  const last = await client.ask({ type: "history", conversation, limit: 2 });
  const first = await client.ask({ type: "history", chat: "a/b", before: last.next });
  expect([...first.lines, ...last.lines].map(({ text }) => text)).toEqual(["Q1", "A1.", "Q2", "A2."]);
});

it("holds only so many streams, and frees one that is cancelled", async () => {
  const client = await connect(daemon.paw);
  const [first] = range(100).map(() => client.send({ type: "activity" }));
  expect(await client.ask({ type: "activity" })).toMatchObject({ code: "limit" });
  await client.ask({ type: "cancel", request: first });
  const last = client.send({ type: "activity" });
  await client.hears(last, "activity");
  await daemon.paw.ask("Q1");
  await client.hears(last, "event");
  expect(client.of(first)).toHaveLength(1);
});

describe("after a gap", () => {
  const texts = (frames) => frames.flatMap(({ event }) => (event?.type === "received" ? event.text : []));

  it("activity goes on from its cursor, or says that it cannot", async () => {
    const { paw } = daemon;
    const { cursor } = await (await connect(paw)).ask({ type: "activity" });
    await paw.ask("meanwhile");
    const back = await connect(paw);
    expect(await back.ask({ type: "activity", after: cursor })).toMatchObject({ missed: false });
    await back.ask({ type: "ping" });
    expect(texts(back.frames)).toEqual(["meanwhile"]);

    await Promise.all(range(501).map((n) => paw.ask("/stop", `burst-${n % 30}`)));
    expect(await (await connect(paw)).ask({ type: "activity", after: cursor })).toMatchObject({ missed: true });
  });

  it("a followed chat shows what no event announced", async () => {
    const client = await connect(daemon.paw);
    const id = client.send({ type: "follow", chat: "elsewhere" });
    await client.hears(id, "snapshot");
    const message = JSON.stringify(finalMessage({ channel: "api", chat: "elsewhere" }, "from another process"));
    const insert = "INSERT INTO outbox (id, conversation, message, state, queued_at) VALUES (?, ?, ?, 'sent', ?)";
    sql(daemon.paw, insert, newId(), "api:elsewhere", message, Date.now());
    await client.hears(id, "line", ({ line }) => line.text === "from another process");
  });

  it("a prompt that is repeated after a crash gets its one reply", async () => {
    const { paw, model } = daemon;
    const prompt = { type: "prompt", chat: "crash", text: "Q7", key: "once" };
    const { respond } = model;
    holdBack(model, "Cut short by the crash, ", "never");
    const before = await connect(paw);
    const { cursor } = await before.ask({ type: "activity" });
    const { turn } = await before.hears(before.send(prompt), "draft", ({ text }) => text);
    await paw.kill();
    model.respond = respond;
    await paw.start();
    await until("the turn to end", async () => (await paw.status()).queues.inbound === 0);

    const asked = model.requests.length;
    const after = await connect(paw);
    expect(await after.ask({ type: "activity", after: cursor })).toMatchObject({ missed: true });
    expect(await after.hears(after.send(prompt), "done")).toMatchObject({ turn, reply: "A7." });
    expect(model.requests).toHaveLength(asked);
  });
});
