import { describe, expect, it, onTestFinished, vi } from "vitest";
import { mattermost } from "../../../adapters/mattermost/index.ts";
import { DAY, SECOND } from "../../../src/kit/time.ts";
import { range, until } from "../../support/util.ts";
import { bare } from "../bare.ts";
import { appError, limitExceeded, Mattermost } from "./double.ts";

async function world() {
  const server = await new Mattermost().start();
  const connect = async (cursor = undefined) => {
    const rig = await bare(mattermost, server.config, cursor);
    const ended = rig.adapter.run().catch((error) => error);
    await until("the link", () => rig.states.some(({ state }) => state === "connected"));
    /** Resolves to the message that a post became. */
    const read = (post) => until("the post", () => rig.published.find(({ key }) => key === post.id));
    return { ...rig, ended, read, texts: () => rig.published.map(({ text }) => text) };
  };
  /** The cursor of a run that has ended. */
  const firstRun = async () => {
    const { context, stop } = await connect();
    await stop();
    return context.cursor;
  };
  return { server, connect, firstRun, ann: server.user("ann"), town: server.channel(), dm: server.channel("D") };
}

describe("a post", () => {
  it.each([
    ["@paw: hi", "hi", true],
    ["ask @PAW about it", "ask about it", true],
    ["thanks @paw.", "thanks .", true],
    ["@paw", "@paw", true],
    ["@paw.two @pawn a@paw @channel", "@paw.two @pawn a@paw @channel", false],
    ["`@paw` and\n```\n@paw\n```", "`@paw` and\n```\n@paw\n```", false],
  ])("%j reads as %j", async (written, text, mentioned) => {
    const { server, connect, ann, town } = await world();
    const { read } = await connect();
    expect(await read(server.say(town, ann, written))).toMatchObject({ text, mentioned });
  });

  it("is answered under its thread's root, which is quoted with its files until paw has replied", async () => {
    const { server, connect, ann, town } = await world();
    const { read, send, download } = await connect();
    const root = server.say(town, server.user("bob"), "the log", { file_ids: [server.file("a.log", "boom").id] });
    const asked = await read(server.say(town, ann, "@paw why?", { root_id: root.id }));
    expect(asked).toMatchObject({ sender: { name: "ann" }, quoted: { author: "bob", text: "the log" } });
    expect(asked.attachments).toMatchObject([{ name: "a.log", mime: "text/plain" }]);
    expect(await download(asked.attachments[0])).toBe("boom");
    await send(asked.from, "because");
    expect(server.replies(town)).toMatchObject([{ root_id: root.id }]);
    const again = await read(server.say(town, ann, "@paw and?", { root_id: root.id }));
    expect(again).toMatchObject({ quoted: undefined, attachments: [] });
  });

  it("replies to paw when it follows paw's post and names nobody else", async () => {
    const { server, connect, ann, town } = await world();
    const { read } = await connect();
    const question = server.say(town, ann, "@paw hi");
    const reply = (user, text) => server.say(town, user, text, { root_id: question.id });
    reply(server.bot, "hello");
    const posts = [reply(ann, "go on"), reply(ann, "hm"), reply(server.bot, "more") && reply(ann, "@bob look")];
    const messages = await Promise.all(posts.map(read));
    expect(messages.map(({ mentioned }) => mentioned)).toEqual([true, false, false]);
    expect(messages[0].from).toEqual((await read(question)).from);
  });

  it("through a webhook is not its maker's, and counts as a bot's, as another paw's does", async () => {
    const { server, connect, ann, town } = await world();
    const { read } = await connect();
    const hooked = await read(server.say(town, ann, "@paw hi", { props: { from_webhook: "true" } }));
    expect(hooked.sender).toMatchObject({ id: `webhook/${ann.id}`, isBot: true, maxRole: "member" });
    const bots = await read(server.say(town, server.user("other", { is_bot: true }), "@paw hi"));
    expect(bots.sender.isBot).toBe(true);
    const paws = await read(server.say(town, ann, "@paw hi", { props: { paw_delivery: "d1" } }));
    expect(paws.sender.isBot).toBe(true);
  });

  it("is not held up by a notice, a malformed post or a failed look-up", async () => {
    const { server, connect, ann, dm } = await world();
    const { read, texts } = await connect();
    server.say(dm, ann, "ann joined", { type: "system_join_channel" });
    server.announce({ id: 7 });
    server.failNext(/users\/x/, appError(403, "permissions"));
    await read(server.say(dm, ann, "hi"));
    expect(texts()).toEqual(["hi"]);
  });
});

describe("catching up", () => {
  it("leaves alone what was said before the first start, on later starts too", async () => {
    const { server, connect, firstRun, ann, dm } = await world();
    server.say(dm, ann, "old");
    const cursor = await firstRun();
    server.say(dm, ann, "new");
    expect((await connect(cursor)).texts()).toEqual(["new"]);
  });

  it("reads many pages in order, and new channels, past a rate limit and a closed channel", async () => {
    const { server, connect, firstRun, ann, town, dm } = await world();
    server.say(dm, ann, "old");
    const cursor = await firstRun();
    server.say(town, ann, "hidden");
    for (const i of range(450)) server.say(dm, ann, String(i));
    server.say(server.channel("D"), ann, "first words");
    server.failNext(new RegExp(town.id), appError(403, "permissions"));
    server.failNext(new RegExp(dm.id), limitExceeded());
    expect((await connect(cursor)).texts()).toEqual([...range(450).map(String), "first words"]);
  });

  it("keeps its cursor when it breaks off", async () => {
    const { server, firstRun, ann, town, dm } = await world();
    server.say(dm, ann, "old");
    const cursor = await firstRun();
    for (const channel of [dm, town]) server.say(channel, ann, "missed");
    server.failNext(new RegExp(dm.id), appError(500, "down"));
    const { adapter, context } = await bare(mattermost, server.config, cursor);
    await expect(adapter.run()).rejects.toThrow(/500/);
    expect(context.cursor).toBe(cursor);
  });

  it("goes back a week at most", async () => {
    const { server, connect, firstRun, ann, dm } = await world();
    const daysAgo = (days) => server.say(dm, ann, String(days), { create_at: Date.now() - days * DAY });
    daysAgo(50);
    const cursor = await firstRun();
    [40, 6].forEach(daysAgo);
    expect((await connect(cursor)).texts()).toEqual(["6"]);
  });

  it("gives up a link that falls silent, and finds the post made meanwhile", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const { server, connect, ann, dm } = await world();
    server.say(dm, ann, "old");
    const { ended, context } = await connect();
    server.freeze();
    server.say(dm, ann, "missed");
    vi.advanceTimersByTime(30 * SECOND);
    expect((await ended).message).toMatch(/did not answer a ping/);
    expect((await connect(context.cursor)).texts()).toEqual(["missed"]);
  });
});
