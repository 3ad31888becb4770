import { inspect } from "node:util";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { render, withoutMarkup } from "../../../adapters/telegram/render.ts";
import { SendError } from "../../../src/contracts/errors.ts";
import { finalMessage } from "../../../src/contracts/message.ts";
import { NetworkError } from "../../../src/kit/network.ts";
import { count, freePort, range, serve } from "../../support/util.ts";
import { ApiError, badRequest, HANG_UP, tooManyRequests } from "./double.ts";
import { bareAdapter } from "./rig.ts";
import { visibleText } from "./rules.ts";

const ANN = { channel: "telegram", chat: "1001" };
const TOPIC = { channel: "telegram", chat: "-100500", thread: "77" };

const parts = (markdown, rest = {}) => render(finalMessage(ANN, markdown, rest));
const delivery = (markdown, rest = {}) => ({ id: "d1", to: ANN, at: 0, part: parts(markdown)[0], ...rest });
const seen = ({ html }) => visibleText({ text: html, parse_mode: "HTML" });

describe("rendering", () => {
  it("counts what the reader sees, not the markup", () => {
    expect(parts("a<".repeat(2048))).toHaveLength(1);
    expect(parts(`${"a".repeat(4095)}😀b`).map(seen)).toEqual(["a".repeat(4095), "😀b"]);
  });

  it("keeps within the entities that Telegram heeds", () => {
    const links = range(250).map((i) => `[\`${i}\`](http://a.example/${i})`);
    const counts = parts(links.join(" ")).map(({ html }) => count(html, "<a "));
    expect(counts).toHaveLength(3);
    expect(Math.max(...counts)).toBeLessThanOrEqual(100);
    expect(counts.reduce((sum, links) => sum + links)).toBe(250);
  });

  it("puts buttons on the last text, and files after it", () => {
    const [choices, file] = [[{ label: "Yes", value: "y" }], { ref: "f", name: "a.txt", mime: "text/plain" }];
    expect(parts("a".repeat(4097), { choices, attachments: [file] }).slice(1)).toEqual([
      { html: "a", choices },
      { file },
    ]);
  });

  it("makes only parts that Telegram takes, with markup or without", () => {
    const pieces = fc.constantFrom(
      ..."* ** _ ~~ ` < > & &lt; <b> [ ](https://example.org/?a&b) | 😀".split(" "),
      ...[" ", "\n", "\n\n", "\n> ", "\n- ", "\n# ", "\n```\n", "Ж ".repeat(400), "&".repeat(900)],
    );
    const property = fc.property(fc.array(pieces, { maxLength: 120, size: "max" }), (chosen) => {
      const rendered = parts(chosen.join(""));
      for (const { html } of rendered) visibleText({ text: withoutMarkup(html) });
      expect(count(rendered.map(seen).join(""), "Ж")).toBe(count(chosen.join(""), "Ж"));
    });
    fc.assert(property, { seed: 4096, numRuns: 150 });
  });
});

describe("a send", () => {
  it("goes to its topic, as a reply that survives the question's deletion", async () => {
    const { telegram, adapter, signal } = await bareAdapter();
    const part = parts("**hi**", { choices: [{ label: "Yes", value: "y" }] })[0];
    await adapter.send(delivery("", { to: TOPIC, replyTo: "42", part }), signal);
    expect(telegram.messages[0].params).toEqual({
      chat_id: -100500,
      message_thread_id: 77,
      reply_parameters: { message_id: 42, allow_sending_without_reply: true },
      text: "<b>hi</b>",
      parse_mode: "HTML",
      link_preview_options: { is_disabled: true },
      reply_markup: { inline_keyboard: [[{ text: "Yes", callback_data: "y" }]] },
    });
  });

  it("goes out once as plain text when the markup is refused", async () => {
    const { telegram, adapter, signal } = await bareAdapter();
    telegram.failNext("sendMessage", badRequest("can't parse entities"));
    await adapter.send(delivery("**Ann <ann@example.org>** & [co](https://example.org/?a&b)"), signal);
    expect(telegram.texts(1001)).toEqual(["Ann <ann@example.org> & co (https://example.org/?a&b)"]);
  });

  it("follows a group that became a supergroup, and is edited there", async () => {
    const { telegram, adapter, signal } = await bareAdapter();
    const rest = { to: { ...ANN, chat: "-5" }, replyTo: "42" };
    telegram.failNext("sendMessage", badRequest("group chat was upgraded", { migrate_to_chat_id: -1005 }));
    await adapter.edit(await adapter.send(delivery("a", rest), signal), delivery("b", rest), signal);
    expect(telegram.texts(-1005)).toEqual(["b"]);
    expect(telegram.callsOf("sendMessage")[1].params.reply_parameters).toBeUndefined();
  });

  it.each([
    [tooManyRequests(9), { kind: "retry", retryAfterMs: 9000 }],
    [new ApiError(500, "Internal Server Error"), { kind: "retry" }],
    [new ApiError(403, "Forbidden: bot was blocked by the user"), { kind: "rejected" }],
    [badRequest("message thread not found"), { kind: "rejected" }],
    [new ApiError(401, "Unauthorized"), { kind: "auth" }],
  ])("reports %s after one attempt", async (error, expected) => {
    const { telegram, adapter, signal } = await bareAdapter();
    telegram.failNext("sendMessage", error);
    await expect(adapter.send(delivery("a"), signal)).rejects.toMatchObject(expected);
    expect(telegram.calls).toHaveLength(1);
  });

  it("is in doubt when the line drops, and not when it never connected; neither error holds the token", async () => {
    const [dropped, away] = [await bareAdapter(), await bareAdapter({ url: `http://127.0.0.1:${await freePort()}` })];
    dropped.telegram.failNext("sendMessage", HANG_UP);
    for (const { adapter, signal } of [dropped, away]) {
      const error = await adapter.send(delivery("a"), signal).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(NetworkError);
      expect(error.connected).toBe(adapter === dropped.adapter);
      expect(inspect(error, { depth: 10 })).not.toContain("canary");
    }
  });

  it.each([
    [502, true],
    [200, false],
  ])("takes a proxy's page with status %i for a no: %s", async (status, refused) => {
    const { url } = await serve((request, response) => response.writeHead(status).end(`<h1>${request.url}</h1>`));
    const { adapter, signal } = await bareAdapter({ url });
    const error = await adapter.send(delivery("a"), signal).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Error);
    expect(error instanceof SendError).toBe(refused);
    expect(inspect(error)).not.toContain("canary");
  });
});

describe("a file", () => {
  const bytes = Buffer.from([0, 255, 13, 10, 45, 45]);
  const upload = ({ adapter, files, signal }, mime) => {
    files.set("f", bytes);
    return adapter.send(delivery("", { to: TOPIC, part: { file: { ref: "f", name: 'é";\n.x', mime } } }), signal);
  };

  it.each([
    ["image/png", "photo"],
    ["audio/ogg", "voice"],
    ["text/plain", "document"],
  ])("of type %s is sent as a %s", async (mime, kind) => {
    const rig = await bareAdapter();
    await upload(rig, mime);
    expect(rig.telegram.messages).toMatchObject([{ thread: 77, file: { kind, name: "é___.x", bytes } }]);
  });

  it("that is refused as a photo goes as a document", async () => {
    const rig = await bareAdapter();
    rig.telegram.failNext("sendPhoto", badRequest("PHOTO_INVALID_DIMENSIONS"));
    await upload(rig, "image/png");
    expect(rig.telegram.messages).toMatchObject([{ file: { kind: "document" } }]);
  });
});

describe("streaming", () => {
  it("takes an edit that changes nothing for a success", async () => {
    const { telegram, adapter, signal } = await bareAdapter();
    await adapter.edit(await adapter.send(delivery("a"), signal), delivery("a"), signal);
    expect(telegram.calls.at(-1).error.message).toMatch(/not modified/);
  });

  it("drafts one answer under one id, and only in a private chat", async () => {
    const { telegram, adapter, signal } = await bareAdapter();
    expect(await adapter.preview(delivery("a"), signal)).toBe(true);
    expect(await adapter.preview(delivery("ab"), signal)).toBe(true);
    expect(await adapter.preview(delivery("a", { to: TOPIC }), signal)).toBe(false);
    const [first, ...others] = telegram.calls.map(({ params }) => params.draft_id);
    expect(others).toEqual([first]);
  });

  it("stops asking a server that has no drafts", async () => {
    const { telegram, adapter, signal } = await bareAdapter();
    telegram.failNext("sendMessageDraft", new ApiError(404, "Not Found"));
    for (const text of ["a", "ab"]) expect(await adapter.preview(delivery(text), signal)).toBe(false);
    expect(telegram.calls).toHaveLength(1);
  });
});
