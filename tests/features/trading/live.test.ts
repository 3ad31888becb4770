import { describe, expect, it } from "vitest";
import { filesHolding } from "../../support/util.ts";
import { binance } from "./binance.ts";
import { coinbase, PEM } from "./coinbase.ts";
import { idIn, MEMBER, OWNER, startTrading } from "./rig.ts";

const LIVE = { mode: "live" };
const BUY = { pair: "BTC/USD", spend: "100" };

describe.each([
  ["Coinbase", coinbase, "0.002"],
  // The fee came out of the coins, and what is left is cut to the exchange's step.
  ["Binance", binance, "0.00199"],
])("%s", (_name, dialect, sold) => {
  it("goes from a chat message through an approval to an order, and sells at the stop after a kill, whatever the caps", async () => {
    const { say, decide, next, use, exchange, paw, model, telegram, overview, configWith } = await startTrading(
      dialect,
      LIVE,
    );
    expect(await use("trade_buy", BUY, MEMBER)).toContain("There is no tool");
    say("trade_buy", BUY);
    await decide("deny");
    expect(await next(/Got: /)).toContain("Denied");

    say("trade_buy", { ...BUY, spend: "100.009", stop_loss: "45000.004", take_profit: "60000" });
    const request = await decide("approve", () => {
      expect(exchange.orders).toEqual([]);
      exchange.balances.BTC = "1";
    });
    expect(request).toMatch(
      /real money.*now at 50000.*worth \$100\.00.*LIVE on .*: buy BTC for 100 USD at the market/s,
    );
    expect(request).toContain("without asking again, once the bid is 45000 USD or less");
    expect(request).not.toContain("always");
    expect(await next(/Got: /)).toContain("Filled: 0.002 BTC for 100 USD, fee");
    expect(exchange.orders[0].clientId).toBe((await overview()).orders[0].client_id);

    await paw.kill();
    const asked = model.requests.length;
    exchange.prices["BTC/USD"] = "44000";
    paw.configure(configWith({ mode: "paper", pairs: ["ETH/USD"], max_trade_usd: 0, max_daily_usd: 0 }));
    await paw.start();
    await next(/Live order .*stop-loss of position.*Filled/);
    await expect.poll(async () => (await overview()).positions, { timeout: 20_000 }).toEqual([]);
    expect(exchange.trades).toEqual(["buy 0.002 BTC/USD", `sell ${sold} BTC/USD`]);
    expect(model.requests).toHaveLength(asked);

    const { entries } = await (await paw.http("/api/v1/audit?kind=trade")).json();
    expect(entries.map(({ action, actor }) => `${action} ${actor}`)).toEqual(
      expect.arrayContaining([`ordered telegram:${OWNER}`, "triggered paw", "ordered paw", "filled paw"]),
    );
    const served = await Promise.all(
      ["trading", "config"].map(async (path) => (await paw.http(`/api/v1/${path}`)).text()),
    );
    const seen = [
      paw.output,
      ...served,
      (await paw.cli("config", "check")).stdout,
      ...telegram.texts(OWNER),
      ...model.requests.map(({ raw }) => raw),
    ];
    for (const secret of [dialect.keys.api_key, binance.keys.api_secret, PEM.split("\n")[1]]) {
      expect(seen.filter((text) => text.includes(secret))).toEqual([]);
      expect(filesHolding(paw.home, secret)).toEqual([]);
    }
  });

  it("sells only what a partly filled order bought, cancels its rest, and finishes an exit that fills in part", async () => {
    const { approved, exchange, next, overview } = await startTrading(dialect, LIVE);
    const order = { pair: "BTC/USD", amount: "0.002", limit_price: "49000", stop_loss: "45000" };
    expect(await approved("trade_buy", order)).toContain("Open, with nothing filled");
    exchange.fill(exchange.orders[0], "0.001");
    exchange.script.push("0.4");
    exchange.prices["BTC/USD"] = "45000";
    await next(/stop-loss of position.*Filled/);
    await expect.poll(async () => (await overview()).positions, { timeout: 20_000 }).toEqual([]);
    const sales = dialect === binance ? ["0.000396", "0.0006"] : ["0.0004", "0.0006"];
    expect(exchange.trades).toEqual(["buy 0.001 BTC/USD", ...sales.map((amount) => `sell ${amount} BTC/USD`)]);
    expect(exchange.orders.filter(({ open }) => open)).toEqual([]);
    expect((await overview()).today_usd).toBe("49.00");
  });
});

it("asks before a schedule's order, a change of exits and a close, and keeps every digit", async () => {
  const { paw, decide, next, approved, exchange, use } = await startTrading(coinbase, LIVE);
  exchange.balances.SHIB = "123456789012345678.12345678";
  expect(await use("trade_balances")).toContain("SHIB: 123456789012345678.12345678,");
  await paw.http("/api/v1/schedules", { tool: "trade_buy", input: BUY, cron: "0 9 1 1 *" });
  const [{ id }] = (await (await paw.http("/api/v1/schedules")).json()).schedules;
  await paw.http(`/api/v1/schedules/${id}`, { action: "run" });
  await decide("approve", () => expect(exchange.orders).toEqual([]));
  const position = idIn(await next(/Filled/));
  expect(await approved("trade_exits", { position, stop_loss: "40000" })).toContain("stop-loss 40000");
  expect(await approved("trade_close", { position })).toContain("realized -0.2 USD");
});

it("places nothing that was approved under other settings", async () => {
  const { say, decide, next, exchange, reconfigure } = await startTrading(coinbase, LIVE);
  say("trade_buy", BUY);
  await decide("approve", () => reconfigure({ max_trade_usd: 50 }));
  expect(await next(/Got: /)).toContain("cap per trade is $50");
  say("trade_buy", { ...BUY, spend: "20" });
  await decide("approve", () => reconfigure({ mode: "paper" }));
  expect(await next(/Got: /)).toContain("has changed since it was approved");
  expect(exchange.orders).toEqual([]);
});
