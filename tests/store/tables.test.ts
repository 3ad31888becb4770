import { randomBytes } from "node:crypto";
import { expect, it } from "vitest";
import { MAX_UNSENT, MessageBus } from "../../src/bus/message-bus.ts";
import { normalise } from "../../src/channels/normalise.ts";
import { conversationId, finalMessage } from "../../src/contracts/message.ts";
import { idAt } from "../../src/kit/id.ts";
import { Redactor } from "../../src/kit/redactor.ts";
import { DAY, HOUR } from "../../src/kit/time.ts";
import { conversations, openConversation } from "../../src/store/conversations.ts";
import { countDead, newestDead } from "../../src/store/dead-letters.ts";
import { storedFiles } from "../../src/store/files.ts";
import { outcomeOf, queued, recordArrival, recordOutcome } from "../../src/store/inbox.ts";
import { backlogs, laneState, TURNS } from "../../src/store/lanes.ts";
import * as outbox from "../../src/store/outbox.ts";
import { prune } from "../../src/store/prune.ts";
import { scopedState, transcriptScope } from "../../src/store/state.ts";
import { appendEntry, loadEntries } from "../../src/store/transcript.ts";
import { beginWait, resolveWait, takeWait } from "../../src/store/waits.ts";
import { range } from "../support/util.ts";
import { onBothEngines, open, testLanes } from "./rig.ts";

const CHAT = "c:1";
const from = { channel: "c", chat: "1" };
const inbound = (key, text = "hi") => ({ key, from, sender: { id: "1", name: "Ann" }, text, attachments: [] });
const arrival = (id, message = inbound(id)) => ({ id, conversation: CHAT, message, receivedAt: Date.now() });
const ODD = "a\0b\ud800c'?$1😀";

onBothEngines((place) => {
  async function create() {
    const db = await open(await place());
    const { lanes, log } = testLanes(db);
    const bus = new MessageBus(lanes, new Redactor(), log);
    return { db, lanes, bus, post: (text) => db.write((tx) => bus.publishOutbound(tx, finalMessage(from, text))) };
  }

  it("stores a key once, however many deliveries race", async () => {
    const { db } = await create();
    const fresh = await Promise.all(
      range(8).map((i) => db.write((tx) => recordArrival(tx, arrival(`m${i}`, inbound("k"))))),
    );
    expect(fresh.filter(Boolean)).toHaveLength(1);
  });

  it("gives a conversation one transcript, however many messages race to open it", async () => {
    const { db } = await create();
    const opened = await Promise.all(range(8).map(() => db.write((tx) => openConversation(tx, CHAT))));
    expect(new Set(opened.map(({ transcript }) => transcript)).size).toBe(1);
    await db.write((tx) => conversations.startAfresh(tx, CHAT));
    expect((await db.write((tx) => openConversation(tx, CHAT))).transcript).not.toBe(opened[0].transcript);
  });

  it("erases what a backend keeps of a transcript with it, and of no other", async () => {
    const { db } = await create();
    const { transcript } = await db.write((tx) => openConversation(tx, CHAT));
    for (const id of [transcript, "other"]) await scopedState(db, transcriptScope(id)).set("acp/default", id);
    await db.write((tx) => conversations.erase(tx, CHAT, transcript));
    expect(await db.all("SELECT value FROM state WHERE key = 'acp/default'")).toEqual([{ value: '"other"' }]);
  });

  it("takes NUL and lone surrogates in every text", async () => {
    const { db, bus, post } = await create();
    const accepted = { ...arrival("m", normalise(inbound(ODD, ODD), bus.redactor)), caller: { name: ODD } };
    const turn = { id: "m", transcript: (await db.write((tx) => openConversation(tx, CHAT))).transcript };
    await db.write((tx) => recordArrival(tx, accepted).then(() => bus.publishInbound(tx, accepted)));
    expect((await queued(db, CHAT, "first")).message.text).toBe("ab\ufffdc'?$1😀");
    await post(ODD);
    const item = await outbox.outgoing(db, CHAT, 1);
    await db.write(async (tx) => {
      await appendEntry(tx, turn, { type: "result", text: ODD });
      await outbox.saveProgress(tx, { ...item, parts: [ODD], error: ODD });
      await bus.deadLetter(tx, item, ODD);
      await bus.conclude(tx, accepted, { outcome: "failed", reason: ODD });
    });
    expect(await loadEntries(db, turn.transcript, 9)).toMatchObject([{ text: ODD }]);
    expect(await outcomeOf(db, "m")).toEqual({ outcome: "failed", reason: item.message.markdown });
  });

  it("takes ids of any length or content, and keeps them apart", async () => {
    const { db, bus } = await create();
    const ids = [randomBytes(600).toString("base64url"), randomBytes(9000).toString("hex"), "a", "a\0"];
    for (const [i, id] of ids.entries()) {
      const message = normalise({ ...inbound(id), from: { channel: "c", chat: id, thread: id } }, bus.redactor);
      await db.write((tx) =>
        recordArrival(tx, { ...arrival(`m${i}`, message), conversation: conversationId(message.from) }),
      );
    }
    expect(await db.all("SELECT DISTINCT conversation FROM inbox")).toHaveLength(ids.length);
  });

  it("keeps a reply's place and progress until it is sent or dead", async () => {
    const { db, post } = await create();
    for (const text of ["one", "two"]) await post(text);
    expect(await backlogs(db)).toEqual({ inbound: 0, outbound: 2 });
    const progress = { parts: ["o", "ne"], partsSent: 1, sendingAt: Date.now(), repeats: 1, repeatedPart: 0 };
    const [first, second] = [await outbox.outgoing(db, CHAT, 1), await outbox.outgoing(db, CHAT, 2)];
    await db.write((tx) => outbox.saveProgress(tx, { ...first, ...progress }));
    expect(await outbox.outgoing(db, CHAT, 1)).toMatchObject({ ...progress, message: { markdown: "one" } });
    await db.write((tx) => outbox.recordSent(tx, first.id, 2).then(() => outbox.recordDead(tx, second.id, "blocked")));
    expect(await countDead(db)).toBe(1);
    expect(await newestDead(db, 5)).toMatchObject([{ id: second.id, conversation: CHAT, error: "blocked" }]);
  });

  it("makes a dead letter of a reply beyond the conversation's limit", async () => {
    const { db, post } = await create();
    await post("first");
    await db.write((tx) => tx.run("UPDATE lanes SET tail = ?", MAX_UNSENT - 1));
    for (const text of ["fits", "does not"]) await post(text);
    expect((await backlogs(db)).outbound).toBe(MAX_UNSENT);
    expect(await newestDead(db, 5)).toMatchObject([{ error: expect.stringContaining("still unsent") }]);
  });

  it("takes a wait's first answer only, and wakes its turn", async () => {
    const { db, lanes } = await create();
    const lane = { kind: TURNS, id: CHAT };
    const id = await db.write((tx) =>
      beginWait(tx, { id: "t", conversation: CHAT }, { timeoutMs: HOUR - 0.5, commit() {} }),
    );
    const { openUntil } = await db.write((tx) => takeWait(tx, id));
    expect(openUntil).toBeGreaterThan(Date.now() + HOUR / 2);
    await db.write((tx) => lanes.reschedule(tx, lane, openUntil));
    const texts = ["yes", "no", "maybe"];
    const taken = await Promise.all(texts.map((text) => db.write((tx) => resolveWait(tx, lanes, id, { text }))));
    expect(taken.filter(Boolean)).toHaveLength(1);
    expect((await laneState(db, lane)).due_at).toBeLessThanOrEqual(Date.now());
    expect(await db.write((tx) => takeWait(tx, id))).toEqual({ answer: { text: texts[taken.indexOf(true)] } });
  });

  it("takes no answer for a wait that has expired", async () => {
    const { db, lanes } = await create();
    const id = await db.write((tx) => beginWait(tx, { id: "t", conversation: CHAT }, { timeoutMs: -1, commit() {} }));
    expect(await db.write((tx) => resolveWait(tx, lanes, id, "proceed"))).toBe(false);
    expect(await db.write((tx) => takeWait(tx, id))).toEqual({ answer: undefined });
  });

  it("empties messages under a short retention, but still knows them when they come again", async () => {
    const { db } = await create();
    const [ancient, slow, old, recent] = [31, 4, 3, 0].map((days) => idAt(Date.now() - days * DAY));
    const finish = (id) => db.write((tx) => recordOutcome(tx, id, { outcome: "answered" }));
    for (const id of [ancient, slow, old, recent]) await db.write((tx) => recordArrival(tx, arrival(id)));
    for (const id of [ancient, old, recent]) await finish(id);
    const textsAfterPruning = async () => {
      await prune(db, Date.now() - DAY, new AbortController().signal);
      return (await db.all("SELECT message FROM inbox ORDER BY id")).map(({ message }) => JSON.parse(message).text);
    };
    expect(await textsAfterPruning()).toEqual(["hi", "", "hi"]);
    await finish(slow);
    expect(await textsAfterPruning()).toEqual(["", "", "hi"]);
    expect(await db.write((tx) => recordArrival(tx, arrival("again", inbound(old))))).toBe(false);
  });

  it("prunes old finished rows, and nothing that is recent, unfinished or history", async () => {
    const { db, lanes } = await create();
    const before = Date.now() - 30 * DAY;
    const [old, recent] = [idAt(before - DAY), idAt(before + DAY)];
    const files = storedFiles(db);
    const file = await db.write(async (tx) => {
      for (const id of [...range(510).map((i) => old + i), `${old}open`, recent]) {
        await recordArrival(tx, arrival(id));
        if (!id.endsWith("open")) await recordOutcome(tx, id, { outcome: "answered" });
      }
      for (const id of [`${old}sent`, `${old}open`, recent]) {
        await outbox.insertPosted(tx, { id, conversation: CHAT, message: {}, queuedAt: 0 }, null);
        if (!id.endsWith("open")) await outbox.recordSent(tx, id, 1);
      }
      await lanes.reschedule(tx, { kind: TURNS, id: "empty" }, 0);
      await lanes.append(tx, { kind: TURNS, id: "waiting" }, async () => {}, 0);
      await appendEntry(tx, { id: old, transcript: old }, { type: "user" });
      await tx.run("INSERT INTO files (id, base64) VALUES (?, '')", old);
      return files.save(tx, Buffer.of(0, 255));
    });
    await prune(db, before, new AbortController().signal);
    const left = async (table) => (await db.all(`SELECT id FROM ${table} ORDER BY id`)).map(({ id }) => id);
    for (const table of ["inbox", "outbox"]) expect(await left(table)).toEqual([`${old}open`, recent]);
    expect(await left("lanes")).toEqual(["waiting"]);
    expect([await files.read(old), await files.read(file)]).toEqual([undefined, Buffer.of(0, 255)]);
    expect(await db.all("SELECT turn FROM entries")).toHaveLength(1);
  });
});
