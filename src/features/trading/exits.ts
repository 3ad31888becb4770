// Nothing here asks, or looks at the caps or the allowed pairs: an exit was approved with its position.
import type { Turn } from "../../contracts/turn.ts";
import { errorMessage } from "../../kit/errors.ts";
import { MINUTE } from "../../kit/time.ts";
import { balanceOf } from "./broker.ts";
import { Decimal, least } from "./decimal.ts";
import { AlreadySelling, type Desk } from "./desk.ts";
import { getPosition, holdingFrom, holdingOf, locked, ordersOf, unsold, update } from "./records.ts";
import { type Cause, currenciesOf, type Exits, isUnfinished, type Order, type Position } from "./types.ts";
import { holdingText } from "./wording.ts";

/** A balance may lag behind a fill. */
const BALANCE_LAG_MS = MINUTE;

function reached({ stop_loss, take_profit }: Exits, bid: string): Cause | undefined {
  if (stop_loss && Decimal(bid).lte(stop_loss)) return "stop-loss";
  return take_profit && Decimal(bid).gte(take_profit) ? "take-profit" : undefined;
}

/** Begins to close the position if the bid has reached one of its exits. Resolves to it as it then is. */
export async function trigger(desk: Desk, position: Position, bid: string): Promise<Position> {
  if (!reached(position, bid)) return position;
  return locked(desk.host.store, async (tx) => {
    // Its exits may have been changed since it was read.
    const current = await getPosition(tx, position.id);
    const cause = reached(current, bid);
    if (!cause || current.state !== "open" || (await holdingOf(tx, current)).entry === null) return current;
    await update(tx, "trade_positions", current.id, { state: "closing", cause });
    await desk.audit(tx, "triggered", current.id, `${cause} at a bid of ${bid}`);
    return { ...current, state: "closing", cause };
  });
}

/** One step towards selling all of a closing position. Resolves to the order that it placed, if any. */
export async function unwind(desk: Desk, position: Position, turn?: Turn): Promise<Order | undefined> {
  const { store, log } = desk.host;
  const { id, pair, cause } = position;
  const broker = desk.brokerFor(position);
  for (const order of await ordersOf(store, id)) {
    if (order.state !== "open" || order.limit_price === null) continue;
    await desk.cancel(order).catch((error) => log.warn(`order ${order.id} was not canceled: ${errorMessage(error)}`));
  }

  const market = await broker.exchange.market(pair);
  const bid = (await broker.exchange.quote(pair).catch(() => undefined))?.bid;
  const sellable = (value: Decimal | string): string | undefined => {
    const amount = Decimal(value).gt("0") ? Decimal(market.step.amount(Decimal(value).toFixed())) : Decimal("0");
    const tooLittle = amount.eq("0") || amount.lt(market.minAmount) || (bid && amount.times(bid).lt(market.minCost));
    return tooLittle ? undefined : amount.toFixed();
  };
  const { base } = currenciesOf(pair);
  const balances = await broker.balances().catch(() => undefined);
  // Read last, so that a sale which the balance already shows is among them.
  const orders = await ordersOf(store, id);
  const left = unsold(position, orders);
  const { free, total } = balances ? balanceOf(balances, base) : { free: left, total: left };
  const amount = sellable(least(left, free));
  if (amount) {
    const terms = { pair, side: "sell", amount, spend: null, limit_price: null } as const;
    return desk.place(broker, { terms, position: id, cause, rate: null, usd: "0" }, turn).catch((error) => {
      if (error instanceof AlreadySelling) return undefined;
      throw error;
    });
  }

  if (orders.some(isUnfinished)) return undefined;
  const { held } = holdingFrom(position, orders);
  const settled = orders.every(({ updated_at }) => Date.now() - updated_at > BALANCE_LAG_MS);
  if (!sellable(left)) await writeOff(desk, id, `The last ${held} ${base} is less than the exchange will sell.`);
  // Left open, it would sell whatever the owner buys next.
  else if (settled && !sellable(total)) await writeOff(desk, id, `The account no longer holds its ${base}.`);
  else throw new Error(`It holds ${held} ${base}, but only ${Decimal(free).toFixed()} is free to sell.`);
  return undefined;
}

function writeOff(desk: Desk, id: string, problem: string): Promise<void> {
  return locked(desk.host.store, async (tx) => {
    const position = await getPosition(tx, id);
    if (position.state === "closed") return;
    await update(tx, "trade_positions", id, { state: "closed", problem });
    const text = holdingText(await holdingOf(tx, { ...position, state: "closed", problem }));
    await desk.audit(tx, "closed", id, text);
    await desk.tell(tx, id, text);
  });
}
