import { expect, it } from "vitest";
import { readAtMost } from "../../../src/kit/response.ts";
import { deferred } from "../../../src/kit/time.ts";
import { never, serve, sleep, until } from "../../support/util.ts";
import { BOT } from "./double.ts";
import { bareAdapter, connected } from "./rig.ts";

const slash = (slack, channel_id, text, command = "/paw") =>
  slack.link.envelope("slash_commands", { command, text, user_id: "UANN", channel_id, trigger_id: command + text });

it("acknowledges only once the message is committed", async () => {
  const { slack, context } = await connected();
  const [asked, committed] = [deferred(), deferred()];
  context.publish = () => {
    asked.resolve();
    return committed.promise;
  };
  const { envelope } = slack.say("DANN", "UANN", "hi");
  await asked.promise;
  await sleep(100);
  expect(slack.link.acks.size).toBe(0);
  committed.resolve();
  await slack.link.acked(envelope);
});

it("leaves a message unacknowledged when it cannot be stored", async () => {
  const { slack, context, ended } = await connected();
  context.publish = () => Promise.reject(new Error("the disk is full"));
  slack.say("DANN", "UANN", "hi");
  expect((await ended).message).toBe("the disk is full");
  await until("the socket to close", () => slack.link.sockets.length === 0);
  expect(slack.link.acks.size).toBe(0);
});

it("takes a mention that only app_mention reveals", async () => {
  const { slack, published } = await connected();
  const event = { channel: "C1", user: "UANN", ts: "1.0001", text: "the mention is in a block" };
  slack.link.event({ ...event, type: "message" });
  await slack.link.acked(slack.link.event({ ...event, type: "app_mention" }));
  expect(published).toMatchObject([{ mentioned: true, from: { chat: "C1", thread: "1.0001" } }]);
});

it("reads text as its writer saw it", async () => {
  const { slack, heard, published } = await connected();
  const text = `<@${BOT}>: ask <@UBOB> in <#C2|ops> <!here>, &lt;b&gt; &amp;lt; <https://example.org/?a=1&amp;b=2|this> <http://main.py|main.py>`;
  slack.say("C1", "UANN", text);
  slack.say("C1", "UANN", `<@${BOT}>`);
  expect(await heard(2)).toEqual([
    "ask @bob in #ops @here, <b> &lt; this (https://example.org/?a=1&b=2) main.py",
    "@bot",
  ]);
  expect(published[0].sender).toEqual({ id: "UANN", name: "ann", isBot: false });
  expect(slack.callsOf("users.info").filter(({ user }) => user === "UANN")).toHaveLength(1);
});

it("goes on without a name when the look-up hangs", async () => {
  const { slack, published } = await connected();
  slack.before = ({ method }) => method === "users.info" && never;
  await slack.link.acked(slack.say("DANN", "UANN", "hi").envelope);
  expect(published).toMatchObject([{ text: "hi", direct: true, sender: { name: "UANN" } }]);
});

it("acknowledges and skips edits, notices, its own messages and what it cannot read", async () => {
  const { slack, published } = await connected();
  slack.link.frame("not JSON");
  const skipped = [
    slack.say("C1", "UANN", `<@${BOT}> has joined`, { subtype: "channel_join" }).envelope,
    slack.say("DANN", undefined, "mine", { subtype: "bot_message", bot_id: "BBOT" }).envelope,
    slack.link.event({ type: "message", subtype: "message_changed", channel: "DANN", ts: "2.0", message: {} }),
    slack.link.event({ type: "message", channel: 7 }),
    slack.link.event({ type: "reaction_added" }),
    slack.link.envelope("interactive", { type: "block_actions", actions: [] }),
    slack.link.envelope("events_api", null),
  ];
  for (const envelope of skipped) await slack.link.acked(envelope);
  await slack.link.acked(slack.say("C1", "UCI", `<@${BOT}> done`, { bot_id: "BCI", files: 3 }).envelope);
  expect(published).toMatchObject([{ text: "done", sender: { isBot: true } }]);
});

it("quotes a thread's root with its files once, and takes a reply to its own message as a mention", async () => {
  const { slack, heard, published } = await connected();
  const root = slack.record("C1", { user: "UBOB", text: "it broke", files: [slack.addFile("log.txt", "x")] });
  const own = slack.record("C1", { user: BOT, text: "the report" });
  slack.say("C1", "UANN", `<@${BOT}> why?`, { thread_ts: root.ts });
  slack.say("C1", "UBOB", "no idea", { thread_ts: root.ts });
  slack.say("C1", "UANN", `<@${BOT}> and now?`, { thread_ts: root.ts });
  slack.say("C1", "UANN", "more please", { thread_ts: own.ts });
  expect(await heard(3)).toEqual(["why?", "and now?", "more please"]);
  expect(published).toMatchObject([
    { from: { thread: root.ts }, quoted: { author: "bob", text: "it broke" }, attachments: [{ name: "log.txt" }] },
    { from: { thread: root.ts }, quoted: undefined, attachments: [] },
    { from: { thread: own.ts }, mentioned: true, quoted: { text: "the report" } },
  ]);
});

it("quotes a forwarded message", async () => {
  const { slack, heard, published } = await connected();
  slack.say("DANN", "UANN", "", { attachments: [{ is_share: true, author_name: "Bob", text: "a &amp; b" }] });
  await heard(1);
  expect(published[0].quoted).toEqual({ author: "Bob", text: "a & b" });
});

it("takes a command after a mention, after a space and through the slash command", async () => {
  const { slack, heard } = await connected();
  slack.say("C1", "UANN", `<@${BOT}> /new`);
  slack.say("C1", "UANN", " /etc is full");
  slack.say("C1", "UANN", " /help");
  slash(slack, "DANN", "pair ABC");
  slash(slack, "DANN", "");
  slash(slack, "DANN", "now", "/new");
  expect(await heard(5)).toEqual(["/new", "/help", "/pair ABC", "/help", "/new now"]);
});

it.each(["C1", "DOTHERS"])("answers the slash command in %s with a hint for its sender alone", async (chat) => {
  const { slack, published } = await connected();
  expect((await slack.link.acked(slash(slack, chat, "new"))).text).toContain(`<@${BOT}> /help`);
  expect(published).toEqual([]);
});

it("gives a button press to the conversation that its message is in", async () => {
  const { slack, heard, published } = await connected();
  slack.press("C1", "UANN", { ts: "2.0", thread_ts: "1.0" }, "/approve A");
  slack.press("DANN", "UANN", { ts: "3.0", thread_ts: "3.0" }, "/deny B");
  await heard(2);
  expect(published).toMatchObject([
    { choice: "/approve A", direct: false, sender: { id: "UANN" }, from: { chat: "C1", thread: "1.0" } },
    { choice: "/deny B", direct: true, from: { chat: "DANN", thread: undefined } },
  ]);
});

it("downloads a file, also one that came with its id alone, and never takes the sign-in page for it", async () => {
  const { slack, adapter, heard, published, signal } = await connected();
  const files = [slack.addFile("a.txt", "one"), { id: slack.addFile("b.txt", "two").id }];
  slack.say("DANN", "UANN", "", { subtype: "file_share", files });
  await heard(1);
  const read = async (file) => String(await readAtMost(await adapter.download(file, signal), 100));
  expect(await Promise.all(published[0].attachments.map(read))).toEqual(["one", "two"]);
  slack.scopes = [];
  await expect(read(published[0].attachments[0])).rejects.toThrow("files:read");
});

it("sends its token to no other host for a file", async () => {
  const { adapter, signal } = await bareAdapter();
  const requests = [];
  const drive = await serve((request, response) => response.end(String(requests.push(request))));
  await expect(adapter.download({ ref: `${drive.url}/doc` }, signal)).rejects.toThrow("outside Slack");
  expect(requests).toEqual([]);
});

it("marks a recorded clip as a voice note, whatever its type", async () => {
  const { slack, heard, published } = await connected();
  slack.say("DANN", "UANN", "", { files: [{ id: "F1", mimetype: "video/mp4", subtype: "slack_audio" }] });
  await heard(1);
  expect(published[0].attachments).toMatchObject([{ voice: true }]);
});
