import { describe, expect, it } from "vitest";
import { callTools } from "../../support/model.ts";
import { until } from "../../support/util.ts";
import { binance } from "./binance.ts";
import { coinbase } from "./coinbase.ts";
import { OWNER, startTrading } from "./rig.ts";

const LIVE = { mode: "live" };
const BUY = { pair: "BTC/USD", spend: "100", stop_loss: "45000" };

describe.each([
  ["Coinbase", coinbase],
  ["Binance", binance],
])("%s", (_name, dialect) => {
  it("finds an order, and then its exit, that a kill cut short, and places neither twice", async () => {
    const { say, decide, next, exchange, paw, model, overview } = await startTrading(dialect, LIVE);
    // A model that is told of an interruption tries again.
    model.respond = (request) => callTools({ ...request, results: request.results.slice(1) });
    exchange.script.push("hang after", "hang after");
    say("trade_buy", BUY);
    await decide();
    await until("the order to arrive", () => exchange.hanging === 1);
    await paw.kill();
    await paw.start();
    expect(await next(/Got: /)).toContain("this would repeat it");
    await until("the position", async () => (await overview()).positions[0].held !== "0");

    exchange.prices["BTC/USD"] = "44000";
    await until("the exit to arrive", () => exchange.hanging === 2);
    await paw.kill();
    exchange.balances.BTC = "1";
    await paw.start();
    await next(/stop-loss of position.*Filled/);
    await until("the position to close", async () => (await overview()).positions.length === 0);
    expect(exchange.orders.map(({ side }) => side)).toEqual(["buy", "sell"]);
  });
});

it("never resends an order that did not arrive, and counts it until that is certain", async () => {
  const { say, decide, next, approved, exchange, paw, overview, age } = await startTrading(coinbase, LIVE);
  exchange.script.push("hang before");
  say("trade_buy", BUY);
  await decide();
  await until("the request", () => exchange.hanging === 1);
  await paw.kill();
  await paw.start();
  await next(/Got: /);
  await until("two searches", () => exchange.requests.filter(({ path }) => path.endsWith("/batch")).length > 1);
  expect(await overview()).toMatchObject({ today_usd: "100.00", orders: [{ state: "sending" }] });
  age();
  await next(/Not placed: it never reached the exchange/);
  expect(await overview()).toMatchObject({ today_usd: "0.00", positions: [] });

  // A server's error is no refusal.
  exchange.script.push("500 after", "500 before");
  expect(await approved("trade_buy", BUY)).toContain("Filled");
  expect(await approved("trade_buy", BUY)).toContain("Not confirmed");
  exchange.refusing = "Trading is halted";
  expect(await approved("trade_buy", BUY)).toMatch(/Not placed: .*Trading is halted/);
  expect(exchange.trades).toEqual(["buy 0.002 BTC/USD"]);
});

it("takes up an order that arrives after it was given up, with its exits", async () => {
  const { say, decide, next, exchange, age, overview } = await startTrading(coinbase, LIVE);
  exchange.script.push("late");
  say("trade_buy", BUY);
  await decide();
  await until("the request", () => exchange.script.length === 0);
  age();
  await next(/Not placed/);
  exchange.arrival.resolve();
  expect(await next(/Got: /)).toContain("Filled");
  expect(await overview()).toMatchObject({ today_usd: "100.00", positions: [{ held: "0.002", stop_loss: "45000" }] });
});

it("counts in full an order that was given up and is then found open", async () => {
  const { say, decide, next, exchange, age, overview } = await startTrading(coinbase, LIVE);
  exchange.script.push("late");
  say("trade_buy", { pair: "BTC/USD", amount: "0.002", limit_price: "40000" });
  await decide();
  await until("the request", () => exchange.script.length === 0);
  age();
  await next(/Not placed/);
  exchange.arrival.resolve();
  await next(/Got: /);
  expect(await overview()).toMatchObject({ today_usd: "80.00", orders: [{ state: "open" }] });
});

it("says once that an exit is refused and keeps trying, and lets go of coins that were sold elsewhere", async () => {
  const { approved, next, exchange, telegram, overview, age } = await startTrading(coinbase, LIVE);
  await approved("trade_buy", BUY);
  await approved("trade_buy", { ...BUY, stop_loss: "30000" });
  exchange.refusing = "Trading is halted";
  exchange.prices["BTC/USD"] = "44000";
  await until(
    "two attempts",
    async () => (await overview()).orders.filter(({ state }) => state === "failed").length > 1,
  );
  exchange.refusing = undefined;
  // An exit that has begun is finished, though the price is back.
  exchange.prices["BTC/USD"] = "50000";
  await next(/stop-loss of position.*Filled/);
  expect(telegram.texts(OWNER).filter((text) => text.includes("cannot carry out the stop-loss"))).toHaveLength(1);

  age();
  exchange.balances.BTC = "0";
  exchange.prices["BTC/USD"] = "29000";
  await next(/no longer holds its BTC/);
  expect(exchange.orders).toHaveLength(3);
});
