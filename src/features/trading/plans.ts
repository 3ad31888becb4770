// What a model asked for becomes an exact order here, or an error that says what to change. Nothing is stored.
import * as z from "zod";
import type { Turn } from "../../contracts/turn.ts";
import { type Broker, balanceOf } from "./broker.ts";
import { checkCaps, dollarRate, today } from "./caps.ts";
import { Decimal, greatest, least, sum } from "./decimal.ts";
import type { Desk, Plan } from "./desk.ts";
import type { Market, Quote } from "./exchange.ts";
import { canRecover } from "./live.ts";
import { getPosition, holdingsOf, openPositions, ordersOf, unsold, untoldOrders } from "./records.ts";
import { decimal, pair } from "./settings.ts";
import { currenciesOf, type Exits, type Position, type Terms } from "./types.ts";
import { orderText, shortOf } from "./wording.ts";

/** Models often send null for what they mean to leave out. */
const optional = (about: string): z.ZodType<string | null | undefined> =>
  decimal
    .refine((value) => /[1-9]/.test(value), "must be above 0")
    .nullish()
    .describe(about);

export const reference = z.string().trim().max(20).toUpperCase();

export const EXITS = {
  stop_loss: optional("Sell it all once the bid falls to this price"),
  take_profit: optional("Sell it all once the bid rises to this price"),
};

export const BUY = z.strictObject({
  pair,
  spend: optional("For a market order: how much of the quote currency to spend"),
  amount: optional("For a limit order: how much of the base currency to buy"),
  limit_price: optional("For a limit order: the most to pay for one"),
  ...EXITS,
});

export const SELL = z.strictObject({
  pair,
  amount: decimal.describe("How much of the base currency to sell"),
  limit_price: optional("The least to take for one. Default: the market price"),
  position: reference.nullish().describe("The position to take it from"),
});

export interface Planned {
  broker: Broker;
  plan: Plan;
  quote: Quote;
}

export async function planBuy(desk: Desk, input: z.output<typeof BUY>, turn: Turn): Promise<Planned> {
  const { broker } = desk;
  const { pair, spend, amount, limit_price } = input;
  // Either way the most that it can cost is known, which the caps need.
  if (spend ? amount || limit_price : !(amount && limit_price)) {
    throw new Error("Give either spend, for a market order, or amount and limit_price. trade_prices gives the price.");
  }
  checkAllowed(desk, pair);
  const { terms, market, quote, worth } = await exactly(desk, broker, { ...input, side: "buy" }, turn);
  const entry = least(quote.ask, terms.limit_price ?? quote.ask).toFixed();
  const exits = exitsAround(input, least(entry, quote.bid).toFixed(), entry, market);
  const counted = await count(desk, pair, worth);
  const balance = balanceOf(await broker.balances(), currenciesOf(pair).quote);
  if (worth.gt(balance.free)) throw new Error(shortOf(balance, worth.toFixed()));
  return { broker, quote, plan: { terms, exits, position: null, cause: null, ...counted } };
}

export async function planSell(desk: Desk, input: z.output<typeof SELL>, turn: Turn): Promise<Planned> {
  const { store } = desk.host;
  const position = input.position ? await openPosition(desk, input.position) : undefined;
  if (!position) checkAllowed(desk, input.pair);
  else if (position.pair !== input.pair) throw new Error(`Position ${position.id} is in ${position.pair}.`);
  const broker = position ? desk.brokerFor(position) : desk.broker;
  const { terms, quote, worth } = await exactly(desk, broker, { ...input, side: "sell" }, turn);
  const amount = terms.amount ?? "0";
  if (position) {
    const left = unsold(position, await ordersOf(store, position.id));
    if (left.lt(amount)) throw new Error(`Position ${position.id} has only ${left.toFixed()} to sell.`);
    return { broker, quote, plan: { terms, position: position.id, cause: null, rate: null, usd: "0" } };
  }
  const counted = await count(desk, input.pair, worth);
  await checkSpare(desk, currenciesOf(input.pair).base, amount);
  return { broker, quote, plan: { terms, position: null, cause: null, ...counted } };
}

export async function openPosition({ host }: Desk, id: string): Promise<Position> {
  const position = await getPosition(host.store, id);
  if (position.state !== "open") throw new Error(`Position ${id} is already ${position.state}.`);
  return position;
}

function checkAllowed({ host }: Desk, pair: string): void {
  const { pairs } = host.config.trading;
  if (!pairs.includes(pair)) throw new Error(`${pair} is not in trading.pairs, which allows: ${pairs.join(", ")}.`);
}

/** Exits that are not beyond these prices would sell at once. */
export function exitsAround(wanted: Partial<Exits>, low: string, high: string, { step }: Market): Exits {
  const [stop_loss = null, take_profit = null] = [wanted.stop_loss, wanted.take_profit].map(
    (at) => at && step.price(at),
  );
  if (stop_loss && (stop_loss === "0" || Decimal(stop_loss).gte(low))) {
    throw new Error(`stop_loss must be a price below ${low}.`);
  }
  if (take_profit && Decimal(take_profit).lte(high)) throw new Error(`take_profit must be a price above ${high}.`);
  return { stop_loss, take_profit };
}

/** The terms as the exchange will get them, and their worth in the quote currency. */
async function exactly(
  { host }: Desk,
  { exchange, book }: Broker,
  { pair, side, amount, spend, limit_price }: Pick<Terms, "pair" | "side"> & Partial<Terms>,
  turn: Turn,
): Promise<{ terms: Terms; market: Market; quote: Quote; worth: Decimal }> {
  const earlier = (await untoldOrders(host.store, turn.id)).find((order) => order.pair === pair && order.side === side);
  if (earlier) throw new Error(`The earlier call did make an order, so this would repeat it. ${orderText(earlier)}`);
  if (book.mode === "live" && !(await exchange.use(async (client) => canRecover(client)))) {
    throw new Error(`An order on ${book.venue} could not be found again after a crash, so it is for paper only.`);
  }
  const market = await exchange.market(pair);
  if (!market.active) throw new Error(`${pair} is not being traded at present.`);
  const { step, minAmount, minCost } = market;
  const terms: Terms = {
    pair,
    side,
    amount: amount ? step.amount(amount) : null,
    spend: spend ? step.cost(spend) : null,
    limit_price: limit_price ? step.price(limit_price) : null,
  };
  const quote = await exchange.quote(pair);
  // A sale goes at the bid when its limit is lower.
  const price = side === "sell" ? greatest(quote.bid, terms.limit_price ?? "0") : (terms.limit_price ?? "0");
  const worth = terms.amount === null ? Decimal(terms.spend ?? "0") : Decimal(terms.amount).times(price);
  if (Object.values(terms).includes("0") || worth.lt(minCost) || Decimal(terms.amount ?? minAmount).lt(minAmount)) {
    const { base, quote: counter } = currenciesOf(pair);
    throw new Error(`That is too little. An order must be at least ${minAmount} ${base} and ${minCost} ${counter}.`);
  }
  return { terms, market, quote, worth };
}

async function count({ host, broker }: Desk, pair: string, worth: Decimal): Promise<Pick<Plan, "rate" | "usd">> {
  const rate = await dollarRate(broker.exchange, pair);
  const usd = worth.times(rate).toFixed();
  await checkCaps(host, host.store, broker.book.mode, usd, today(host));
  return { rate: rate.toFixed(), usd };
}

/** A sale that names no position must leave the positions their coins. */
async function checkSpare({ host: { store }, broker }: Desk, currency: string, amount: string): Promise<void> {
  const balance = balanceOf(await broker.balances(), currency);
  if (Decimal(amount).gt(balance.free)) throw new Error(shortOf(balance, amount));
  const positions = (await openPositions(store)).filter(
    ({ mode, venue, pair }) =>
      mode === broker.book.mode && venue === broker.book.venue && currenciesOf(pair).base === currency,
  );
  const holdings = await holdingsOf(store, positions);
  if (sum([amount, ...holdings.map(({ held }) => held)]).lte(balance.total)) return;
  const list = holdings.map(({ id, held }) => `${id} (${held})`).join(", ");
  throw new Error(`That would sell ${currency} that positions hold: ${list}. Name the position, or use trade_close.`);
}
