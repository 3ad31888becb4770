import { describe, expect, it } from "vitest";
import { nextcloud } from "../../../adapters/nextcloud/index.ts";
import { range, until } from "../../support/util.ts";
import { bare } from "../bare.ts";
import { Nextcloud } from "./double.ts";

async function world() {
  const server = await new Nextcloud().start();
  const connect = async (cursor = undefined) => {
    const rig = await bare(nextcloud, server.config, cursor);
    const ended = rig.adapter.run().catch((error) => error);
    await until("a listing", () => rig.states.length > 0);
    /** Resolves to what paw made of a message. */
    const read = ({ id }) => until("the message", () => rig.published.find(({ key }) => key === String(id)));
    return { ...rig, ended, read, texts: () => rig.published.map(({ text }) => text) };
  };
  return { server, connect, group: server.room(), dm: server.room(1) };
}

describe("a message", () => {
  it("has its placeholders filled in, and paw's name taken out", async () => {
    const { server, connect, group } = await world();
    const { read } = await connect();
    const asked = await read(server.say(group, "ann", "@paw, ask @bob about {constructor}"));
    expect(asked).toMatchObject({ text: "ask @BOB about {constructor}", mentioned: true, sender: { id: "ann" } });
    const messageParameters = { "mention-federated-user1": { type: "user", id: "paw", server: "other.example" } };
    const other = await read(server.say(group, "ann", "{mention-federated-user1}", { messageParameters }));
    expect(other).toMatchObject({ text: "@paw", mentioned: false });
  });

  it("brings what it replies to, and counts as a mention when that is paw's", async () => {
    const { server, connect, group } = await world();
    const { read, download } = await connect();
    const reply = (parent) => read(server.say(group, "ann", "why?", { parent }));
    const own = await reply(server.say(group, "paw", "because"));
    expect(own).toMatchObject({ mentioned: true, quoted: { author: "PAW", text: "because" } });
    const { mentioned, attachments } = await reply(server.share(group, "bob", "ä #1?.txt", "tangerine"));
    expect([mentioned, await download(attachments[0])]).toEqual([false, "tangerine"]);
    expect(await reply({ id: 1, deleted: true })).toMatchObject({ text: "why?", quoted: undefined });
  });

  it("from a guest or a bot never has a user's id", async () => {
    const { server, connect, group } = await world();
    const { read } = await connect();
    const from = async (actorType) => (await read(server.say(group, "paw", "hi", { actorType }))).sender;
    expect(await from("guests")).toMatchObject({ id: "guests/paw", isBot: false, maxRole: "member" });
    expect(await from("bots")).toMatchObject({ id: "bots/paw", isBot: true });
  });

  it("from another paw is a bot's, so that two cannot reply to each other for ever", async () => {
    const { server, connect, group } = await world();
    const { read, send } = await connect();
    await send({ chat: group.token }, "hi");
    const [{ referenceId }] = server.replies(group);
    expect(referenceId).toMatch(/^[\da-f]{64}$/);
    const isBot = async (referenceId) => (await read(server.say(group, "two", "hi", { referenceId }))).sender.isBot;
    expect([await isBot(referenceId), await isBot("a".repeat(64))]).toEqual([true, false]);
  });

  it("is not held up by a notice or a malformed one", async () => {
    const { server, connect, dm } = await world();
    const { read, texts } = await connect();
    server.notice(dm, "message_edited");
    server.say(dm, "ann", "", { message: null });
    await read(server.say(dm, "ann", "hi"));
    expect(texts()).toEqual(["hi"]);
  });
});

describe("rooms", () => {
  it("are read from their stored cursors, page by page, and not from before the first start", async () => {
    const { server, connect, group, dm } = await world();
    server.say(dm, "ann", "old");
    const first = await connect();
    await first.read(server.say(group, "ann", "seen"));
    await first.stop();
    const missed = range(450).map((i) => server.say(dm, "ann", String(i)));
    const { read, texts } = await connect(first.context.cursor);
    await read(missed.at(-1));
    await read(server.say(group, "ann", "live"));
    expect(texts()).toEqual([...range(450).map(String), "live"]);
  });

  it("that are new are read from the invitation on", async () => {
    const { server, connect } = await world();
    const { read, texts } = await connect();
    const [joined, older] = [server.room(), server.room()];
    server.say(joined, "ann", "before");
    server.notice(joined, "user_added", { messageParameters: { user: { type: "user", id: "paw" } } });
    server.say(older, "ann", "long ago", { timestamp: 1_700_000_000 });
    server.say(server.room(6), "ann", "a note");
    await Promise.all([joined, older].map((room) => server.say(room, "ann", "after")).map(read));
    expect(texts()).toEqual(["after", "after"]);
  });

  it("are all heard with three long polls, those without a last message's id too", async () => {
    const { server, connect } = await world();
    const rooms = range(40).map((i) => server.room(2, i % 10 === 0 ? { lastMessage: {} } : {}));
    const { read } = await connect();
    await until("the long polls", () => server.waiting.size === 3);
    await Promise.all(rooms.map((room) => server.say(room, "ann", "hi")).map(read));
    expect(server.mostWaiting).toBe(3);
  });

  it("are heard while one fails, which shows in the status until it recovers", async () => {
    const { server, connect, group, dm } = await world();
    group.refusal = 500;
    const { read, states } = await connect();
    const held = server.say(group, "ann", "held");
    await read(server.say(dm, "ann", "hi"));
    await until("the status", () => states.at(-1).state === "degraded" && states.at(-1).detail.includes(group.token));
    group.refusal = undefined;
    await read(held);
    await until("recovery", () => states.at(-1).state === "connected");
  });

  it("are not asked for again once paw is removed", async () => {
    const { server, connect, group } = await world();
    const { states } = await connect();
    await until("the long polls", () => server.waiting.size === 2);
    server.rooms.delete(group.token);
    server.notice(group, "user_removed");
    await until("two more listings", () => states.length >= 3);
    expect(server.callsOf(new RegExp(group.token))).toHaveLength(2);
    expect(states.at(-1).state).toBe("connected");
  });

  it("end the run when a commit fails", async () => {
    const { server, connect, dm } = await world();
    const { context, ended } = await connect();
    context.publish = () => Promise.reject(new Error("the disk is full"));
    server.say(dm, "ann", "hi");
    expect((await ended).message).toBe("the disk is full");
  });
});

it("marks a voice message as its sender's own", async () => {
  const { server, connect, dm } = await world();
  const { read } = await connect();
  const file = { type: "file", id: "3", name: "Talk recording.wav", path: "Talk/a.wav", mimetype: "audio/wav" };
  const note = server.say(dm, "ann", "{file}", { messageParameters: { file }, messageType: "voice-message" });
  expect(await read(note)).toMatchObject({ text: "", attachments: [{ mime: "audio/wav", voice: true }] });
});
