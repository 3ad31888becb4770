import fc from "fast-check";
import { expect, it } from "vitest";
import { boundedLines } from "../../src/kit/lines.ts";
import { connect, useDaemon } from "../protocol/rig.ts";
import { until } from "../support/util.ts";
import { cutAt, damaged, holds, NO_CAUSE, oddValue, places, textOf } from "./rig.ts";

const shared = useDaemon();

it("reads the same lines from any pieces, and marks each one that is too long", async () => {
  const texts = textOf(["a", "é", "😀", "\n", "\n", "\r", "\u2028", "\0"], 40);
  const property = fc.asyncProperty(texts, places, fc.nat(12), async (text, cuts, limit) => {
    const lines = [];
    for await (const line of boundedLines(cutAt(Buffer.from(text), cuts), limit)) lines.push(line);
    const written = text === "" ? [] : text.replace(/\n$/, "").split("\n");
    expect(lines).toEqual(written.map((line) => (Buffer.byteLength(line) > limit ? undefined : line)));
  });
  await holds(property, 500);
});

const REQUESTS = [
  { type: "prompt", chat: "a", text: "Q1", key: "k" },
  { type: "abort", conversation: "api:a" },
  { type: "activity", after: "1", recent: false },
  { type: "cancel", request: 1 },
  { type: "decide", code: "ABCDEF", decision: "deny", note: "no" },
  { type: "conversations", limit: 5, before: "a", search: "Q" },
  { type: "history", chat: "a", limit: 5, before: 9, transcript: 1 },
  { type: "history", conversation: "api:a/b" },
];

it("answers every damaged request, never with an internal error, and goes on", async () => {
  const client = await connect(shared.paw);
  const odd = fc.oneof(oddValue, fc.constantFrom(null, "\ud83d", "api:\0", "api:%", "%_\\", "api:a/%zz", 2 ** 31 - 1));
  const requests = fc.oneof(...REQUESTS.map((request) => damaged(request, odd)));
  const failures = () => client.frames.filter(({ type }) => type === "error");
  const property = fc.asyncProperty(requests, fc.nat(), async (request, cut) => {
    client.frames.length = 0;
    client.socket.send(cutAt(JSON.stringify(request), [cut])[0]);
    const id = client.send(request);
    client.send({ type: "cancel", request: id });
    const ping = client.send({ type: "ping" });
    await until("the pong", () => client.of(ping)[0]);
    expect(client.of(id)).not.toEqual([]);
    for (const { code, message } of failures()) {
      expect(code).not.toBe("internal");
      expect(message.replace("received undefined", "")).not.toMatch(NO_CAUSE);
    }
  });
  await holds(property, 200);
});
