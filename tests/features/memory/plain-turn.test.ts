import { expect, it, vi } from "vitest";
import { memory } from "../../../src/features/memory/index.ts";
import { settings } from "../../../src/features/memory/settings.ts";
import { scratch } from "../../support/util.ts";
import { openMemory } from "./rig.ts";

it.each([
  ["member", 1],
  ["guest", 0],
])("costs a %s with no memories %i query, and no write or embedding", async (role, queries) => {
  const { store, keep } = await openMemory({ home: scratch() });
  await keep(["hello from someone else"]);
  const spies = ["all", "get", "write"].map((method) => vi.spyOn(store, method));
  // Neither the host nor the transaction has anything else to call.
  const parts = await memory.setup({
    store,
    config: { memory: settings.root.memory.parse({ embedding_model: "p/m" }) },
  });
  const turn = { agent: "default", caller: { id: "chat:bob", role }, message: { direct: true, sender: {} } };
  expect(await parts.recall("hello", turn)).toBeUndefined();
  await parts.afterTurn(turn, {});
  expect(spies.map(({ mock }) => mock.calls.length)).toEqual([queries, 0, 0]);
});
