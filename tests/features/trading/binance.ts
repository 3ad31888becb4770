// Binance's spot API. Each private call needs an HMAC of its parameters, and a buy's fee comes out of what was bought.
import { createHmac } from "node:crypto";
import { Refused } from "./exchange.ts";

const keys = { api_key: "canary-binance-key-for-tests", api_secret: "canary-binance-secret-for-tests" };
const NEW_ORDER = ["symbol", "side", "type", "quantity", "quoteOrderQty", "price", "timeInForce", "newClientOrderId"];
const ALWAYS = ["timestamp", "recvWindow", "signature", "newOrderRespType"];

const symbolOf = (pair) => pair.replace("/", "");
const parametersOf = ({ url, body }) => body || url.search.slice(1);

const market = (pair) => ({
  symbol: symbolOf(pair),
  status: "TRADING",
  baseAsset: pair.split("/")[0],
  quoteAsset: pair.split("/")[1],
  baseAssetPrecision: 8,
  quotePrecision: 8,
  orderTypes: ["LIMIT", "MARKET"],
  isSpotTradingAllowed: true,
  filters: [
    { filterType: "PRICE_FILTER", minPrice: "0.01000000", maxPrice: "1000000.00000000", tickSize: "0.01000000" },
    { filterType: "LOT_SIZE", minQty: "0.00001000", maxQty: "9000.00000000", stepSize: "0.00001000" },
    { filterType: "NOTIONAL", minNotional: "5.00000000", maxNotional: "9000000.00000000" },
  ],
});

const wire = ({ id, clientId, pair, side, amount, limit, filled, cost, open, at }) => ({
  symbol: symbolOf(pair),
  orderId: Number(id),
  clientOrderId: clientId,
  price: limit ?? "0.00000000",
  origQty: amount.toFixed(8),
  executedQty: filled.toFixed(8),
  cummulativeQuoteQty: cost.toFixed(8),
  status: filled.eq(amount)
    ? "FILLED"
    : !open
      ? limit
        ? "CANCELED"
        : "EXPIRED"
      : filled.eq(0)
        ? "NEW"
        : "PARTIALLY_FILLED",
  type: limit ? "LIMIT" : "MARKET",
  side: side.toUpperCase(),
  time: at,
});

const fills = ({ filled, cost, fee, feeIn }) =>
  filled.eq(0)
    ? []
    : [
        {
          price: cost.div(filled).toFixed(8),
          qty: filled.toFixed(8),
          commission: fee.toFixed(),
          commissionAsset: feeIn,
        },
      ];

function answer(exchange, call) {
  const given = Object.fromEntries(new URLSearchParams(parametersOf(call)));
  const pair = Object.keys(exchange.prices).find((each) => symbolOf(each) === given.symbol);
  const order = exchange.orders.find(({ id }) => id === given.orderId);
  const route = `${call.method} ${call.path.replace("/api/v3", "")}`;
  if (route === "GET /exchangeInfo") return { symbols: Object.keys(exchange.prices).map(market) };
  if (route === "GET /ticker/24hr") {
    const price = exchange.prices[pair];
    return { symbol: given.symbol, bidPrice: price, askPrice: price, lastPrice: price };
  }
  if (route === "GET /account") {
    const balance = (asset) => ({
      asset,
      free: exchange.free(asset).toFixed(),
      locked: exchange.held(asset).toFixed(),
    });
    return { balances: Object.keys(exchange.balances).map(balance) };
  }
  if (route === "GET /order") return wire(order);
  if (route === "GET /allOrders")
    return exchange.orders.filter((each) => each.pair === pair && each.at >= given.startTime).map(wire);
  if (route === "GET /myTrades") {
    const trade = {
      id: 1,
      symbol: given.symbol,
      orderId: Number(order.id),
      time: order.at,
      isBuyer: order.side === "buy",
    };
    return fills(order).map((fill) => ({ ...trade, ...fill }));
  }
  if (route === "DELETE /order") {
    if (!order.open) throw new Refused("Unknown order sent.");
    return wire(Object.assign(order, { open: false }));
  }
  if (route !== "POST /order") throw new Error("no such route");
  const unread = Object.keys(given).find((name) => ![...NEW_ORDER, ...ALWAYS].includes(name));
  if (unread) throw new Error(`Not all sent parameters were read: ${unread}`);
  if (/\.\d{5}0*[1-9]/.test(given.quantity ?? "")) throw new Error("Filter failure: LOT_SIZE");
  const terms = { amount: given.quantity, spend: given.quoteOrderQty, limit: given.price, share: call.share };
  const made = exchange.create({ clientId: given.newClientOrderId, pair, side: given.side.toLowerCase(), ...terms });
  return { ...wire(made), fills: fills(made) };
}

export const binance = {
  name: "binance",
  keys,
  feeInBase: true,
  isPublic: ({ path }) => ["/api/v3/exchangeInfo", "/api/v3/ticker/24hr"].includes(path),
  isNewOrder: ({ method, path }) => method === "POST" && path === "/api/v3/order",
  answer(exchange, call) {
    try {
      return [200, answer(exchange, call)];
    } catch (error) {
      if (error instanceof Refused) return [400, { code: -2010, msg: error.message }];
      throw error;
    }
  },
  // Careless on purpose: it repeats the key.
  unauthorized: ({ headers }) => ({ code: -1022, msg: `Signature for ${headers["x-mbx-apikey"]} is not valid.` }),
  verify(call) {
    const [payload, signature] = parametersOf(call).split("&signature=");
    if (call.headers["x-mbx-apikey"] !== keys.api_key) return "wrong key";
    if (signature !== createHmac("sha256", keys.api_secret).update(payload).digest("hex")) return "bad signature";
    const { timestamp, recvWindow = 5000 } = Object.fromEntries(new URLSearchParams(payload));
    return Date.now() - timestamp <= recvWindow ? undefined : "too old";
  },
};
