import { expect, it } from "vitest";
import { deferred } from "../../../src/kit/time.ts";
import { until } from "../../support/util.ts";
import { person, snowflake } from "./double.ts";
import { addressOf, bareAdapter } from "./rig.ts";

async function connected() {
  const rig = await bareAdapter();
  const running = await rig.connect();
  return { ...rig, running, dm: rig.discord.dm(), general: rig.discord.channel() };
}

it("keeps ids beyond 2^53 exact, and points answers at a question only in a server", async () => {
  const { discord, dm, general, heard } = await connected();
  const author = { id: "9007199254740993", username: "ann", global_name: "Ann" };
  const asked = discord.mention(general, "here", { author, member: { nick: "Annie" } });
  discord.say(dm, "private");
  expect(await heard("here")).toMatchObject({
    key: asked.id,
    ref: asked.id,
    from: addressOf(general),
    sender: { id: "9007199254740993", name: "Annie", isBot: false },
    direct: false,
  });
  expect(await heard("private")).toMatchObject({ ref: undefined, from: addressOf(dm), direct: true });
});

it("counts a mention of its name or its role, or a reply, but not @everyone or another user", async () => {
  const { discord, general, heard, published } = await connected();
  const { bot, role } = discord;
  const bob = person("bob");
  discord.say(general, `<@!${bot.id}>, /status`);
  discord.say(general, `ask <@&${role}> please`);
  discord.say(general, "why?", { type: 19, referenced_message: { author: bot, content: "Because." } });
  discord.say(general, `<@${bot.id}>`);
  discord.say(general, `@everyone <@${bob.id}> <a:wave:123>`, { mention_everyone: true, mentions: [bob] });
  await heard("@everyone @bob :wave:");
  expect(published.map(({ text, mentioned }) => [text, mentioned])).toEqual([
    ["/status", true],
    ["ask please", true],
    ["why?", true],
    ["@paw", true],
    ["@everyone @bob :wave:", false],
  ]);
});

it("finds a thread's parent after a resume, when nothing has described the thread", async () => {
  const { discord, general, heard, running, connect } = await connected();
  const thread = discord.thread(general);
  discord.mention(thread, "before");
  await heard("before");
  discord.gateway.drop();
  await running.ended;
  await connect();
  discord.mention(thread, "after");
  discord.mention(thread, "again");
  expect((await heard("again")).from).toEqual({ channel: "discord", chat: general.id, thread: thread.id });
  expect(discord.callsOf("GET /channels/:id")).toHaveLength(1);
});

it("reads an embed, a sticker and a poll as text, but not a link's preview", async () => {
  const { discord, dm, heard, texts } = await connected();
  const fields = [{ name: "Host", value: "db1" }];
  discord.say(dm, "", { embeds: [{ type: "rich", title: "Alert", description: "Disk full", fields }] });
  discord.say(dm, "", { sticker_items: [{ name: "Wave" }] });
  discord.say(dm, "", { poll: { question: { text: "Tea?" }, answers: [{ poll_media: { text: "Yes" } }] } });
  discord.say(dm, "a link", { embeds: [{ type: "article", description: "The page's own words" }] });
  await heard("a link");
  expect(texts()).toEqual(["Alert\nDisk full\nHost: db1", "[sticker: Wave]", "[poll: Tea? Yes]", "a link"]);
});

it("passes on what was replied to or forwarded, with its files", async () => {
  const { discord, general, dm, heard } = await connected();
  const shared = { content: "my cat", attachments: [discord.attachment("cat.png", "png", "image/png")] };
  discord.mention(general, "what is this?", { type: 19, referenced_message: { ...shared, author: person("bob") } });
  discord.say(dm, "", { message_snapshots: [{ message: shared }] });
  discord.say(dm, "deleted parent", { type: 19, referenced_message: null });
  const attachments = [{ name: "cat.png", mime: "image/png" }];
  expect(await heard("what is this?")).toMatchObject({ quoted: { author: "bob", text: "my cat" }, attachments });
  expect(await heard("[forwarded]")).toMatchObject({ quoted: { text: "my cat" }, attachments });
  expect((await heard("deleted parent")).quoted).toBeUndefined();
});

it("downloads a file without the token, and only from Discord", async () => {
  const { discord, dm, heard, download } = await connected();
  discord.say(dm, "two", { attachments: [discord.attachment("a.txt", "one"), discord.attachment("b.txt", "two")] });
  const [first, second] = (await heard("two")).attachments;
  expect([first.mime, await download(first), await download(second)]).toEqual(["text/plain", "one", "two"]);
  expect(discord.callsOf("GET /attachments/:id").map(({ headers }) => headers.authorization)).toEqual([
    undefined,
    undefined,
  ]);
  await expect(download({ ref: first.ref.replace("127.0.0.1", "localhost") })).rejects.toThrow("not one of Discord's");
  discord.files.clear();
  await expect(download(first)).rejects.toThrow("404");
});

it("marks bots and webhooks, and never lets a webhook be an owner", async () => {
  const { discord, general, heard } = await connected();
  discord.mention(general, "bot", { author: { ...person(), bot: true } });
  discord.mention(general, "hook", { webhook_id: snowflake() });
  expect((await heard("bot")).sender.isBot).toBe(true);
  expect((await heard("hook")).sender).toMatchObject({ isBot: true, maxRole: "member" });
});

it("skips notices and malformed events, and keeps a message whose details are malformed", async () => {
  const { discord, dm, heard, texts, logged } = await connected();
  discord.say(dm, "a thread's name", { type: 18 });
  discord.gateway.session.socket.send("{not json");
  discord.gateway.dispatch("MESSAGE_CREATE", { id: 7 });
  discord.gateway.dispatch("SOMETHING_NEW", null);
  discord.say(dm, "kept", { embeds: "none", mentions: null, member: 3 });
  await heard("kept");
  expect(texts()).toEqual(["kept"]);
  expect(logged.filter((line) => line.includes("malformed"))).toHaveLength(2);
});

it("sets the slash commands that Discord takes, and again only when they change", async () => {
  const { discord, context, connect, state } = await bareAdapter();
  const reconnect = async () => {
    const { ended } = await connect();
    await until("the menu", () => state.has("menu") && discord.commands.length === context.commands.length - 1);
    discord.gateway.drop();
    await ended;
  };
  context.commands.push({ name: "Not valid", description: "x" }, { name: "long", description: "x".repeat(300) });
  await reconnect();
  await reconnect();
  expect(discord.commands.map(({ name }) => name)).toEqual(["help", "long"]);
  context.commands.push({ name: "new", description: "Starts again" });
  await reconnect();
  expect(discord.callsOf("PUT /applications/:id/commands")).toHaveLength(2);
});

it("acknowledges a slash command after the commit, to its sender alone", async () => {
  const { discord, general, adapter, context, heard } = await connected();
  const [committing, committed] = [deferred(), deferred()];
  const { publish } = context;
  context.publish = async (...args) => {
    committing.resolve();
    await committed.promise;
    await publish(...args);
  };
  const thread = discord.thread(general);
  const used = discord.interact(thread, 2, { name: "model", options: [{ name: "text", type: 3, value: "local/big" }] });
  await committing.promise;
  // A round trip, in which an early acknowledgement would arrive.
  await adapter.typing(addressOf(thread), context.signal);
  expect(used.response).toBeUndefined();
  committed.resolve();
  expect(await heard("/model local/big")).toMatchObject({ from: addressOf(thread), mentioned: true, direct: false });
  expect(await until("the response", () => used.response)).toMatchObject({ type: 4, data: { flags: 64 } });
});

it("takes a button press as a choice, even one that can no longer be acknowledged", async () => {
  const { discord, dm, heard } = await connected();
  discord.interact(dm, 3, { custom_id: "late" }).token = "expired";
  const press = discord.interact(dm, 3, { custom_id: "/approve AB12" });
  expect(await heard("/approve AB12")).toMatchObject({ choice: "/approve AB12", sender: { id: dm.user.id } });
  expect(await until("the response", () => press.response)).toEqual({ type: 6 });
  expect((await heard("late")).choice).toBe("late");
});

it("marks a voice message as its sender's own, but not in a reply to it", async () => {
  const { discord, dm, heard } = await connected();
  const attachments = [{ ...discord.attachment("voice-message.ogg", "OggS", "audio/ogg"), waveform: "AAAA" }];
  discord.say(dm, "what is this?", { referenced_message: discord.say(dm, "", { attachments }) });
  const [own, borrowed] = [await heard(""), await heard("what is this?")].map((message) => message.attachments[0]);
  expect([own.voice, borrowed.voice, borrowed.mime]).toEqual([true, undefined, "audio/ogg"]);
});
