import type { Reader } from "../../contracts/store.ts";
import type { Exchange } from "./exchange.ts";
import type { Balance, Book, Fill, Order, Terms } from "./types.ts";

/** Carries out orders, on paper or for real. Each method is one attempt. */
export interface Broker {
  readonly book: Book;
  readonly exchange: Exchange;
  balances(): Promise<Balance[]>;
  /** Throws if the order is not to be stored. It runs in that transaction, under the lock. */
  admit?(reader: Reader, terms: Terms): Promise<void>;
  place(order: Order): Promise<Fill>;
  /** By its client id if need be. `undefined` means that the exchange surely has no such order at present. */
  find(order: Order): Promise<Fill | undefined>;
  cancel(order: Order): Promise<Fill>;
}

export const UNFILLED = {
  exchange_id: null,
  filled: "0",
  cost: "0",
  base_fee: "0",
  quote_fee: "0",
  problem: null,
} satisfies Omit<Fill, "state">;

export const balanceOf = (balances: Balance[], currency: string): Balance =>
  balances.find((each) => each.currency === currency) ?? { currency, free: "0", total: "0" };
