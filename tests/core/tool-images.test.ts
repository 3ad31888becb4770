import { expect, it } from "vitest";
import { tidy } from "../../backends/native/history.ts";
import { lineTokens, readHistory } from "../../src/agent/history.ts";

const calls = ["a", "b"].map((id) => ({ id, name: "look", arguments: "{}" }));

it("shows a tool's image in a group only to whoever asked, and counts it", () => {
  const images = [{ ref: "file", name: "shot.jpg", mime: "image/jpeg" }];
  const entries = [
    { type: "user", user: "ann", text: "look", images: [] },
    { type: "assistant", text: "", calls },
    { type: "result", call: "a", text: "shot", failed: false, images },
  ].map((entry, at) => ({ ...entry, seq: at + 1, turn: "t" }));
  const linesFor = (user) => readHistory(entries, { user, direct: false }).exchanges[0].lines;
  expect(linesFor("ann")[2].images).toEqual(images);
  expect(linesFor("bob")[2].images).toBeUndefined();
  expect(lineTokens(linesFor("ann")) - lineTokens(linesFor("bob"))).toBeGreaterThan(1000);
});

it("puts a tool's image after all the results of its step, with the roles still alternating", () => {
  const images = [{ mime: "image/jpeg", base64: "AAAA" }];
  const messages = tidy([
    { role: "user", text: "look", images: [] },
    { role: "assistant", text: "", calls },
    { role: "tool", call: "a", text: "shot", images },
    { role: "tool", call: "b", text: "other" },
  ]);
  expect(messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "tool", "assistant", "user"]);
  expect(messages.at(-1).images).toEqual(images);
});
