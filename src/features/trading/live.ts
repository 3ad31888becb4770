import * as z from "zod";
import { MINUTE } from "../../kit/time.ts";
import type { Broker } from "./broker.ts";
import { type Client, clientIdParam } from "./ccxt.ts";
import { Decimal, sum } from "./decimal.ts";
import { type Exchange, figure } from "./exchange.ts";
import { type Balance, type Book, currenciesOf, type Fill, type Order } from "./types.ts";

/** How far the exchange's clock may be behind. */
const SKEW_MS = 5 * MINUTE;
const MAX_LISTED = 1000;

const FEES = z.array(z.object({ currency: z.string().nullish(), cost: figure })).catch([]);
const REPORT = z.object({
  id: z.string().min(1).max(200),
  clientOrderId: z.string().nullish(),
  side: z.string().nullish(),
  status: z.string().nullish(),
  filled: figure,
  cost: figure,
  fees: FEES,
});
const BALANCES = z.object({ free: z.record(z.string(), figure), total: z.record(z.string(), figure) });

const ENDINGS = new Map<unknown, Fill["state"]>([
  ["closed", "filled"],
  ["canceled", "canceled"],
  ["expired", "canceled"],
  ["rejected", "canceled"],
]);

/** Whether an order can be followed, and found again after a crash. */
export const canRecover = ({ has }: Client): boolean =>
  Boolean(has.fetchOrder && (has.fetchOrders || (has.fetchOpenOrders && has.fetchClosedOrders)));

export class LiveBroker implements Broker {
  constructor(
    readonly book: Book,
    readonly exchange: Exchange,
  ) {}

  balances(): Promise<Balance[]> {
    return this.exchange.use(async (client) => {
      const { free, total } = BALANCES.parse(await client.fetchBalance());
      return Object.entries(total).flatMap(([currency, all = "0"]) =>
        all === "0" ? [] : { currency, total: all, free: free[currency] ?? all },
      );
    });
  }

  place(order: Order): Promise<Fill> {
    const { pair, side, amount, spend, limit_price, client_id } = order;
    const params = { [clientIdParam(this.exchange.trading)]: client_id };
    return this.exchange.use(async (client) => {
      const answer = await (amount === null
        ? client.createMarketBuyOrderWithCost(pair, spend ?? "0", params)
        : client.createOrder(pair, limit_price ? "limit" : "market", side, amount, limit_price ?? undefined, params));
      return fillOf(client, order, answer);
    });
  }

  find(order: Order): Promise<Fill | undefined> {
    return this.exchange.use(async (client) => {
      const { exchange_id, pair } = order;
      const answer = await (exchange_id ? client.fetchOrder(exchange_id, pair) : search(client, order));
      return answer === undefined ? undefined : fillOf(client, order, answer);
    });
  }

  cancel(order: Order): Promise<Fill> {
    const id = order.exchange_id ?? "";
    return this.exchange.use(async (client) => {
      const failure = await client.cancelOrder(id, order.pair).then(
        () => undefined,
        (error: unknown) => error,
      );
      // It may have been filled, or filled further, just before.
      const fill = await fillOf(client, order, await client.fetchOrder(id, order.pair));
      if (failure && fill.state === "open") throw failure;
      return fill;
    });
  }
}

async function search(client: Client, { pair, side, client_id, created_at }: Order): Promise<unknown> {
  const since = created_at - SKEW_MS;
  // Open ones first, so that one which ends in between is not missed.
  const lists = client.has.fetchOrders
    ? [await client.fetchOrders(pair, since, MAX_LISTED)]
    : [await client.fetchOpenOrders(pair, since), await client.fetchClosedOrders(pair, since)];
  const reports = z.array(REPORT).parse(lists.flat());
  const found = reports.findLast(({ clientOrderId }) => clientOrderId === client_id);
  if (found) return found;
  if (reports.length >= MAX_LISTED || reports.some((report) => !report.clientOrderId && report.side === side)) {
    throw new Error("its list of orders does not show whether this one is among them");
  }
  return undefined;
}

async function fillOf(client: Client, { pair }: Order, answer: unknown): Promise<Fill> {
  const { data: report } = REPORT.safeParse(answer);
  if (!report) throw new Error("its answer names no order");
  const { id, status, filled = "0", cost = "0" } = report;
  const ending = ENDINGS.get(status);
  // An ending is final, so one that lacks its figures is asked about again.
  const lacking = filled === "0" ? ending === "filled" : cost === "0";
  const known = report.fees.some((fee) => fee.cost !== undefined);
  const fees = known || filled === "0" ? report.fees : await feesOfTrades(client, id, pair);
  const paidIn = (currency: string): string =>
    sum(fees.map((fee) => (fee.currency === currency && fee.cost) || Decimal("0"))).toFixed();
  const { base, quote } = currenciesOf(pair);
  const state = (!lacking && ending) || "open";
  return { state, exchange_id: id, filled, cost, base_fee: paidIn(base), quote_fee: paidIn(quote), problem: null };
}

/** Binance takes its fee out of what was bought, and says so only with the trades. A fill does not wait for them. */
async function feesOfTrades(client: Client, id: string, pair: string): Promise<z.output<typeof FEES>> {
  const trades = client.has.fetchOrderTrades ? await client.fetchOrderTrades(id, pair).catch(() => []) : [];
  return trades.flatMap((trade) => z.object({ fees: FEES }).safeParse(trade).data?.fees ?? []);
}
