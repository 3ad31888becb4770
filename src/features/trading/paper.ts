import type { Reader } from "../../contracts/store.ts";
import { type Broker, balanceOf, UNFILLED } from "./broker.ts";
import { Decimal, sum } from "./decimal.ts";
import type { Exchange } from "./exchange.ts";
import { ordersIn } from "./records.ts";
import { type Balance, type Book, currenciesOf, type Fill, isUnfinished, type Order, type Terms } from "./types.ts";
import { shortOf } from "./wording.ts";

/** Fills orders whole at the exchange's best price. Its balances are the starting ones plus what its orders did. */
export class PaperBroker implements Broker {
  readonly #fee: Decimal;

  constructor(
    readonly book: Book,
    readonly exchange: Exchange,
    private readonly store: Reader,
  ) {
    this.#fee = Decimal(exchange.trading.paper_fee_percent).div("100");
  }

  async balances(reader: Reader = this.store): Promise<Balance[]> {
    const totals = new Map(Object.entries(this.exchange.trading.paper_balances));
    const held = new Map<string, string>();
    const add = (to: Map<string, string>, currency: string, change: Decimal): void => {
      to.set(currency, change.plus(to.get(currency) ?? "0").toFixed());
    };
    for (const order of await ordersIn(reader, this.book)) {
      const { base, quote } = currenciesOf(order.pair);
      const sign = Decimal(order.side === "buy" ? "1" : "-1");
      add(totals, base, sign.times(order.filled));
      add(totals, quote, sum([sign.times(order.cost), order.quote_fee]).neg());
      if (isUnfinished(order)) add(held, ...this.#needs(order));
    }
    return [...totals]
      .filter(([, total]) => total !== "0")
      .map(([currency, total]) => {
        const free = Decimal(total).minus(held.get(currency) ?? "0");
        return { currency, total, free: free.toFixed() };
      });
  }

  async admit(reader: Reader, terms: Terms): Promise<void> {
    const [currency, needed] = this.#needs(terms);
    const balance = balanceOf(await this.balances(reader), currency);
    if (needed.gt(balance.free)) throw new Error(shortOf(balance, needed.toFixed()));
  }

  place(order: Order): Promise<Fill> {
    return this.#match(order, false);
  }

  async find(order: Order): Promise<Fill> {
    return this.#match(order, order.state === "open");
  }

  async cancel(): Promise<Fill> {
    return { ...UNFILLED, state: "canceled" };
  }

  async #match({ pair, side, amount, spend, limit_price }: Order, rested: boolean): Promise<Fill> {
    const [{ bid, ask }, market] = [await this.exchange.quote(pair), await this.exchange.market(pair)];
    const best = Decimal(side === "buy" ? ask : bid);
    if (limit_price && (side === "buy" ? best.gt(limit_price) : best.lt(limit_price))) {
      return { ...UNFILLED, state: "open" };
    }
    // One that was waiting in the book would have been met at its own price.
    const price = rested && limit_price ? Decimal(limit_price) : best;
    const affordable = Decimal(spend ?? "0").div(price.times(this.#fee.plus("1")));
    const filled = amount ?? market.step.amount(affordable.toFixed());
    const cost = price.times(filled);
    return { ...UNFILLED, state: "filled", filled, cost: cost.toFixed(), quote_fee: cost.times(this.#fee).toFixed() };
  }

  #needs({ pair, side, amount, spend, limit_price }: Terms): [currency: string, amount: Decimal] {
    const { base, quote } = currenciesOf(pair);
    const size = Decimal(amount ?? "0");
    if (side === "sell") return [base, size];
    return [quote, spend ? Decimal(spend) : size.times(limit_price ?? "0").times(this.#fee.plus("1"))];
  }
}
