import { expect, it } from "vitest";
import { idAt } from "../../src/kit/id.ts";
import { conversations, openConversation } from "../../src/store/conversations.ts";
import { historyReaders } from "../../src/store/history.ts";
import { recordArrival } from "../../src/store/inbox.ts";
import { appendEntry } from "../../src/store/transcript.ts";
import { onBothEngines, open } from "./rig.ts";

const { list, history } = historyReaders((text) => text.replaceAll("hunter2", "[secret]"));

onBothEngines((place) => {
  async function create() {
    const db = await open(await place());
    let now = Date.now() + 60_000;
    const arrive = async (tx, conversation, text) => {
      const id = `${idAt(now++)}0`;
      const message = { key: id, sender: { id: "1", name: "Ann" }, text };
      await recordArrival(tx, { id, conversation, message, receivedAt: now });
      return id;
    };
    const talk = (conversation, text, answer = "ok") =>
      db.write(async (tx) => {
        const turn = { id: await arrive(tx, conversation, text), ...(await openConversation(tx, conversation)) };
        await appendEntry(tx, turn, { type: "user", user: "c:1", text, images: [] });
        await appendEntry(tx, turn, { type: "started" });
        await appendEntry(tx, turn, { type: "assistant", text: answer, calls: [], replay: "private" });
      });
    const ids = async (query) => (await list(db, { limit: 10, ...query })).conversations.map(({ id }) => id);
    return { db, arrive, talk, ids };
  }

  it("lists the most recently active first, in pages, with a stranger's but without errands'", async () => {
    const { db, arrive, talk, ids } = await create();
    for (const id of ["c:1", "c:2", "@job:1", "c:1"]) await talk(id, "my key is hunter2");
    await db.write((tx) => arrive(tx, "c:3", "let me in"));
    const first = await list(db, { limit: 2 });
    expect(first.conversations).toMatchObject([
      { id: "c:3", sender: "Ann", preview: "let me in" },
      { id: "c:1", preview: "my key is [secret]" },
    ]);
    expect(await list(db, { limit: 2, before: first.next })).toMatchObject({
      conversations: [{ id: "c:2" }],
      next: undefined,
    });
    expect(await ids({ errands: true })).toEqual(["@job:1"]);
  });

  it("searches what was said, and gives no meaning to wildcards or to the keys of the stored JSON", async () => {
    const { talk, ids } = await create();
    await talk("c:1", 'Say "Hello"', "100% sure");
    await talk("c:2", "Привет", "a_b");
    const expected = {
      '"hello"': ["c:1"],
      "%": ["c:1"],
      _: ["c:2"],
      привет: ["c:2"],
      "C:2": ["c:2"],
      text: [],
      user: [],
    };
    for (const [search, found] of Object.entries(expected)) expect(await ids({ search }), search).toEqual(found);
  });

  it("pages a transcript from its end, and leaves out bookkeeping", async () => {
    const { db, talk } = await create();
    await talk("c:1", "Q1 hunter2", "A1");
    await talk("c:1", "Q2", "A2");
    const last = await history(db, "c:1", { limit: 3 });
    expect(last.lines.map(({ text }) => text)).toEqual(["A1", "Q2", "A2"]);
    expect(JSON.stringify(last)).not.toContain("private");
    const first = await history(db, "c:1", { limit: 3, before: last.next });
    expect(first).toMatchObject({ lines: [{ type: "user", text: "Q1 [secret]" }], next: undefined });

    await db.write((tx) => conversations.startAfresh(tx, "c:1"));
    expect((await history(db, "c:1", { limit: 9 })).lines).toEqual([]);
    expect((await history(db, "c:1", { limit: 9, transcript: 1 })).transcript).toMatchObject({ current: false });
    expect(await history(db, "c:9", { limit: 9 })).toBeUndefined();
  });
});
