import { describe, expect, it } from "vitest";
import { call } from "../../support/model.ts";
import { noPostgres, usePostgres } from "../../support/postgres.ts";
import { range, until } from "../../support/util.ts";
import { coinbase } from "./coinbase.ts";
import { confinedPaw, startTrading } from "./rig.ts";

const TRADING = { mode: "live", pairs: ["BTC/EUR"], max_daily_usd: 250 };
/** $100 each. */
const BUY = call("trade_buy", { pair: "BTC/EUR", spend: "80", stop_loss: "30000" });

/** Eight orders wait, each within the cap by itself, and are approved at once. */
async function expectTwoOfEight(nodes, exchange) {
  const nodeFor = (at) => nodes[at % nodes.length];
  const get = async (path) => (await nodes[0].http(`/api/v1/${path}`)).json();
  for (const at of range(8)) await nodeFor(at).http("/api/v1/messages", { chat: `chat${at}`, text: BUY });
  await until("the requests", async () => (await get("approvals")).pending.length === 8);
  const { pending } = await get("approvals");
  await Promise.all(pending.map(({ code }, at) => nodeFor(at).http("/api/v1/approvals", { code, action: "approve" })));
  await until("the turns to end", async () => (await get("status")).queues.inbound === 0);
  expect(exchange.trades).toEqual(["buy 0.002 BTC/EUR", "buy 0.002 BTC/EUR"]);
  expect((await get("trading")).today_usd).toBe("200.00");
}

it("holds the daily cap, in dollars, against orders that come at once", async () => {
  const { paw, exchange } = await startTrading(coinbase, TRADING);
  await expectTwoOfEight([paw], exchange);
});

describe.skipIf(noPostgres)("on two nodes", () => {
  const postgres = usePostgres();

  it("holds it too, and one node takes over the other's exits", { timeout: 120_000 }, async () => {
    const store = { url: await postgres.database() };
    const { paw, exchange, configWith } = await startTrading(coinbase, TRADING, { store });
    const watches = async (node) => (await node.status()).nodes.filter(({ holds }) => holds.includes("trading:watch"));
    await until("the first node to watch", async () => (await watches(paw)).length === 1);
    const second = await confinedPaw(configWith());
    await second.start();
    await expectTwoOfEight([paw, second], exchange);
    const holder = await until("a watcher", async () => (await watches(second)).at(0));
    const [watcher, other] = holder.self ? [second, paw] : [paw, second];

    await watcher.kill();
    exchange.balances.BTC = "1";
    exchange.prices["BTC/EUR"] = "29000";
    const open = async () => (await (await other.http("/api/v1/trading")).json()).positions.length;
    await until("both exits", async () => (await open()) === 0, 60_000);
    expect(exchange.trades.slice(2)).toEqual(["sell 0.002 BTC/EUR", "sell 0.002 BTC/EUR"]);
  });
});
