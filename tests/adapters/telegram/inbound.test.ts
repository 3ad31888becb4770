import { describe, expect, it } from "vitest";
import { SetupError } from "../../../src/contracts/errors.ts";
import { readAtMost } from "../../../src/kit/response.ts";
import { deferred } from "../../../src/kit/time.ts";
import { sleep, until } from "../../support/util.ts";
import { ApiError, conflict, inTopic, tooManyRequests } from "./double.ts";
import { bareAdapter } from "./rig.ts";

const ANN = 1001;
const GROUP = -100500;
const BOT = { id: 4242, is_bot: true, first_name: "Paw" };
const BOB = { id: 1002, first_name: "Bob" };

/** What the adapter publishes for whatever `act` does. */
async function received(act) {
  const { telegram, adapter, published } = await bareAdapter();
  act(telegram);
  void adapter.run();
  await until("the updates to be confirmed", () => telegram.pending.length === 0);
  return published;
}

const inGroup = async (text, fields = {}) => (await received((t) => t.sayIn(GROUP, ANN, text, fields)))[0];

describe("a message", () => {
  it("is keyed by bot, chat and message, and is pointed at only in a group", async () => {
    const [direct, group] = await received((t) => [t.say(ANN, "hi"), t.mention(GROUP, ANN, "ho")]);
    expect(direct).toMatchObject({ key: "4242:1001:1", ref: undefined, direct: true, sender: { id: "1001" } });
    expect(group).toMatchObject({ key: "4242:-100500:2", ref: "2", direct: false, from: { chat: "-100500" } });
  });

  it.each([
    ["@PAW4242_bot, hi", "hi", true],
    ["😀 ask @paw4242_bot about @bob", "😀 ask about @bob", true],
    ["@paw4242_bot", "@paw4242_bot", true],
    ["@paw4242_bot2 hi", "@paw4242_bot2 hi", false],
    ["/new@paw4242_bot now", "/new now", true],
    ["@paw4242_bot /new", "/new", true],
    ["/new@other_bot @paw4242_bot", "/new@other_bot", false],
    ["/start@paw4242_bot", "/help", true],
    ["/start ABCD", "/pair ABCD", false],
    ["/startle", "/startle", false],
  ])("%j reads as %j", async (written, text, mentioned) => {
    expect(await inGroup(written)).toMatchObject({ text, mentioned });
  });

  it("keeps the address behind a link", async () => {
    const entities = [{ type: "text_link", offset: 4, length: 4, url: "https://example.org" }];
    expect((await inGroup("see this now", { entities })).text).toBe("see this (https://example.org) now");
  });

  it("that replies to paw is addressed to it, and is in no thread outside a forum", async () => {
    const fields = { message_thread_id: 7, reply_to_message: { message_id: 7, from: BOT, text: "It is 4." } };
    const message = await inGroup("why?", fields);
    expect(message).toMatchObject({ mentioned: true, quoted: { author: "Paw", text: "It is 4." } });
    expect(message.from.thread).toBeUndefined();
  });

  it("in a topic that paw opened is not a reply to paw", async () => {
    const reply_to_message = { message_id: 77, from: BOT, forum_topic_created: { name: "Ops" } };
    const message = await inGroup("hi all", { ...inTopic(77), reply_to_message });
    expect(message).toMatchObject({ mentioned: false, quoted: undefined, from: { thread: "77" } });
  });

  it("quotes the chosen words, and brings the picture that it replies to", async () => {
    const reply_to_message = { message_id: 7, from: BOB, caption: "my new cat", photo: [{ file_id: "cat" }] };
    expect(await inGroup("which breed?", { reply_to_message, quote: { text: "cat" } })).toMatchObject({
      quoted: { author: "Bob", text: "cat" },
      attachments: [{ ref: "cat" }],
    });
  });

  it.each([
    [{ type: "user", sender_user: BOB }, "Bob"],
    [{ type: "hidden_user", sender_user_name: "Eve" }, "Eve"],
    [{ type: "channel", chat: { id: -100900, type: "channel", title: "News" } }, "News"],
    [{ type: "new kind", chat: 7 }, "someone"],
  ])("forwarded from %j is a quote, and neither a command nor a mention", async (forward_origin, author) => {
    expect(await inGroup("/new@paw4242_bot", { forward_origin })).toMatchObject({
      text: "[forwarded]",
      mentioned: false,
      quoted: { author, text: "/new@paw4242_bot" },
    });
  });

  it("sent as a chat comes from that chat, which cannot be an owner", async () => {
    const from = { id: 1087968824, is_bot: true, first_name: "Group" };
    const { sender } = await inGroup("hi", { from, sender_chat: { id: -100900, type: "channel", title: "News" } });
    expect(sender).toEqual({ id: "-100900", name: "News", isBot: false, maxRole: "member" });
  });

  it("with nothing to read is left out, and a place is put into words", async () => {
    const messages = await received((t) => {
      t.sayIn(GROUP, ANN, undefined, { new_chat_members: [BOB] });
      t.say(ANN, undefined, { location: { latitude: 1.5, longitude: -2 } });
    });
    expect(messages.map(({ text }) => text)).toEqual(["[location: 1.5, -2]"]);
  });
});

describe("a file", () => {
  it("comes with its caption and album, a photo in its largest size", async () => {
    const photo = [{ file_id: "small" }, { file_id: "large", file_size: 9 }];
    expect(await inGroup(undefined, { photo, caption: "@paw4242_bot look", media_group_id: "a1" })).toMatchObject({
      text: "look",
      mentioned: true,
      album: "a1",
      attachments: [{ ref: "large", mime: "image/jpeg", size: 9 }],
    });
  });

  it.each([
    ["document", "application/octet-stream"],
    ["voice", "audio/ogg"],
    ["audio", "audio/mpeg"],
    ["video", "video/mp4"],
  ])("sent as %s has a type", async (kind, mime) => {
    expect((await inGroup(undefined, { [kind]: { file_id: "f" } })).attachments).toMatchObject([{ ref: "f", mime }]);
  });

  it("that is malformed does not cost the caption", async () => {
    expect(await inGroup(undefined, { caption: "look", photo: 7 })).toMatchObject({ text: "look", attachments: [] });
  });

  it("is downloaded from the configured server", async () => {
    const { telegram, adapter, signal } = await bareAdapter();
    telegram.files.set("f1", Buffer.from("bytes"));
    expect(String(await readAtMost(await adapter.download({ ref: "f1" }, signal), 100))).toBe("bytes");
    await expect(adapter.download({ ref: "f2" }, signal)).rejects.toThrow("invalid file_id");
  });
});

describe("polling", () => {
  it("confirms an update, and answers a button press, only after the commit", async () => {
    const { telegram, adapter, context } = await bareAdapter();
    const [publishing, commit] = [deferred(), deferred()];
    context.publish = (messages) => {
      publishing.resolve(messages);
      return commit.promise;
    };
    telegram.press(ANN, { id: 5, chat: GROUP, thread: 77 }, "/approve X");
    void adapter.run();
    expect(await publishing.promise).toMatchObject([
      { choice: "/approve X", sender: { id: "1001" }, from: { chat: "-100500", thread: "77" } },
    ]);
    await sleep(100);
    expect([telegram.pending.length, telegram.callsOf("answerCallbackQuery").length]).toEqual([1, 0]);
    commit.resolve();
    await until("both", () => telegram.pending.length === 0 && telegram.callsOf("answerCallbackQuery").length === 1);
  });

  it("confirms nothing when the commit fails", async () => {
    const { telegram, adapter, context } = await bareAdapter();
    context.publish = () => Promise.reject(new Error("disk full"));
    telegram.say(ANN, "hi");
    await expect(adapter.run()).rejects.toThrow("disk full");
    expect(telegram.pending).toHaveLength(1);
  });

  it("gets past malformed and unknown updates", async () => {
    const messages = await received((t) => {
      t.push({ message: { text: 7 } });
      t.say(ANN, "hi");
      t.push({ something_new: {} });
      t.push({ message: null });
    });
    expect(messages.map(({ text }) => text)).toEqual(["hi"]);
  });

  it("takes update ids that start again lower after a quiet spell", async () => {
    const { telegram, adapter, published } = await bareAdapter();
    telegram.before = ({ params }) => Object.assign(params, params.timeout && { timeout: 0.01 });
    telegram.say(ANN, "before");
    void adapter.run();
    await until("an empty poll", () => telegram.callsOf("getUpdates").length > 2);
    telegram.nextUpdateId = 3;
    telegram.say(ANN, "after");
    await until("the second message", () => published.length === 2);
  });

  it("does not depend on the command menu", async () => {
    const { telegram, adapter, published, logged } = await bareAdapter();
    telegram.failNext("setMyCommands", new ApiError(500, "Internal Server Error"));
    void adapter.run();
    await until("the menu to fail", () => logged.length > 0);
    telegram.say(ANN, "hi");
    await until("the message", () => published.length === 1);
    expect(telegram.callsOf("setMyCommands")[0].params.commands[0].command).toBe("help");
  });

  it("names a rival poller, and is not healthy", async () => {
    const { telegram, adapter, states } = await bareAdapter();
    telegram.failNext("getUpdates", conflict());
    await expect(adapter.run()).rejects.toThrow(/another poller/);
    expect(states).toEqual([]);
  });

  it("says how to remove a webhook, and leaves it in place", async () => {
    const { telegram, adapter } = await bareAdapter();
    telegram.webhook = "https://example.org/hook";
    await expect(adapter.run()).rejects.toThrow(/webhook is set.*deleteWebhook/);
    expect(telegram.webhook).not.toBe("");
  });

  it("waits out a 429 before it is restarted", async () => {
    const { telegram, adapter, states } = await bareAdapter();
    telegram.failNext("getUpdates", tooManyRequests(1));
    await expect(adapter.run()).rejects.toThrow(/429/);
    expect(performance.now() - telegram.callsOf("getUpdates")[0].at).toBeGreaterThan(950);
    expect(states).toEqual(["degraded"]);
  });

  it("asks for the operator when the token is revoked", async () => {
    const { telegram, adapter } = await bareAdapter();
    telegram.token = "4242:another";
    await expect(adapter.run()).rejects.toThrow(SetupError);
  });
});
