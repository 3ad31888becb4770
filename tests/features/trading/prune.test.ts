import { expect, it } from "vitest";
import { UNFILLED } from "../../../src/features/trading/broker.ts";
import { insert } from "../../../src/features/trading/records.ts";
import { migrations, prune } from "../../../src/features/trading/table.ts";
import { onBothEngines, open } from "../../store/rig.ts";

onBothEngines((place) => {
  it("prunes an old order that was never placed with its position, and nothing that moved money", async () => {
    const store = await open(await place(), [{ name: "trading", migrations }]);
    await store.write(async (tx) => {
      for (const [id, state, updated_at] of [
        ["lost", "failed", 1],
        ["recent", "failed", 3],
        ["sold", "filled", 1],
      ]) {
        const both = { id, mode: "live", venue: "coinbase", pair: "BTC/USD", created_at: 1 };
        const order = { ...UNFILLED, client_id: id, side: "buy", position: id, usd: "1", day: "1970-01-01" };
        await insert(tx, "trade_orders", { ...both, ...order, state, updated_at });
        await insert(tx, "trade_positions", { ...both, state: "closed" });
      }
      await prune(tx, 2);
    });
    for (const table of ["trade_orders", "trade_positions"]) {
      expect(await store.all(`SELECT id FROM ${table} ORDER BY id`)).toEqual([{ id: "recent" }, { id: "sold" }]);
    }
  });
});
