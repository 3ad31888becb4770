// An exchange on loopback: its books and accounts. coinbase.ts and binance.ts give it their wire formats.
import Big from "big.js";
import { deferred } from "../../../src/kit/time.ts";
import { json, never, serve } from "../../support/util.ts";

export class Refused extends Error {}

export class Exchange {
  /** By pair. The bid and the ask are the same. */
  prices = { "BTC/USD": "50000", "ETH/USD": "2000", "BTC/EUR": "40000", "ETH/GBP": "1600", "DOGE/USDT": "0.2" };
  balances = { USD: "10000", EUR: "10000", USDT: "10000" };
  orders = [];
  /** `{ method, path, signed }`. */
  requests = [];
  /** Requests that a real exchange would not understand, or whose signature is wrong. */
  faults = [];
  /** For the next new orders: "hang before", "hang after", "500 before", "500 after", "late", or a share to fill, as "0.4". */
  script = [];
  /** Paths that match answer 503. */
  down = undefined;
  /** Why every new order is refused. */
  refusing = undefined;
  hanging = 0;
  /** Lets a "late" order in. */
  arrival = deferred();
  url = "";

  static async start(dialect) {
    const exchange = Object.assign(new Exchange(), { dialect });
    exchange.url = (await serve((...call) => exchange.#handle(...call))).url;
    return exchange;
  }

  get config() {
    return { exchange: this.dialect.name, api_url: this.url, ...this.dialect.keys };
  }

  async #handle({ method, url: address, headers }, response, bytes) {
    const url = new URL(address, this.url);
    const call = { method, path: url.pathname, url, headers, body: bytes.toString() };
    const signed = !this.dialect.isPublic(call);
    this.requests.push({ method, path: call.path, signed });
    if (this.down?.test(call.path)) return json(response, 503, { error: "UNAVAILABLE" });
    const wrong = signed && this.dialect.verify(call);
    if (wrong) {
      this.faults.push(`${call.path}: ${wrong}`);
      return json(response, 401, this.dialect.unauthorized(call));
    }
    const step = this.dialect.isNewOrder(call) ? this.script.shift() : undefined;
    const mishap = async () => {
      if (step.startsWith("500")) return json(response, 500, { error: "INTERNAL", code: -1000, msg: "Unknown error" });
      this.hanging++;
      await never;
    };
    if (step === "late") await this.arrival.promise;
    if (step?.endsWith("before")) return mishap();
    try {
      const [status, answer] = this.dialect.answer(this, { ...call, share: /^0/.test(step) ? step : "1" });
      return step?.endsWith("after") ? mishap() : json(response, status, answer);
    } catch (error) {
      this.faults.push(`${method} ${call.path}: ${error.message}`);
      return json(response, 400, { error: "INVALID_ARGUMENT", code: -1100, msg: error.message });
    }
  }

  held(currency) {
    return this.orders
      .filter(({ open, pair, side }) => open && pair.split("/")[side === "buy" ? 1 : 0] === currency)
      .reduce(
        (sum, { amount, filled, side, limit }) => sum.plus(amount.minus(filled).times(side === "buy" ? limit : 1)),
        Big(0),
      );
  }

  free(currency) {
    return Big(this.balances[currency] ?? 0).minus(this.held(currency));
  }

  /** A client id that is used again makes a second order, so that only paw can prevent one. */
  create({ clientId, pair, side, amount, spend, limit, share }) {
    for (const figure of [amount, spend, limit].filter((each) => each !== undefined)) {
      if (typeof figure !== "string" || !/^\d+(\.\d{1,8})?$/.test(figure)) throw new Error(`${figure} is no decimal`);
    }
    if (!/^[\w-]{1,36}$/.test(clientId ?? "")) throw new Error("no client id");
    if (this.refusing) throw new Refused(this.refusing);
    const [price, [base, quote]] = [Big(this.prices[pair]), pair.split("/")];
    const size = amount ? Big(amount) : Big(spend).div(price).round(8, Big.roundDown);
    if (side === "buy" ? this.free(quote).lt(size.times(limit ?? price)) : this.free(base).lt(size)) {
      throw new Refused("Account has insufficient balance for requested action.");
    }
    const zero = Big(0);
    const order = { id: String(this.orders.length + 1), clientId, pair, side, amount: size, spend, limit, open: true };
    this.orders.push(Object.assign(order, { filled: zero, cost: zero, fee: zero, at: Date.now() }));
    if (!limit || price.cmp(limit) !== (side === "buy" ? 1 : -1)) this.fill(order, size.times(share).round(8), price);
    if (!limit) order.open = false;
    return order;
  }

  fill(order, amount, price = order.limit) {
    const [[base, quote], cost, sign] = [
      order.pair.split("/"),
      Big(amount).times(price),
      order.side === "buy" ? 1 : -1,
    ];
    const inBase = this.dialect.feeInBase && order.side === "buy";
    const [feeIn, fee] = [inBase ? base : quote, Big(inBase ? amount : cost).times("0.001")];
    for (const [currency, change] of [
      [base, Big(amount).times(sign)],
      [quote, cost.times(-sign)],
      [feeIn, fee.neg()],
    ]) {
      this.balances[currency] = change.plus(this.balances[currency] ?? 0).toFixed();
    }
    Object.assign(order, {
      filled: order.filled.plus(amount),
      cost: order.cost.plus(cost),
      fee: order.fee.plus(fee),
      feeIn,
    });
    order.open = order.filled.lt(order.amount);
  }

  /** Each order in a line, such as "buy 0.002 BTC/USD". */
  get trades() {
    return this.orders.map(({ side, filled, pair }) => `${side} ${filled.toFixed()} ${pair}`);
  }
}
