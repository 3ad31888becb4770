import { expect, it } from "vitest";
import { catalog } from "../../../src/catalog.ts";
import { onBothEngines, open } from "../../store/rig.ts";
import { ANN, BOB, GROUP, OWNER, startChat } from "../../support/chat.ts";
import { call } from "../../support/model.ts";
import { sql } from "../../support/store.ts";
import { never, until } from "../../support/util.ts";
import { startMemory } from "./rig.ts";

const TABLES = {
  sqlite: "SELECT name FROM sqlite_schema WHERE type = 'table'",
  postgres: "SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public'",
};

/** The tables that have a row which matches. */
async function holding(db, pattern) {
  const found = [];
  const readable = (_key, value) => (value?.type === "Buffer" ? Buffer.from(value.data).toString("latin1") : value);
  for (const { name } of await db.all(TABLES[db.dialect])) {
    if (pattern.test(JSON.stringify(await db.all(`SELECT * FROM ${name}`), readable))) found.push(name);
  }
  return found.sort();
}

onBothEngines((place) => {
  it("leaves a person's words in no table but the audit, and everyone else's where they are", async () => {
    const { ask, askInGroup, seenInGroup, paw, model, telegram, settled } = await startMemory(await place());
    await ask(ANN, "my word is zebra");
    await ask(ANN, "/remember zebra in private");
    await ask(ANN, "/recall zebra");
    await ask(ANN, call("memory_store", { content: "zebra by tool" }));
    await askInGroup(BOB, "my word is walrus");
    await askInGroup(ANN, "zebra in the group");
    await askInGroup(ANN, "/remember zebra for the group");
    await ask(BOB, "/remember walrus");
    const { respond } = model;
    model.respond = () => ({ text: "They spoke of a zebra." });
    await askInGroup(OWNER, "/compact");
    sql(
      paw,
      "INSERT INTO state SELECT 'transcript:' || id, 'acp/default', '\"a session with a zebra\"' FROM transcripts WHERE conversation = ?",
      `telegram:${GROUP}`,
    );

    model.respond = () => never;
    telegram.mention(GROUP, ANN, "a zebra that hangs");
    await until("the model to be asked", () => model.requests.at(-1).said.includes("hangs"));
    const refused = await paw.http("/api/v1/memory/erase", { user: `telegram:${ANN}` });
    expect([refused.status, await refused.text()]).toEqual([409, expect.stringContaining("Send /stop there")]);
    await askInGroup(ANN, "/stop");

    for (const text of ["zebra running", "zebra queued"]) telegram.say(ANN, text);
    await until("both to be queued", async () => (await paw.status()).queues.inbound === 2);
    expect((await paw.http("/api/v1/memory/erase", { user: `telegram:${ANN}` })).status).toBe(200);
    await settled();

    const db = await open({ home: paw.home, ...paw.store }, catalog.features);
    expect(await holding(db, /zebra/)).toEqual(["audit"]);
    // What is left of a private chat is its id, by which a redelivery is recognised.
    const naming = await holding(db, new RegExp(`telegram:${ANN}\\b`));
    expect(naming.filter((table) => table !== "usage_calls")).toEqual(["audit", "inbox", "lanes"]);
    // Only the call that the erasure cut short is recorded after it.
    expect((await db.all("SELECT turn FROM usage_calls WHERE caller = ?", `telegram:${ANN}`)).length).toBeLessThan(2);
    model.respond = respond;
    expect(await seenInGroup(BOB, "again")).toContain("my word is walrus");
    expect(await ask(BOB, "/recall")).toContain("walrus");
    expect(await ask(ANN, "Q7")).toBe("A7.");
  });
});

it("lets a member erase themselves, pairing included, and keeps a denial", async () => {
  const { ask, paw, telegram } = await startChat();
  const access = (user, action) => paw.http("/api/v1/access", { user: `telegram:${user}`, action });
  await Promise.all([access(ANN, "approve"), access(BOB, "deny")]);
  await ask(ANN, "/remember zebra");
  expect(await ask(ANN, "/erase")).toContain("/erase confirm");
  expect(await ask(ANN, "/recall")).toContain("zebra");
  telegram.say(ANN, "/erase confirm");
  await telegram.shows(ANN, /has been erased/);

  expect((await paw.cli("memory", "erase", `telegram:${BOB}`)).code).toBe(2);
  expect((await paw.cli("memory", "erase", `telegram:${BOB}`, "--yes")).code).toBe(0);
  const { people } = await (await paw.http("/api/v1/access")).json();
  expect(people.map(({ status }) => status).sort()).toEqual(["denied", "owner"]);
  const { entries } = await (await paw.http("/api/v1/audit?kind=privacy")).json();
  expect(entries).toMatchObject([{ action: "erased", actor: "cli" }, { subject: `telegram:${ANN}` }]);
});
