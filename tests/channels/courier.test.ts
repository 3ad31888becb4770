import { describe, expect, it, vi } from "vitest";
import { EXPIRY_MS } from "../../src/channels/courier.ts";
import { buryStranded } from "../../src/channels/stranded.ts";
import { SendError } from "../../src/contracts/errors.ts";
import { deferred, HOUR } from "../../src/kit/time.ts";
import { range, until } from "../support/util.ts";
import { createChannels } from "./rig.ts";

const refuse = (kind, ms = undefined) => Promise.reject(new SendError(kind, `the platform said ${kind}`, ms));
const hangUp = () => Promise.reject(new Error("the connection broke"));
const age = (store) => store.write((tx) => tx.run("UPDATE outbox SET queued_at = queued_at - ?", EXPIRY_MS + 1));

describe("a refusal", () => {
  it("is no doubt: five of them end in one delivery, in order and to the same place", async () => {
    const { start, post, hurry, dead } = await createChannels();
    const { attempts, parts } = start({ send: (_, n) => n <= 5 && refuse(n % 2 ? "retry" : "auth") });
    await post("a|b", { thread: "77" }, { replyTo: "42" });
    await post("c", { thread: "77" });
    await until("the retries", () => hurry("test:1/77").then(() => attempts.length >= 8));
    expect(parts().join("")).toBe("aaaaaabc");
    expect(attempts[5]).toMatchObject({ id: attempts[0].id, to: { chat: "1", thread: "77" }, replyTo: "42" });
    expect(attempts[6]).toMatchObject({ to: { thread: "77" }, replyTo: undefined });
    expect(await dead()).toEqual([]);
  });

  it("for good makes a visible dead letter, and the chat goes on", async () => {
    const { start, post, drained, dead, events } = await createChannels();
    const { parts } = start({ send: ({ part }) => part === "bad" && refuse("rejected") });
    for (const text of ["bad|rest", "|", "next"]) await post(text);
    await drained();
    expect(parts()).toEqual(["bad", "next"]);
    expect(await dead()).toEqual([expect.stringContaining("holds nothing"), "the platform said rejected"]);
    expect(events.filter(({ type }) => type === "delivery").map(({ state }) => state)).toEqual([
      "dead",
      "dead",
      "sent",
    ]);
  });

  it("with a wait holds every thread of that chat, and no other chat", async () => {
    const { start, post, drained, events } = await createChannels();
    const { attempts, parts } = start({ send: (_, n) => n === 1 && refuse("retry", 600.5) });
    await post("a");
    await until("the refusal", () => events.some(({ state }) => state === "retrying"));
    await Promise.all([post("b", { thread: "7" }), post("other", { chat: "2" })]);
    await drained();
    expect(parts().sort()).toEqual(["a", "a", "b", "other"]);
    for (const { to, time } of attempts.slice(1)) {
      if (to.chat === "1") expect(time - attempts[0].time).toBeGreaterThanOrEqual(600);
    }
  });
});

describe("a send in doubt", () => {
  it("is repeated once, and a second doubt is a dead letter", async () => {
    const { start, post, drained, dead } = await createChannels();
    const { parts } = start({ send: ({ part }, n) => part === "a" && (n === 2 ? refuse("retry", 1) : hangUp()) });
    for (const text of ["a", "b"]) await post(text);
    await until("the next reply", () => parts().includes("b"));
    await drained();
    expect(parts()).toEqual(["a", "a", "a", "b"]);
    expect(await dead()).toEqual([expect.stringContaining("may have arrived")]);
  });

  it("is repeated under the same key for as long as the platform drops repeats", async () => {
    const { start, post, hurry, dead } = await createChannels();
    const { attempts } = start({ limits: { resendSafeMs: HOUR }, send: (_, n) => n < 5 && hangUp() });
    await post("a|b");
    await until("the retries", () => hurry().then(() => attempts.length >= 6));
    expect(attempts.map(({ id }) => id === attempts[0].id)).toEqual([true, true, true, true, true, false]);
    expect(await dead()).toEqual([]);
  });

  it("is looked up where the platform can, and sent again only if it is not there", async () => {
    const { start, post, drained } = await createChannels();
    const find = async ({ part }) => (part === "arrived" ? "ref" : undefined);
    const { parts } = start({ find, send: (_, n) => n <= 2 && hangUp() });
    await post("arrived|lost");
    await drained();
    expect(parts()).toEqual(["arrived", "lost", "lost"]);
  });
});

describe("expiry", () => {
  it("makes a dead letter of a reply that is a day old", async () => {
    const { store, start, post, drained, dead } = await createChannels();
    await post("old");
    await age(store);
    await post("new");
    const { parts } = start();
    await drained();
    expect([parts(), await dead()]).toEqual([["new"], [expect.stringContaining("not delivered within")]]);
  });

  it("does the same for a channel that is gone", async () => {
    const { store, bus, post, dead } = await createChannels();
    for (const text of ["old", "older"]) await post(text, { channel: "gone" });
    await age(store);
    await post("new", { channel: "gone" });
    await buryStranded(store, bus, new AbortController().signal);
    expect(await dead()).toEqual(range(2).map(() => expect.stringContaining("not configured")));
  });
});

describe("pacing", () => {
  it("keeps to the limits of a chat and of the channel", async () => {
    const { start, post, drained } = await createChannels();
    const pace = [
      { scope: "chat", count: 1, perMs: 150 },
      { scope: "channel", count: 4, perMs: 400 },
    ];
    const { attempts } = start({ limits: { pace } });
    const began = Date.now();
    await Promise.all(range(3).map((chat) => post("1|2|3", { chat: String(chat) })));
    await drained();
    const first = attempts.filter(({ to }) => to.chat === "0");
    expect(first.map(({ part }) => part)).toEqual(["1", "2", "3"]);
    for (const [i, { time }] of first.entries()) expect(time - began).toBeGreaterThanOrEqual(i * 150);
    for (const [i, { time }] of attempts.entries())
      expect(time - began).toBeGreaterThanOrEqual(Math.floor(i / 4) * 400);
  });

  it("is lifted by pace = false", async () => {
    const { start, post, drained } = await createChannels();
    const { parts } = start({ pace: false, limits: { pace: [{ scope: "chat", count: 1, perMs: HOUR }] } });
    await post("1|2|3");
    await drained();
    expect(parts()).toHaveLength(3);
  });
});

describe("drafts", () => {
  const turn = { id: "t", message: { from: { channel: "test", chat: "1" } } };

  it("waits for the one in flight, and then turns it into the final message", async () => {
    const { bus, start, post, drained } = await createChannels();
    const [slow, edit] = [deferred(), vi.fn()];
    const { channel, parts } = start({ edit, send: () => slow.promise });
    await until("the channel", () => channel.health.state === "connected");
    bus.publishDraft(turn, "Hel");
    await until("the draft", () => parts().length > 0);
    bus.publishDraft(turn, "Hello wor");
    await post("Hello world", {}, { turn: "t" });
    slow.resolve();
    await drained();
    expect(parts()).toEqual(["Hel"]);
    expect(edit.mock.calls.map(([ref, { part }]) => [ref, part])).toEqual([["ref1", "Hello world"]]);
  });

  it("still replaces a preview that was sent while the disk was full", async () => {
    const { store, bus, start, post, drained } = await createChannels();
    const [edit, write] = [vi.fn(async () => {}), vi.spyOn(store, "write")];
    const fillDisk = () => void write.mockRejectedValue(new Error("the disk is full"));
    const { channel, parts } = start({ edit, send: (_, attempt) => attempt === 1 && fillDisk() });
    await until("the channel", () => channel.health.state === "connected");
    bus.publishDraft(turn, "Hel");
    await until("the draft", () => parts().length > 0);
    write.mockRestore();
    await post("Hello", {}, { turn: "t" });
    await drained();
    expect(parts()).toEqual(["Hel"]);
    expect(edit.mock.calls.map(([ref, { part }]) => [ref, part])).toEqual([["ref1", "Hello"]]);
  });

  it("sends the final message anew when its preview has been deleted", async () => {
    const { bus, start, post, drained } = await createChannels();
    const { channel, parts } = start({ edit: () => refuse("rejected") });
    await until("the channel", () => channel.health.state === "connected");
    bus.publishDraft(turn, "Hel");
    await until("the draft", () => parts().length > 0);
    await post("Hello", {}, { turn: "t" });
    await drained();
    expect(parts()).toEqual(["Hel", "Hello"]);
  });
});
