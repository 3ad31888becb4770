// Every amount is a decimal written as text, in the store and on the wire.

export const PATH = "/api/v1/trading";

export const MODES = ["paper", "live"] as const;
export type Mode = (typeof MODES)[number];

/** Where an order or a position is. `venue` names the exchange, and its address if that is not the usual one. */
export interface Book {
  mode: Mode;
  venue: string;
}

/** A market buy has `spend`, and every other order an `amount`. One with no `limit_price` is a market order. */
export interface Terms {
  pair: string;
  side: "buy" | "sell";
  amount: string | null;
  spend: string | null;
  limit_price: string | null;
}

export interface Exits {
  stop_loss: string | null;
  take_profit: string | null;
}

/** What an order has done so far. `cost` leaves out the fees. */
export interface Fill {
  /** "sending": stored, and not known to have reached the exchange. A "canceled" one may be partly filled. */
  state: "sending" | "open" | "filled" | "canceled" | "failed";
  exchange_id: string | null;
  filled: string;
  cost: string;
  base_fee: string;
  quote_fee: string;
  problem: string | null;
}

export interface Order extends Book, Terms, Fill {
  id: string;
  /** What the exchange knows it by, even if its answer is lost. */
  client_id: string;
  position: string | null;
  /** Set for an order that closes a position. */
  cause: Cause | null;
  /** Dollars for one of the quote currency, when it was placed. Null for an exit, which no cap counts. */
  rate: string | null;
  /** What it counts towards its day's cap. */
  usd: string;
  day: string;
  created_at: number;
  updated_at: number;
}

export type Cause = "stop-loss" | "take-profit" | "close";

/** What one buy brought in. It has the id of that order, and its amounts are worked out from its orders. */
export interface Position extends Book, Exits {
  id: string;
  pair: string;
  state: "open" | "closing" | "closed";
  cause: Cause | null;
  /** Why its exits cannot be carried out for now, or why it was closed with something left. */
  problem: string | null;
  created_at: number;
}

export interface Holding extends Position {
  held: string;
  /** The price paid, fees included. Null until something has been bought. */
  entry: string | null;
  /** On what has been sold, after fees, in the quote currency. */
  realized: string;
}

export interface Balance {
  currency: string;
  free: string;
  total: string;
}

/** The body of `GET /api/v1/trading`, which is null while trading is off. */
export interface Overview extends Book {
  today_usd: string;
  max_trade_usd: string;
  max_daily_usd: string;
  positions: Holding[];
  closed: Holding[];
  orders: Order[];
}

/** The body of `GET /api/v1/trading/account`: what only the exchange can tell. */
export interface Account {
  balances: Balance[];
  /** By open position. */
  marks: Record<string, { price: string; unrealized: string }>;
  problem?: string;
}

export const isUnfinished = ({ state }: Fill): boolean => state === "sending" || state === "open";

export function currenciesOf(pair: string): { base: string; quote: string } {
  const [base = "", quote = ""] = pair.split("/");
  return { base, quote };
}
