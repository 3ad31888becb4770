import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { nostr } from "../../../adapters/nostr/index.ts";
import { render } from "../../../adapters/nostr/render.ts";
import { finalMessage } from "../../../src/contracts/message.ts";
import { range, until } from "../../support/util.ts";
import { bare } from "../bare.ts";
import { Relay } from "./double.ts";
import { DAY, now, Person, tagged, wrap } from "./people.ts";

const [paw, ann, bob] = range(3).map(() => new Person());
const chatOf = ({ pubkey }) => ({ channel: "nostr", chat: pubkey });

async function connect(relay = undefined, cursor = undefined) {
  relay ??= await Relay.start();
  const rig = await bare(nostr, { secret_key: paw.hex, relays: [relay.url] }, cursor);
  rig.adapter.run().catch(() => {});
  await until("the relay", () => rig.states.at(-1)?.state === "connected");
  /** Resolves to all that was published, once these events and a last one have come through. */
  async function received(...events) {
    relay.add(...events, ann.message(paw, "last"));
    await until("the last message", () => rig.published.at(-1)?.text === "last");
    return rig.published.slice(0, -1);
  }
  return { ...rig, relay, received };
}

const texts = (messages) => messages.map(({ text }) => text);
/** Without the mark by which the library remembers that it has verified an event. */
const altered = (event, fields) => ({ ...JSON.parse(JSON.stringify(event)), ...fields });

describe("receiving", () => {
  it("drops what is forged, unreadable or not for paw, and goes on", async () => {
    const { received } = await connect();
    const annsWords = ann.rumor(paw, "forged");
    const forgeries = [
      wrap(paw, bob.seal(paw, annsWords)),
      wrap(paw, altered(ann.seal(paw, annsWords), { sig: bob.sign(1, "").sig })),
      altered(bob.mention(paw, "forged"), { pubkey: ann.pubkey }),
      altered(ann.mention(paw, "hi"), { content: "forged" }),
      altered(ann.oldMessage(paw, "forged"), { sig: "00" }),
      bob.sign(1059, "not encrypted", [["p", paw.pubkey]]),
      bob.sign(4, "not encrypted", [["p", paw.pubkey]]),
      wrap(paw, bob.seal(paw, { ...bob.rumor(paw, ""), content: 7 })),
      ann.message(paw, "+", { kind: 7 }),
    ];
    expect(await received(...forgeries)).toEqual([]);
  });

  it("lets no forgery take the place of the real event", async () => {
    const { received } = await connect();
    const real = ann.mention(paw, "real");
    expect(texts(await received(altered(real, { content: "forged" }), real))).toEqual(["real"]);
  });

  it("knows a message again in another wrap, whatever id it claims", async () => {
    const { received } = await connect();
    const rumor = ann.rumor(paw, "once");
    const copies = [rumor, { ...rumor, id: "0".repeat(64) }].map((copy) => wrap(paw, ann.seal(paw, copy)));
    expect(await received(...copies)).toMatchObject([{ key: rumor.id, from: chatOf(ann), direct: true }]);
  });

  it("takes a note for a mention when it names paw, answers paw, or tags only paw", async () => {
    const { relay, received } = await connect();
    const [bobs, paws] = [bob.sign(1, "Cats are liquid."), paw.sign(1, "So they are.")];
    relay.add(bobs, paws);
    const everyone = [
      ["p", paw.pubkey],
      ["p", bob.pubkey],
    ];
    const root = ["e", bobs.id, "", "root"];
    const messages = await received(
      ann.sign(1, "only inherited", [root, ...everyone]),
      ann.mention(paw, "true?", [root, ["p", bob.pubkey]]),
      ann.sign(1, "why?", [root, ["e", paws.id, "", "reply"], ...everyone]),
      ann.sign(1, "hello", [["p", paw.pubkey]]),
    );
    expect(messages).toMatchObject([
      { text: "true?", direct: false, from: { chat: "notes", thread: bobs.id }, quoted: { text: "Cats are liquid." } },
      { text: "why?", from: { thread: bobs.id }, quoted: { author: "paw" } },
      { text: "hello", from: { thread: messages[2].key } },
    ]);
  });

  it("knows a bot by its profile, and another paw by its tag", async () => {
    const { relay, received } = await connect();
    relay.add(bob.sign(0, JSON.stringify({ name: "Robo", bot: true })));
    const messages = await received(
      bob.message(paw, "a"),
      ann.mention(paw, "b", [["client", "paw"]]),
      ann.message(paw, "c"),
    );
    expect(messages.map(({ sender }) => sender.isBot)).toEqual([true, true, false]);
    expect(messages[0].sender).toMatchObject({ id: bob.pubkey, name: "Robo" });
  });
});

describe("catching up", () => {
  const stoppedAgo = (relay, seconds) =>
    JSON.stringify({ pubkey: paw.pubkey, began: now() - 60 * DAY, relays: { [relay.url]: now() - seconds } });

  it("answers nothing old on a first start", async () => {
    const relay = await Relay.start();
    relay.add(ann.message(paw, "old", { created_at: now() - 5 }), ann.sign(1, "old", [["p", paw.pubkey]], now() - 5));
    expect(await (await connect(relay)).received()).toEqual([]);
  });

  it("pages past the relay's cap, and orders backdated wraps by what is inside", async () => {
    const relay = await Relay.start();
    relay.cap = 3;
    const order = range(10).map(String);
    for (const i of range(10)) {
      const seal = ann.seal(paw, ann.rumor(paw, order[i], { created_at: now() - 500 + 10 * i }));
      relay.add(wrap(paw, seal, now() - 500 - ((i * 7) % 10) * 19_000));
    }
    expect(texts(await (await connect(relay, stoppedAgo(relay, 600))).received())).toEqual(order);
  });

  it("refuses the replay of a message so old that the inbox may have forgotten it", async () => {
    const relay = await Relay.start();
    const { received } = await connect(relay, stoppedAgo(relay, 600));
    const ages = [31, -31].map((days) => ann.message(paw, "/approve", { created_at: now() - days * DAY }));
    expect(await received(...ages)).toEqual([]);
  });

  it.each(["demand", "silent"])("logs in to a relay of the %s kind, and gets what it withheld", async (auth) => {
    const relay = Object.assign(await Relay.start(), { auth });
    relay.add(ann.message(paw, "withheld"));
    const { published } = await connect(relay, stoppedAgo(relay, 600));
    await until("the message", () => published.length > 0);
    expect([texts(published), relay.connections]).toEqual([["withheld"], 1]);
  });
});

describe("sending", () => {
  it("answers NIP-04 in NIP-04, and NIP-17 in NIP-17", async () => {
    const { relay, received, send } = await connect();
    for (const { from, ref } of await received(bob.oldMessage(paw, "old"), bob.message(paw, "new"))) {
      await send(from, "hi", { replyTo: ref });
    }
    expect(bob.inbox(relay.events)).toMatchObject([4, 14].map((kind) => ({ kind, pubkey: paw.pubkey, content: "hi" })));
  });

  it("puts every part of a public answer under the question, in order, and tags only the asker", async () => {
    const { relay, received, send } = await connect();
    const root = bob.sign(1, "root");
    const question = ann.mention(paw, "go", [["e", root.id, "", "root"]]);
    const [{ from, ref }] = await received(question);
    await send(from, `nostr:${bob.npub} ${"word ".repeat(1000)}`, { replyTo: ref });
    const tags = [
      ["e", root.id, "", "root"],
      ["e", question.id, "", "reply"],
      ["p", ann.pubkey],
      ["client", "paw"],
    ];
    expect(relay.offered.map((event) => event.tags)).toEqual([tags, tags]);
    expect(relay.offered[1].created_at).toBeGreaterThan(relay.offered[0].created_at);
  });

  it.each([
    ["rate-limited: wait", "retry"],
    ["error: disk full", "retry"],
    ["blocked: not you", "rejected"],
    ["pow: 20 bits", "rejected"],
  ])("understands %s", async (reason, kind) => {
    const { relay, send } = await connect();
    relay.refusals.push(reason);
    await expect(send(chatOf(ann), "hi")).rejects.toMatchObject({ kind, message: expect.stringContaining(reason) });
  });

  it("keeps what it signed for a day, and then nothing of that conversation", async () => {
    const { send, kept } = await connect();
    await send(chatOf(ann), "hi");
    expect(JSON.stringify([...kept])).toContain(ann.pubkey);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 2 * DAY * 1000 });
    await send(chatOf(bob), "hi").finally(() => vi.useRealTimers());
    expect(JSON.stringify([...kept])).not.toContain(ann.pubkey);
  });

  it("writes to an npub, and refuses a chat that is no key", async () => {
    const { relay, send } = await connect();
    await send({ channel: "nostr", chat: bob.npub }, "hi");
    expect(bob.reads(relay.events)).toEqual(["hi"]);
    await expect(send({ channel: "nostr", chat: "bob" }, "hi")).rejects.toMatchObject({ kind: "rejected" });
  });

  it("says where it reads private messages, once", async () => {
    const { relay, stop } = await connect();
    const lists = () => relay.events.filter(({ kind }) => kind === 10_050);
    await until("the list", () => lists().length > 0);
    await stop();
    await (await connect(relay)).received();
    expect(lists().map((list) => tagged(list, "relay", relay.url))).toEqual([true]);
  });

  it("loses nothing in splitting, and keeps the limit", () => {
    const long = fc.string({
      unit: fc.constantFrom("a", "語", "😀", '"', "b c", "d\ne"),
      maxLength: 4000,
      size: "max",
    });
    const property = fc.property(long, (text) => {
      const parts = render(finalMessage(chatOf(ann), text)).map((part) => part.text);
      expect(parts.join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
      expect(parts.filter((part) => Buffer.byteLength(JSON.stringify(part)) > 4000 || !part.isWellFormed())).toEqual(
        [],
      );
    });
    fc.assert(property, { seed: 1059, numRuns: 50 });
  });
});
