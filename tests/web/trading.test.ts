import { expect, it } from "vitest";
import { coinbase } from "../features/trading/coinbase.ts";
import { startTrading } from "../features/trading/rig.ts";
import { accessibilityFaults, goTo, PHONE, shows, signIn, useChromium } from "./browser.ts";

const visit = useChromium();

it.each([
  ["light", {}],
  ["dark", PHONE],
])("shows positions, balances and orders as they change (%s)", async (colorScheme, device) => {
  const { paw, use, exchange } = await startTrading(coinbase, { pairs: ["BTC/USD", "ETH/USD"], paper_fee_percent: 0 });
  const page = await signIn(visit, paw, { ...device, colorScheme });
  const card = (name) => page.getByRole("region", { name, exact: true });
  await goTo(page, "Trading");
  await shows(page, "No open positions");

  await use("trade_buy", { pair: "BTC/USD", spend: "100", stop_loss: "45000", take_profit: "60000" });
  await use("trade_buy", { pair: "ETH/USD", spend: "50", stop_loss: "1900" });
  await use("trade_buy", { pair: "ETH/USD", amount: "0.05", limit_price: "1500" });
  Object.assign(exchange.prices, { "BTC/USD": "52000", "ETH/USD": "1800" });
  await shows(card("Closed positions"), "-5.00 USD");
  await shows(card("Positions"), "+4.00 USD");
  await shows(card("Balances"), "9,820 free");
  await shows(card("History"), "Sell 0.025 ETH for USD at the market price");
  await shows(page, "$225.00");
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(await page.locator("main").evaluate((node) => node.scrollWidth - node.clientWidth)).toBe(0);
});
