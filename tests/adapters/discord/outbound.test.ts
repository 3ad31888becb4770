import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { render } from "../../../adapters/discord/render.ts";
import { finalMessage } from "../../../src/contracts/message.ts";
import { range } from "../../support/util.ts";
import { HANG_UP, person, snowflake } from "./double.ts";
import { addressOf, bareAdapter, SEND } from "./rig.ts";
import { checkMessage, tooManyRequests, unavailable, VOICE_MESSAGE } from "./rules.ts";

const partsOf = (markdown) => render(finalMessage({ channel: "discord", chat: "1" }, markdown));
const contents = (markdown) => partsOf(markdown).map(({ content }) => content);
const WIDE = "| Plan | Price | Notes |\n|---|---|---|\n| Free | 0 | Enough for trying it out at home |\n| Pro | 9 | |";

async function inChannel() {
  const rig = await bareAdapter();
  const general = rig.discord.channel();
  return { ...rig, general, to: addressOf(general) };
}

describe("markup", () => {
  it.each([
    ["**Ann <ann@example.org>** ***now***", /^\*\*Ann .*ann@example\.org.*\*\* \*\*\*now\*\*\*$/],
    ["https://example.org/a_b and https://example.org/c_d", "https://example.org/a_b and https://example.org/c_d"],
    ["a || b || c, \\_\\_init\\_\\_ <@1>", "a \\|\\| b \\|\\| c, \\_\\_init\\_\\_ \\<@1>"],
    ["-# small", "\\-# small"],
    ["##### deep", "### deep"],
    [
      "[docs](https://example.org) [Ann](mailto:a@example.org)",
      "[docs](https://example.org) Ann (mailto:a@example.org)",
    ],
    ["````md\n```js\nx\n```\n````", "```md\n``\u200b`js\nx\n``\u200b`\n```"],
    ["| a | b |\n|---|---|\n| 1 | 2 |", "```\na  b\n----\n1  2\n```"],
  ])("writes %j for Discord", (markdown, written) => {
    expect(contents(markdown)).toEqual([typeof written === "string" ? written : expect.stringMatching(written)]);
  });

  it("fences each part of 300 lines of code, which rejoin exactly", () => {
    const code = range(300)
      .map((i) => `  const value${i} = a * b_${i};`)
      .join("\n");
    const parts = contents(`\`\`\`ts\n${code}\n\`\`\``);
    expect(parts.map((part) => part.match(/^```ts\n(.*)\n```$/s)[1]).join("\n")).toBe(code);
    expect(Math.max(...parts.map(({ length }) => length))).toBeLessThanOrEqual(2000);
  });

  it("loses no word in splitting, and makes only what Discord takes", () => {
    const wrappers = [
      "W",
      "**W**",
      "`W`",
      "\n\n> W",
      "\n- W",
      "\n\n```\nW\n```\n",
      "[W](https://example.org)",
      "😀W*_<",
    ];
    const table = `\n\n| a | b |\n|---|---|\n| W | ${"wide ".repeat(9)}|\n| | W |\n\n`;
    const pieces = fc.array(fc.tuple(fc.constantFrom(...wrappers, table), fc.integer({ min: 1, max: 300 })), {
      maxLength: 12,
    });
    const property = fc.property(pieces, (chosen) => {
      let n = 0;
      const words = (count) =>
        range(count)
          .map(() => `w${n++}w`)
          .join(" ");
      const markdown = chosen.map(([wrapper, count]) => wrapper.replaceAll("W", () => words(count))).join(" ");
      const parts = partsOf(markdown);
      for (const { content, embed } of parts) checkMessage({ content, embeds: embed ? [embed] : [] }, []);
      for (const shown of [({ content }) => content, ({ content, embed }) => JSON.stringify(embed ?? content)]) {
        expect(parts.map(shown).join(" ").match(/w\d+w/g)).toEqual(markdown.match(/w\d+w/g));
      }
    });
    fc.assert(property, { seed: 1, numRuns: 80 });
  });
});

it("shows a wide table as an embed in its place, or as a list without Embed Links", async () => {
  const { discord, general, to, send } = await inChannel();
  await send(to, `Before\n\n${WIDE}\n\nAfter`);
  const rows = "Plan: Free\nPrice: 0\nNotes: Enough for trying it out at home\nPlan: Pro\nPrice: 9\nNotes:";
  expect(discord.texts(general)).toEqual(["Before", rows, "After"]);
  discord.permissions.embeds = false;
  await send(to, WIDE);
  expect(discord.texts(general).at(-1)).toMatch(/^- \*\*Plan\*\*: Free.*at home.*Pro/s);
});

it("pings nobody and previews no link, in a send or an edit", async () => {
  const { discord, general, to, send, adapter, signal } = await inChannel();
  const text = "@everyone @here `<@1>` https://example.org";
  const [ref] = await send(to, text);
  await adapter.edit(ref, { to, part: partsOf(`${text} more`)[0] }, signal);
  expect(discord.in(general)).toMatchObject([{ content: `${text} more`, flags: 4 }]);
  expect(discord.pings).toEqual([]);
});

it("leaves nothing of a draft when it is edited into a table", async () => {
  const { discord, general, to, send, adapter, signal } = await inChannel();
  const [ref] = await send(to, "draft");
  await adapter.edit(ref, { to, part: partsOf(WIDE)[0] }, signal);
  expect(discord.texts(general)).toEqual([expect.stringMatching(/^Plan: Free/)]);
});

it("makes one attempt, and a repeat with the same nonce posts nothing", async () => {
  const { discord, general, to, send } = await inChannel();
  discord.failNext(SEND, unavailable());
  await expect(send(to, "once", { id: "same" })).rejects.toMatchObject({ kind: "retry" });
  discord.after = () => Promise.reject(HANG_UP);
  await expect(send(to, "once", { id: "same" })).rejects.toMatchObject({ connected: true });
  discord.after = () => {};
  expect(await send(to, "once", { id: "same" })).toEqual(discord.in(general).map(({ id }) => id));
  expect(discord.callsOf(SEND)).toHaveLength(3);
});

it("finds a send in history, but not an earlier one with the same text", async () => {
  const { discord, to, send, adapter, signal } = await inChannel();
  const since = Date.now();
  for (const markdown of ["hello", WIDE]) {
    const [ref] = await send(to, markdown);
    const delivery = { to, part: partsOf(markdown)[0] };
    expect(await adapter.find(delivery, since, signal)).toBe(ref);
    await expect(adapter.find(delivery, Date.now() + 1000, signal)).rejects.toMatchObject({ kind: "rejected" });
  }
  discord.permissions.history = false;
  await expect(adapter.find({ to, part: { content: "hello" } }, since, signal)).rejects.toThrow("does not show");
});

it("hands back the wait of a 429, and makes no call that would earn one", async () => {
  const { discord, to, send } = await inChannel();
  discord.failNext(SEND, tooManyRequests(1.25));
  await expect(send(to, "a")).rejects.toMatchObject({ kind: "retry", retryAfterMs: 1250 });
  discord.headers = { "x-ratelimit-limit": 5, "x-ratelimit-remaining": 0, "x-ratelimit-reset-after": 600 };
  await send(to, "b");
  expect((await send(to, "c").catch((error) => error)).retryAfterMs).toBeGreaterThan(500_000);
  discord.failNext(SEND, tooManyRequests(600, true));
  for (const _ of range(2)) await expect(send(addressOf(discord.dm()), "d")).rejects.toMatchObject({ kind: "retry" });
  expect(discord.callsOf(SEND)).toHaveLength(3);
});

it("tells a closed channel, a bad id and a wrong token apart, and keeps its token after a 401", async () => {
  const { discord, general, to, send } = await inChannel();
  const { token } = discord;
  discord.token = "another";
  await expect(send(to, "a")).rejects.toMatchObject({ kind: "auth" });
  discord.token = token;
  general.closed = true;
  await expect(send(to, "a")).rejects.toMatchObject({
    kind: "rejected",
    message: "Discord answered 403: Missing Access",
  });
  await expect(send({ chat: "#general" }, "a")).rejects.toThrow("is not a Discord id");
});

it("answers in a thread when the question is deleted, or paw may not point at it", async () => {
  const { discord, general, send } = await inChannel();
  const thread = discord.thread(general);
  await send(addressOf(thread), "one", { replyTo: snowflake() });
  discord.permissions.history = false;
  await send(addressOf(thread), "two", { replyTo: discord.say(thread, "?").id });
  expect(discord.texts(thread)).toEqual(["one", "two"]);
});

it("lays out any number of buttons within Discord's limits", async () => {
  const { discord, general, to, send } = await inChannel();
  const choices = range(28).map((i) => ({ label: i ? "x".repeat(i * 10) : "", value: `v${i % 27}` }));
  await send(to, "Pick", { choices });
  const rows = discord
    .in(general)
    .map(({ content, components }) => [content, components.map((row) => row.components.length)]);
  expect(rows).toEqual([
    ["Pick", [5, 5, 5, 5, 5]],
    ["…", [2]],
  ]);
});

it("uploads files after the text, and says why one cannot go", async () => {
  const { discord, general, to, send, stored } = await inChannel();
  await send(to, "Here", { attachments: [stored("résumé 1.txt", "text/plain", "tangerine")] });
  expect(discord.in(general)).toMatchObject([{ content: "Here" }, { attachments: [{ filename: "résumé 1.txt" }] }]);
  expect([...discord.files.values()].map(String)).toEqual(["tangerine"]);
  const sendFile = (file) => send(to, "", { attachments: [file] });
  await expect(sendFile(stored("big", "a/b", Buffer.alloc(11 << 20)))).rejects.toThrow("413");
  await expect(sendFile(stored("huge", "a/b", Buffer.alloc(26 << 20)))).rejects.toThrow("25 MiB");
  await expect(sendFile({ ref: "gone", name: "gone" })).rejects.toThrow("no longer stored");
});

it("sends a voice note as a voice message, and as a file where that is refused", async () => {
  const { discord, general, to, send, stored } = await inChannel();
  const note = { ...stored("reply.ogg", "audio/ogg", "OggS"), voice: true };
  await send(to, "", { attachments: [{ ...note, seconds: 1.5 }, note] });
  expect(discord.in(general).map(({ flags, attachments }) => [flags, attachments.length])).toEqual([
    [VOICE_MESSAGE, 1],
    [0, 1],
  ]);
});

it("opens a user's private chat, and types in a thread", async () => {
  const { discord, general, adapter, signal } = await inChannel();
  const [ann, thread] = [person(), discord.thread(general)];
  expect(await adapter.directChat(ann.id, signal)).toBe(discord.dm(ann).id);
  await adapter.typing(addressOf(thread), signal);
  expect(discord.callsOf("POST /channels/:id/typing")).toMatchObject([{ ids: [thread.id] }]);
});
