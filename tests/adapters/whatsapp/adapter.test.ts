import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { whatsapp as definition } from "../../../adapters/whatsapp/index.ts";
import { render } from "../../../adapters/whatsapp/render.ts";
import { finalMessage } from "../../../src/contracts/message.ts";
import { count, range, until } from "../../support/util.ts";
import { bare } from "../bare.ts";
import { Reply } from "../rest-double.ts";
import { graphError, WhatsApp } from "./double.ts";

const ANN = "15550001";
const TO_ANN = { channel: "whatsapp", chat: ANN };

async function start() {
  const whatsapp = await new WhatsApp().start();
  const rig = await bare(definition, whatsapp.config);
  whatsapp.deliver = (init) => rig.context.handler({ request: new Request("http://paw/", init), path: "" });
  return { whatsapp, ...rig };
}

describe("receiving", () => {
  it("takes forwarded words for a quote, so that they are no command", async () => {
    const { whatsapp, published } = await start();
    await whatsapp.say(ANN, { type: "text", text: { body: "/new" }, context: { forwarded: true } });
    expect(published).toMatchObject([{ text: "[forwarded]", quoted: { text: "/new" } }]);
  });

  it("takes its own number's messages from every entry, past a malformed one", async () => {
    const { whatsapp, published, logged } = await start();
    await whatsapp.notify(
      { messages: [{ type: 7 }, whatsapp.message(ANN, "grüß 😀")] },
      { metadata: { phone_number_id: "43" }, messages: [whatsapp.message(ANN, "for another number")] },
      { metadata: undefined, event: "APPROVED" },
      { messages: [whatsapp.message(ANN, "second")] },
    );
    expect(published.map(({ text }) => text)).toEqual(["grüß 😀", "second"]);
    expect(logged).toEqual([expect.stringContaining("malformed")]);
  });

  it("starts no turn for a reaction or a group's message, and names what it cannot read", async () => {
    const { whatsapp, published } = await start();
    await whatsapp.say(ANN, { type: "reaction", reaction: { emoji: "👍" } });
    await whatsapp.say(ANN, { type: "text", text: { body: "among us" }, group_id: "g" });
    await whatsapp.say(ANN, { type: "sticker" });
    await whatsapp.say(ANN, { type: "location", location: { latitude: 1, longitude: 2 } });
    expect(published.map(({ text }) => text)).toEqual(["[sticker message]", "[location: 1, 2]"]);
  });

  it("answers someone who hides their number at their user id", async () => {
    const { whatsapp, published, send } = await start();
    await whatsapp.say(undefined, { type: "text", text: { body: "hi" }, from_user_id: "US.1349" });
    await send(published[0].from, "hello");
    expect(whatsapp.texts("US.1349")).toEqual(["hello"]);
  });

  it("gives a reply the text or picture that it quotes, from its own chat only", async () => {
    const { whatsapp, published, send, download } = await start();
    const reply = (from, id) => whatsapp.say(from, { type: "text", text: { body: "why?" }, context: { id } });
    const [own] = await send(TO_ANN, "tangerine");
    const picture = await whatsapp.say(ANN, {
      type: "image",
      image: { id: whatsapp.keep("JFIF"), mime_type: "image/jpeg" },
    });
    await reply(ANN, own);
    await reply(ANN, picture.id);
    await reply("15550002", own);
    expect(published[1].quoted).toEqual({ author: "paw", text: "tangerine" });
    expect(await download(published[2].attachments[0])).toBe("JFIF");
    expect(published[3].quoted.text).toMatch(/not available/);
  });

  it("quotes the question only in a late answer", async () => {
    const { whatsapp, published, send } = await start();
    await whatsapp.say(ANN, "now");
    const old = await whatsapp.say(ANN, { type: "text", text: { body: "then" }, timestamp: "1700000000" });
    for (const { ref } of published) await send(TO_ANN, "ok", { replyTo: ref });
    expect(whatsapp.messages.map(({ context }) => context)).toEqual([undefined, { message_id: old.id }]);
  });

  it("takes the token to no other host for a download", async () => {
    const { whatsapp, download } = await start();
    const other = await new WhatsApp().start();
    await expect(download({ ref: whatsapp.keep("", { url: other.url }) })).rejects.toThrow(/not WhatsApp's/);
    expect(other.calls).toEqual([]);
  });
});

describe("sending", () => {
  const choices = (...labels) => labels.map((label, i) => ({ label, value: `v${i}` }));
  const texts = (markdown) => render(finalMessage(TO_ANN, markdown)).map(({ text }) => text);

  it("writes WhatsApp's markup", () => {
    expect(texts("# T\n\n**b** *i* ~~s~~ `c` [l](https://example.org/a_b)\n\n| a | b |\n|-|-|\n| 1 | 2 |")).toEqual([
      "*T*\n\n*b* _i_ ~s~ `c` l (https://example.org/a_b)\n\n```\na  b\n----\n1  2\n```",
    ]);
  });

  it("splits within the limit and loses nothing", () => {
    const pieces = fc.constantFrom(..."** _ ` | 😀 \n \n\n \n```\n".split(" "), "\n> ", "\n- ", "Ж ".repeat(500));
    const property = fc.property(fc.array(pieces, { maxLength: 80, size: "max" }), (chosen) => {
      const parts = texts(chosen.join(""));
      expect(parts.filter((text) => text.length > 4096 || !text.isWellFormed())).toEqual([]);
      expect(count(parts.join(""), "Ж")).toBe(count(chosen.join(""), "Ж"));
    });
    fc.assert(property, { seed: 4096, numRuns: 100 });
  });

  it.each([
    ["buttons", "pick", choices("Yes", "No, and never ask me that again"), ["button"]],
    ["buttons after a long text", "a".repeat(1025), choices("Yes"), ["text", "button"]],
    ["a list for labels that start alike", "pick", choices(`${"a".repeat(20)}1`, `${"a".repeat(20)}2`), ["list"]],
    ["lists for many", "pick", choices(...range(14).map(String)), ["list", "list"]],
  ])("offers choices as %s", async (_name, text, offered, types) => {
    const { whatsapp, send } = await start();
    await send(TO_ANN, text, { choices: offered });
    expect(whatsapp.messages.map(({ type, interactive }) => interactive?.type ?? type)).toEqual(types);
    expect(JSON.stringify(whatsapp.messages).match(/\bv\d+/g)).toEqual(offered.map(({ value }) => value));
  });

  it("takes and sends voice notes as such, but not a forwarded one as the sender's own", async () => {
    const { whatsapp, published, send, stored } = await start();
    const audio = { id: whatsapp.keep("OggS"), mime_type: "audio/ogg; codecs=opus", voice: true };
    await whatsapp.say(ANN, { type: "audio", audio });
    await whatsapp.say(ANN, { type: "audio", audio, context: { forwarded: true } });
    expect(published.map(({ attachments: [{ mime, voice }], quoted }) => [mime, voice, quoted])).toEqual([
      ["audio/ogg", true, undefined],
      ["audio/ogg", undefined, undefined],
    ]);
    await send(TO_ANN, "", { attachments: [{ ...stored("reply.ogg", "audio/ogg", "OggS"), voice: true }] });
    expect(whatsapp.messages).toMatchObject([{ type: "audio", audio: { voice: true } }]);
  });

  it("sends each file as its kind, and refuses one that is too large", async () => {
    const { whatsapp, send, stored } = await start();
    await send(TO_ANN, "", { attachments: [stored("a.png", "image/png", "PNG"), stored("b.csv", "text/csv", "1,2")] });
    const [{ image }, { document }] = whatsapp.messages;
    expect([image, document].map(({ id }) => whatsapp.media.get(id).content)).toEqual(["PNG", "1,2"]);
    expect(document.filename).toBe("b.csv");
    const large = send(TO_ANN, "", { attachments: [stored("c.png", "image/png", Buffer.alloc(6 << 20))] });
    await expect(large).rejects.toMatchObject({ kind: "rejected", message: expect.stringContaining("5 MB") });
  });

  it.each([
    [131056, "retry"],
    [80007, "retry"],
    [190, "auth"],
    [131026, "rejected"],
  ])("takes a 400 with code %i as %s", async (code, kind) => {
    const { whatsapp, send } = await start();
    whatsapp.failNextSend(graphError(code, "no"));
    await expect(send(TO_ANN, "hi")).rejects.toMatchObject({ kind });
  });

  it("shows typing under the chat's last message", async () => {
    const { whatsapp, adapter, signal } = await start();
    const { id } = await whatsapp.say(ANN, "hi");
    await whatsapp.say("15550002", "hi");
    await adapter.typing(TO_ANN, signal);
    expect(whatsapp.calls).toMatchObject([{ body: { message_id: id, typing_indicator: { type: "text" } } }]);
  });
});

describe("health", () => {
  it("is degraded while the Graph API is down, and recovers", async () => {
    const { whatsapp, adapter, states } = await start();
    whatsapp.failNext(/^GET/, new Reply(503, ""));
    adapter.run();
    await until("two checks", () => states.length === 2);
    expect(states).toEqual([
      { state: "degraded", detail: expect.stringContaining("503") },
      { state: "connected", detail: "+1 555 0100" },
    ]);
  });

  it("names phone_number_id when the number is unknown", async () => {
    const { adapter } = await bare(definition, { ...(await new WhatsApp().start()).config, phone_number_id: 43 });
    await expect(adapter.run()).rejects.toThrow(/Check phone_number_id/);
  });
});
