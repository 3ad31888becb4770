// Coinbase Advanced Trade, as far as spot orders go. Each private call needs an ES256 token for that very method and path.
import { generateKeyPairSync, verify } from "node:crypto";
import { Refused } from "./exchange.ts";

const KEY_NAME = "organizations/canary-organization/apiKeys/canary-coinbase-key";
const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
export const PEM = privateKey.export({ type: "sec1", format: "pem" });

const ROOT = "/api/v3/brokerage";
const decoded = (part) => JSON.parse(Buffer.from(part, "base64url").toString());

const product = (pair) => ({
  product_id: pair.replace("/", "-"),
  base_currency_id: pair.split("/")[0],
  quote_currency_id: pair.split("/")[1],
  product_type: "SPOT",
  base_increment: "0.00000001",
  quote_increment: "0.01",
  base_min_size: "0.00000001",
  quote_min_size: "1",
  trading_disabled: false,
});

const wire = ({ id, clientId, pair, side, amount, filled, cost, fee, open, at, configuration }) => ({
  order_id: id,
  client_order_id: clientId,
  product_id: pair.replace("/", "-"),
  side: side.toUpperCase(),
  order_configuration: configuration,
  status: open ? "OPEN" : filled.eq(amount) ? "FILLED" : "CANCELLED",
  filled_size: filled.toFixed(),
  average_filled_price: filled.eq(0) ? "0" : cost.div(filled).toFixed(),
  total_fees: fee.toFixed(),
  created_time: new Date(at).toISOString(),
});

function create(exchange, { body, share }) {
  const { client_order_id, product_id, side, order_configuration: configuration, ...rest } = JSON.parse(body);
  if (Object.keys(rest).length > 0) throw new Error(`unknown field ${Object.keys(rest)}`);
  const { base_size, quote_size, limit_price } = configuration.limit_limit_gtc ?? configuration.market_market_ioc;
  try {
    const terms = { amount: base_size, spend: quote_size, limit: limit_price, share };
    const pair = product_id.replace("-", "/");
    const order = exchange.create({ clientId: client_order_id, pair, side: side.toLowerCase(), ...terms });
    Object.assign(order, { configuration });
    return { success: true, success_response: { order_id: order.id, product_id, side, client_order_id } };
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    return { success: false, error_response: { error: "INSUFFICIENT_FUND", message: error.message } };
  }
}

function answer(exchange, call) {
  const { method, path, url, body } = call;
  const route = `${method} ${path.replace(ROOT, "")}`;
  const byId = (id) => exchange.orders.find((order) => order.id === id);
  const [, ticker] = route.match(/^GET \/market\/products\/(.+)\/ticker$/) ?? [];
  const [, id] = route.match(/^GET \/orders\/historical\/(\d+)$/) ?? [];
  if (ticker) {
    const price = exchange.prices[ticker.replace("-", "/")];
    return { trades: [{ product_id: ticker, price }], best_bid: price, best_ask: price };
  }
  if (id) return { order: wire(byId(id)) };
  if (route === "GET /market/products") {
    return { products: url.searchParams.has("product_type") ? [] : Object.keys(exchange.prices).map(product) };
  }
  if (route === "GET /transaction_summary") return { fee_tier: { taker_fee_rate: "0.001", maker_fee_rate: "0.001" } };
  if (route === "GET /accounts") {
    const accounts = Object.keys(exchange.balances).map((currency) => ({
      type: "ACCOUNT_TYPE_CRYPTO",
      available_balance: { currency, value: exchange.free(currency).toFixed() },
      hold: { currency, value: exchange.held(currency).toFixed() },
    }));
    return { accounts, has_next: false };
  }
  if (route === "POST /orders") return create(exchange, call);
  if (route === "GET /orders/historical/batch") {
    const [pair, since] = [url.searchParams.get("product_id"), Date.parse(url.searchParams.get("start_date"))];
    return {
      orders: exchange.orders
        .filter(({ at }) => at >= since)
        .map(wire)
        .filter(({ product_id }) => product_id === pair),
    };
  }
  if (route !== "POST /orders/batch_cancel") throw new Error("no such route");
  const results = JSON.parse(body).order_ids.map((order_id) => ({ order_id, success: byId(order_id).open }));
  for (const { order_id } of results) byId(order_id).open = false;
  return { results };
}

export const coinbase = {
  name: "coinbase",
  // As the downloaded key file spells it.
  keys: { api_key: KEY_NAME, api_secret: PEM.replaceAll("\n", "\\n") },
  isPublic: ({ path }) => path.startsWith(`${ROOT}/market/`),
  isNewOrder: ({ method, path }) => method === "POST" && path === `${ROOT}/orders`,
  answer: (exchange, call) => [200, answer(exchange, call)],
  unauthorized: () => ({ error: "unauthorized" }),
  verify({ method, path, headers }) {
    const [head, claims, signature] = (headers.authorization ?? "").replace("Bearer ", "").split(".");
    if (!signature) return "no token";
    const key = { key: publicKey, dsaEncoding: "ieee-p1363" };
    if (!verify("sha256", Buffer.from(`${head}.${claims}`), key, Buffer.from(signature, "base64url")))
      return "bad signature";
    const { sub, uri, exp } = decoded(claims);
    const fits = decoded(head).kid === KEY_NAME && sub === KEY_NAME && uri === `${method} api.coinbase.com${path}`;
    return fits && exp * 1000 > Date.now() ? undefined : "wrong claims";
  },
};
