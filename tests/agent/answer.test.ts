import { expect, it } from "vitest";
import { Answer, MAX_ANSWER_LENGTH } from "../../src/agent/answer.ts";

it("meters a call that broke off at no less than was seen, and a whole one as reported", () => {
  const answer = new Answer("local/test");
  const usage = { input: 100, cached: 70, output: 1 };
  answer.take({ type: "usage", usage });
  answer.take({ type: "text", text: "abc".repeat(500) });
  expect(answer.used(999, false)).toEqual({ usage: { ...usage, output: 500 }, estimated: true });
  expect(answer.used(999, true)).toEqual({ usage, estimated: false });
});

it("fails an answer that would not end", () => {
  const answer = new Answer("local/test");
  answer.take({ type: "text", text: "a".repeat(MAX_ANSWER_LENGTH) });
  expect(() => answer.take({ type: "text", text: "a" })).toThrow("would not end");
});
