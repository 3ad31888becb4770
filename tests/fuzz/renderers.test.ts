// Every adapter's renderer, on the corners of Markdown and Unicode that its own tests leave out.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { finalMessage } from "../../src/contracts/message.ts";
import { bytes, splitText } from "../../src/kit/markdown/index.ts";
import { holds, textOf } from "./rig.ts";

/** The most characters in a part. Telegram's is that of the markup. */
const LIMITS = {
  discord: 2000,
  irc: 512,
  matrix: 65_536,
  mattermost: 16_383,
  nextcloud: 32_000,
  nostr: 4000,
  slack: 4000,
  telegram: 32_768,
  twitch: 500,
  whatsapp: 4096,
};
const RUNS = ["a", "\u0301", "👩‍", "\u0001", "*", "**a _b ", "[a](", "`a``", ">", "/", "@all ", "https://a.org/"];
const MARKUP = [
  ..."* ** _ ~~ ` `` < > & \\ | [ ] ( ) ! # : @ - = &amp; &#0; <!-- --> <b> www.a.org a@b.org".split(" "),
  ...["](https://a.org)", "](", "![", "[a]", "[a]: ", "[^1]", "- [ ] ", "- [x] ", "https://a.org/", ' "'],
  ...[" ", "  \n", "\t", "\n", "\n\n", "\n    ", "\n- ", "\n  - ", "\n1. ", "\n> ", "\n# ", "\n===\n", "\n---\n"],
  ...["\n```", "\n```\n", "\n~~~\n", "\n\na|b\n-|-\n", "\n|", "|\n"],
];
const UNICODE = ["\r", "\0", "\u0001", "\u00a0", "\u2028", "\u200d", "\u202e", "\u0301", "\ud83d", "\ufeff", "👩‍👩‍👧"];
// Ж is in no markup, so each one that goes in must come out.
const documents = textOf([...MARKUP, ...UNICODE, ...Array(20).fill("Ж")], 40);
const letters = (text) => text.replaceAll("%D0%96", "Ж").replace(/[^Ж]/g, "").length;
const stringsIn = (part) => (typeof part === "object" ? Object.values(part).flatMap(stringsIn) : [String(part ?? "")]);

describe.each(Object.keys(LIMITS))("%s", async (name) => {
  const { render } = await import(`../../adapters/${name}/render.ts`);
  const rendered = (markdown) => render(finalMessage({ channel: name, chat: "1" }, markdown));

  it("loses no letter, and makes only parts that can be stored and sent", () => {
    const property = fc.property(documents, (markdown) => {
      const parts = rendered(markdown).map(stringsIn);
      for (const part of parts) expect(part.join("").trim()).not.toBe("");
      for (const text of parts.flat()) expect(text.isWellFormed() && !text.includes("\0")).toBe(true);
      expect(letters(parts.flat().join(""))).toBeGreaterThanOrEqual(letters(markdown));
    });
    holds(property, 300);
  });

  it("gets through long runs of one thing, within the platform's limit", () => {
    for (const unit of RUNS) {
      const parts = rendered(`Ж ${unit.repeat(10_000 / unit.length)} Ж`).map(stringsIn);
      expect(letters(parts.flat().join("")), unit).toBeGreaterThanOrEqual(2);
      expect(Math.max(...parts.flat().map(({ length }) => length)), unit).toBeLessThanOrEqual(LIMITS[name]);
    }
  });
});

it("splits any text within the limit, and drops only white space", () => {
  const texts = textOf([...UNICODE.filter((text) => text.isWellFormed()), "a", "語", " ", "\n", "https://a.org"], 80);
  const property = fc.property(texts, fc.integer({ min: 4, max: 60 }), (text, limit) => {
    const parts = splitText(text, bytes(limit));
    for (const part of parts) expect(Buffer.byteLength(part) <= limit && part.isWellFormed()).toBe(true);
    expect(parts.join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
  });
  holds(property, 300);
});
