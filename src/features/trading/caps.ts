import type { Reader } from "../../contracts/store.ts";
import { Zone } from "../../kit/zone.ts";
import { Decimal, inCents, sum } from "./decimal.ts";
import type { Exchange } from "./exchange.ts";
import type { TradingHost } from "./settings.ts";
import { currenciesOf, type Mode } from "./types.ts";

/** Dollars for one of the pair's quote currency, from the dearer side of the book. Throws when there is no rate. */
export async function dollarRate(exchange: Exchange, pair: string): Promise<Decimal> {
  const { base, quote } = currenciesOf(pair);
  const dollars = ["USD", ...exchange.trading.dollar_coins];
  if (dollars.includes(quote)) return Decimal("1");
  const price = async (of: string, side: "bid" | "ask"): Promise<Decimal> => Decimal((await exchange.quote(of))[side]);
  for (const dollar of dollars) {
    const [direct, inverse, across] = [`${quote}/${dollar}`, `${dollar}/${quote}`, `${base}/${dollar}`];
    if (await exchange.lists(direct)) return price(direct, "ask");
    if (await exchange.lists(inverse)) return Decimal("1").div(await price(inverse, "bid"));
    if (await exchange.lists(across)) return (await price(across, "ask")).div(await price(pair, "bid"));
  }
  throw new Error(
    `No market gives a dollar rate for ${quote}, so the caps cannot be checked. ` +
      "The owner can list a coin that counts as a dollar in trading.dollar_coins.",
  );
}

export const today = ({ config }: TradingHost): string => new Zone(config.timezone).write(Date.now()).slice(0, 10);

/** An unfinished order counts in full, and a finished one for what it filled. */
export async function tradedOn(reader: Reader, mode: Mode, day: string): Promise<Decimal> {
  const sql = "SELECT usd FROM trade_orders WHERE day = ? AND mode = ? AND state <> 'failed'";
  const rows = await reader.all<{ usd: string }>(sql, day, mode);
  return sum(rows.map(({ usd }) => usd));
}

/** Throws unless an order of this worth fits both caps. It binds only under the lock. */
export async function checkCaps(
  host: TradingHost,
  reader: Reader,
  mode: Mode,
  usd: string,
  day: string,
): Promise<void> {
  const { max_trade_usd, max_daily_usd } = host.config.trading;
  const worth = `The order is worth $${inCents(usd)}`;
  if (Decimal(usd).gt(max_trade_usd)) {
    throw new Error(`${worth}, and the cap per trade is $${max_trade_usd} (trading.max_trade_usd).`);
  }
  const traded = await tradedOn(reader, mode, day);
  if (traded.plus(usd).gt(max_daily_usd)) {
    throw new Error(`${worth}, and $${inCents(traded)} of today's $${max_daily_usd} is used (trading.max_daily_usd).`);
  }
}
