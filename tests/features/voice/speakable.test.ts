import { expect, it } from "vitest";
import { isRecording } from "../../../src/features/voice/sound.ts";
import { speakable } from "../../../src/features/voice/speakable.ts";

it.each([
  ["## Plan\n\n- **Buy** _milk_\n- ~~Sell~~ eggs 🥚\n\n> Quoted!", "Plan.\nBuy milk.\nSell eggs.\nQuoted!"],
  ["Run `npm` like this:\n\n```sh\nnpm ci\n```\n\n---\n\nNot `a | b --c`.", "Run npm like this:\nNot."],
  ["See [the docs](https://example.com/a) or https://example.com/b", "See the docs or."],
  ["| City | Heat |\n|---|---|\n| Oslo | -3.5 |", "City, Heat.\nOslo, -3.5."],
  ["```\nonly code\n```", ""],
  ["👍", ""],
  ["你好。", "你好。"],
])("reads %j as %j", (markdown, spoken) => expect(speakable(markdown)).toBe(spoken));

it("stops a long reply at the end of a sentence", () => {
  const spoken = speakable("This is one sentence. ".repeat(1000));
  expect([spoken.length > 3400 && spoken.length <= 3500, spoken.endsWith("sentence.")]).toEqual([true, true]);
});

it.each([
  [{ name: "clip.mp4", mime: "video/mp4", voice: true }, true],
  [{ name: "file", mime: "audio/*" }, true],
  [{ name: "memo.M4A", mime: "application/octet-stream" }, true],
  [{ name: "film.mp4", mime: "video/mp4" }, false],
])("takes %j for a recording: %s", (file, expected) => expect(isRecording(file)).toBe(expected));
