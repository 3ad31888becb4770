import { expect, it } from "vitest";
import { GROUP } from "../../support/chat.ts";
import { call } from "../../support/model.ts";
import { until } from "../../support/util.ts";
import { coinbase } from "./coinbase.ts";
import { idIn, MEMBER, OWNER, startTrading } from "./rig.ts";

it("trades on paper by default, unasked and in exact decimals, and never uses the keys", async () => {
  const { use, exchange, next, model, overview, telegram } = await startTrading(
    coinbase,
    { paper_fee_percent: 0 },
    { agents: { default: { model: "local/test" } } },
  );
  expect(await use("trade_prices")).toContain("BTC/USD: bid 50000, ask 50000");
  expect(await use("trade_prices", {}, MEMBER)).toContain("There is no tool");
  telegram.mention(GROUP, OWNER, call("trade_balances"));
  expect(await next(/Got: /, GROUP)).toContain("Ask in a private chat");

  exchange.prices["BTC/USD"] = "100";
  const first = await use("trade_buy", { pair: "btc-usd", spend: 10, stop_loss: null });
  expect(first).toContain("Filled: 0.1 BTC for 10 USD");
  await use("trade_buy", { pair: "BTC/USD", spend: "20", take_profit: "110.1" });
  expect(await use("trade_balances")).toMatch(/USD: 9970,.*BTC: 0\.3, .*Used today: \$30\.00/s);
  expect(await use("trade_sell", { pair: "BTC/USD", amount: "0.1" })).toContain("that positions hold");

  const asked = model.requests.length;
  exchange.prices["BTC/USD"] = "110.1";
  expect(await next(/take-profit of position/)).toContain("Filled: 0.2 BTC for 22.02 USD");
  expect(model.requests).toHaveLength(asked);
  expect((await overview()).closed).toMatchObject([{ held: "0", realized: "2.02", cause: "take-profit" }]);

  expect(await use("trade_positions")).toContain("Bid 110.1, unrealized 1.01");
  const position = idIn(first);
  expect(await use("trade_sell", { pair: "BTC/USD", amount: "0.04", position })).toContain("holds 0.06 BTC");
  expect(await use("trade_close", { position })).toContain("closed, holds 0 BTC, entry 100 USD, realized 1.01 USD");
  expect((await use("trade_history")).match(/Paper order/g)).toHaveLength(5);
  expect(exchange.requests.filter(({ signed }) => signed)).toEqual([]);
});

it("holds a resting order's money and its part of the cap until it fills or is canceled", async () => {
  const { use, exchange, next, overview } = await startTrading(coinbase, { paper_balances: { USD: "100" } });
  const order = { pair: "BTC/USD", amount: "0.002", limit_price: "40000" };
  const id = idIn(await use("trade_buy", order));
  expect(await use("trade_buy", order)).toContain("needs 80 USD, and 19.6 is free");
  expect((await overview()).today_usd).toBe("80.00");
  expect(await use("trade_cancel", { order: id })).toContain("Canceled, with nothing filled");
  expect(await overview()).toMatchObject({ today_usd: "0.00", positions: [], closed: [] });

  await use("trade_buy", order);
  // A round of the watcher that read the order before it rested would fill it at the new price.
  const asked = exchange.requests.length;
  await until("two more rounds", () => exchange.requests.length >= asked + 2);
  exchange.prices["BTC/USD"] = "39000";
  await next(/Filled: 0.002 BTC for 80 USD, fee 0.4 USD/);
  const [{ id: position }] = (await overview()).positions;
  expect(await use("trade_exits", { position, stop_loss: "39500" })).toContain("must be a price below 39000");
  await use("trade_exits", { position, stop_loss: "38000", take_profit: "60000" });
  expect(await use("trade_exits", { position, remove: ["take_profit"] })).toContain(
    "stop-loss 38000, take-profit none",
  );

  // An empty book is no price.
  exchange.prices["BTC/USD"] = "0";
  await next(/cannot watch the exits .* no price/);
  exchange.prices["BTC/USD"] = "39000";
  await next(/watched again/);
  await until("the problem to go", async () => (await overview()).positions[0].problem === null);
});

it("says what is wrong with an order, and stores none of them", async () => {
  const pairs = ["BTC/USD", "BTC/EUR", "ETH/GBP", "DOGE/USDT", "NO/USD"];
  const { use, overview, exchange, reconfigure } = await startTrading(coinbase, {
    pairs,
    paper_balances: { USD: 1000, USDT: 50 },
  });
  for (const [input, said] of [
    [{ spend: 0.1 + 0.2 }, "must be a plain decimal"],
    [{ spend: "1e2" }, "must be a plain decimal"],
    [{ spend: "-5" }, "must be a plain decimal"],
    [{ spend: "0" }, "must be above 0"],
    [{ spend: "0.001" }, "too little"],
    [{ amount: "0.000000001", limit_price: "50000" }, "too little"],
    [{ amount: "0.001" }, "Give either spend"],
    [{ spend: "10", stoploss: "1" }, "stoploss"],
    [{ spend: "10", stop_loss: "50000" }, "below 50000"],
    [{ spend: "10", take_profit: "5" }, "above 50000"],
    [{ spend: "100.01" }, "worth $100.01, and the cap per trade is $100"],
    [{ spend: "10", pair: "ETH/USD" }, "not in trading.pairs"],
    [{ spend: "10", pair: "BTC/USD:USD" }, "must be a spot pair"],
    [{ spend: "10", pair: "NO/USD" }, "no spot market NO/USD"],
    [{ spend: "81", pair: "BTC/EUR" }, "worth $101.25"],
    [{ spend: "10", pair: "DOGE/USDT" }, "No market gives a dollar rate for USDT"],
  ]) {
    expect(await use("trade_buy", { pair: "BTC/USD", ...input })).toContain(said);
  }
  expect(await use("trade_sell", { pair: "BTC/USD", amount: "1", limit_price: "1" })).toContain("worth $50000.00");
  exchange.down = /ETH-USD/;
  expect(await use("trade_buy", { pair: "ETH/GBP", spend: "10" })).toContain("status 503");
  expect((await overview()).orders).toEqual([]);

  await reconfigure({ dollar_coins: ["usdt"] });
  expect(await use("trade_buy", { pair: "DOGE/USDT", spend: "10" })).toContain("Filled");
});
