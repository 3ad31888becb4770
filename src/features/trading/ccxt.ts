// ccxt is an optional peer, so the little that paw uses of it is typed here. None of it can move money off the exchange.

import { suggestion } from "../../contracts/settings.ts";
import { errorMessage } from "../../kit/errors.ts";
import type { Network } from "../../kit/network.ts";
import { findPeer, installHint } from "../../kit/peer.ts";
import { readAtMost } from "../../kit/response.ts";
import { SECOND, withDeadline } from "../../kit/time.ts";
import { EXACT_DIGITS, type Trading } from "./settings.ts";

export const PACKAGE = "ccxt";
export const REQUEST_MS = 20 * SECOND;
/** A large exchange's list of markets is above the usual limit. */
const MAX_ANSWER_BYTES = 64 * 1024 * 1024;

type Params = Record<string, unknown>;
type List = (pair: string, since: number, limit?: number) => Promise<unknown[]>;

export interface Client {
  has: Record<string, unknown>;
  loadMarkets(): Promise<Record<string, unknown>>;
  amountToPrecision(pair: string, amount: string): string;
  priceToPrecision(pair: string, price: string): string;
  costToPrecision(pair: string, cost: string): string;
  fetchTicker(pair: string): Promise<unknown>;
  fetchBalance(): Promise<unknown>;
  createOrder(
    pair: string,
    type: string,
    side: string,
    amount: string,
    price?: string,
    params?: Params,
  ): Promise<unknown>;
  createMarketBuyOrderWithCost(pair: string, cost: string, params: Params): Promise<unknown>;
  cancelOrder(id: string, pair: string): Promise<unknown>;
  fetchOrder(id: string, pair: string): Promise<unknown>;
  fetchOrderTrades(id: string, pair: string): Promise<unknown[]>;
  fetchOrders: List;
  fetchOpenOrders: List;
  fetchClosedOrders: List;
}

interface Library {
  exchanges: string[];
  [exchange: string]: unknown;
}

interface Quirks {
  clientIdParam?: string;
  config?: Params;
}

const BINANCE: Quirks = {
  config: { has: { fetchCurrencies: false }, options: { fetchMarkets: { types: ["spot"] }, fetchMargins: false } },
};

const QUIRKS: Record<string, Quirks> = {
  // ccxt drops `clientOrderId` here, and makes up its own. Its default balance counts what orders hold as free.
  coinbase: {
    clientIdParam: "client_order_id",
    config: { has: { fetchCurrencies: false }, options: { fetchBalance: "v3PrivateGetBrokerageAccounts" } },
  },
  binance: BINANCE,
  binanceus: BINANCE,
};

export const clientIdParam = ({ exchange = "" }: Trading): string => QUIRKS[exchange]?.clientIdParam ?? "clientOrderId";

/** A client that is not `signed` is given no keys, so paper trading cannot place an order. */
export async function createClient(trading: Trading, home: string, network: Network, signed: boolean): Promise<Client> {
  const address = findPeer(PACKAGE, home);
  if (!address) throw new Error(`ccxt is not installed. ${installHint(PACKAGE, home)}`);
  const library: Library = (await import(address)).default;
  const { exchange = "", api_key, api_secret, api_password, api_url } = trading;
  if (!library.exchanges.includes(exchange)) {
    throw new Error(`ccxt knows no exchange named "${exchange}". ${suggestion(exchange, library.exchanges)}`);
  }
  const Exchange = library[exchange] as new (config: Params) => Client;
  return new Exchange({
    ...QUIRKS[exchange]?.config,
    ...(signed && { apiKey: api_key?.reveal(), secret: api_secret?.reveal(), password: api_password?.reveal() }),
    number: String,
    fetchImplementation: transport(network, api_url),
  });
}

interface Call {
  method: string;
  headers: Record<string, string>;
  body?: string;
}

/** Every request of ccxt's passes here. With an `api_url`, none goes anywhere else, whichever host ccxt meant. */
function transport(network: Network, api_url?: string): (address: string, call: Call) => Promise<Response> {
  return (address, { method, headers, body }) =>
    withDeadline(REQUEST_MS, undefined, async (signal) => {
      const url = api_url ? address.replace(/^\w+:\/\/[^/]+/, () => api_url) : address;
      const { status, body: answer } = await network.request(url, { method, headers, body, signal });
      const text = (await readAtMost(answer, MAX_ANSWER_BYTES)).toString();
      // ccxt may read these as a refusal, though the order can have been placed.
      if (status >= 500 || status === 408) throw new Error(`it answered with status ${status}`);
      return new Response(text ? quoteLongNumbers(text) : null, { status });
    });
}

/** ccxt reads JSON with `JSON.parse`, which would round these. It takes a number in quotes just as well. */
export const quoteLongNumbers = (json: string): string =>
  json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.]*(?:[eE][+-]?\d+)?/g, (token) =>
    token.startsWith('"') || token.length <= EXACT_DIGITS ? token : `"${token}"`,
  );

/** The names of an error's classes, since ccxt's own are not at hand without loading it. */
function classesOf(error: unknown): string[] {
  const parent: unknown = error instanceof Error ? Object.getPrototypeOf(error) : undefined;
  return parent instanceof Error ? [parent.constructor.name, ...classesOf(parent)] : [];
}

const REFUSALS = ["ExchangeError", "RateLimitExceeded", "DDoSProtection", "InvalidNonce"];

/** The exchange said no. Any other error leaves open whether it acted. */
export function isRefusal(error: unknown): boolean {
  const classes = classesOf(error);
  return classes.some((name) => REFUSALS.includes(name)) && !classes.includes("DuplicateOrderId");
}

/** ccxt quotes the request's address, whose query may hold a key and a signature. */
export const withoutQueries = (error: unknown): string => errorMessage(error).replace(/(https?:[^\s?]+)\?\S*/g, "$1");
