import { expect, it } from "vitest";
import { flood, MAX_BOT_TURNS } from "../../src/features/flood/index.ts";
import { onBothEngines, open } from "../store/rig.ts";
import { ANN, BOB, OWNER, startChat } from "../support/chat.ts";
import { range } from "../support/util.ts";

it("answers a flooding sender up to the limit and tells them once, sparing others and owners", async () => {
  const config = { limits: { messages_per_minute: 3 } };
  const { telegram, settled, ask } = await startChat({ channel: { access: "open" }, config });
  for (const i of range(10)) for (const user of [ANN, OWNER]) telegram.say(user, `Q${i}`);
  await settled();
  expect(telegram.texts(ANN).toSorted()).toEqual(["A0.", "A1.", "A2.", expect.stringContaining("more than 3")]);
  expect(telegram.texts(OWNER)).toHaveLength(10);
  expect(await ask(BOB, "Q1")).toBe("A1.");
});

it("stops answering bots after a few turns in a row, across a restart, until a person speaks", async () => {
  const { askInGroup, restart } = await startChat({ channel: { access: "open" } });
  const bot = { from: { id: 77, is_bot: true, first_name: "Other" } };
  for (const i of range(MAX_BOT_TURNS)) expect(await askInGroup(77, `Q${i}`, bot)).toBe(`A${i}.`);
  await restart();
  expect(await askInGroup(77, "Q10", bot)).toBe("");
  expect(await askInGroup(ANN, "Q11")).toBe("A11.");
  expect(await askInGroup(77, "Q12", bot)).toBe("A12.");
});

onBothEngines((place) => {
  it("forgets a chat's count of bot turns once it is old, and no sooner", async () => {
    const db = await open(await place(), [flood]);
    const { admit, prune } = await flood.setup({ config: { limits: { messages_per_minute: 60 } } });
    const message = { from: { channel: "telegram", chat: "-1" }, sender: { isBot: true } };
    const speak = () => db.write((tx) => admit({ message, user: "telegram:77", role: "guest" }, tx));
    const began = Date.now();
    for (const _ of range(MAX_BOT_TURNS)) await speak();
    await db.write((tx) => prune(tx, began));
    expect(await speak()).toHaveProperty("ignore");
    await db.write((tx) => prune(tx, Date.now() + 1));
    expect(await speak()).toBeUndefined();
  });
});
