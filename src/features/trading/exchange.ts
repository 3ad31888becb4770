import * as z from "zod";
import { type Network, NetworkError } from "../../kit/network.ts";
import { oneLine } from "../../kit/text.ts";
import { type Client, createClient, isRefusal, withoutQueries } from "./ccxt.ts";
import { Decimal } from "./decimal.ts";
import type { Trading } from "./settings.ts";

const MAX_ERROR_LENGTH = 300;

/** A figure from ccxt. What is missing, or no decimal, is `undefined`. */
export const figure = z
  .union([z.string(), z.number()])
  .transform(String)
  .pipe(z.string().regex(/^-?\d{1,40}(\.\d{1,60})?(e[+-]?\d{1,2})?$/i))
  .transform((written) => Decimal(written.replace("+", "")).toFixed())
  .optional()
  .catch(undefined);

const minimum = z.object({ min: figure }).optional().catch(undefined);
const MARKET = z.object({
  spot: z.literal(true),
  active: z.boolean().nullish(),
  limits: z.object({ amount: minimum, cost: minimum }),
});
const TICKER = z.object({ bid: figure, ask: figure, last: figure });

export interface Quote {
  bid: string;
  ask: string;
}

export interface Market {
  active: boolean;
  minAmount: string;
  minCost: string;
  /** Each gives what ccxt would send: the nearest step, or for amounts the one below. */
  step: Record<"amount" | "price" | "cost", (value: string) => string>;
}

export class ExchangeFailure extends Error {
  constructor(
    message: string,
    /** It is certain that the exchange did nothing. */
    readonly harmless: boolean,
  ) {
    super(message);
  }
}

export interface Surroundings {
  home: string;
  network: Network;
  redact(text: string): string;
}

/** One exchange's markets and prices. ccxt is loaded at the first question. */
export class Exchange {
  #connection: Promise<{ client: Client; markets: Record<string, unknown> }> | undefined;

  constructor(
    readonly trading: Trading,
    private readonly surroundings: Surroundings,
    private readonly signed: boolean,
  ) {}

  /** Throws only `ExchangeFailure`, whose message holds no secret. */
  async use<T>(work: (client: Client, markets: Record<string, unknown>) => Promise<T>): Promise<T> {
    this.#connection ??= this.#connect();
    const { client, markets } = await this.#connection;
    return work(client, markets).catch((error) => {
      throw this.#failure(error, isRefusal(error) || (error instanceof NetworkError && !error.connected));
    });
  }

  lists(pair: string): Promise<boolean> {
    return this.use(async (_client, markets) => MARKET.safeParse(markets[pair]).success);
  }

  market(pair: string): Promise<Market> {
    return this.use(async (client, markets) => {
      const { data } = MARKET.safeParse(markets[pair]);
      if (!data) throw new Error(`it has no spot market ${pair}`);
      const stepped =
        (method: `${keyof Market["step"]}ToPrecision`) =>
        (value: string): string => {
          try {
            return Decimal(client[method](pair, value)).toFixed();
          } catch (error) {
            // That is how ccxt says that less than one step is left.
            if (isRefusal(error)) return "0";
            throw error;
          }
        };
      return {
        active: data.active !== false,
        minAmount: data.limits.amount?.min ?? "0",
        minCost: data.limits.cost?.min ?? "0",
        step: {
          amount: stepped("amountToPrecision"),
          price: stepped("priceToPrecision"),
          cost: stepped("costToPrecision"),
        },
      };
    });
  }

  quote(pair: string): Promise<Quote> {
    return this.use(async (client) => {
      const { last, bid = last, ask = last } = TICKER.parse(await client.fetchTicker(pair));
      // An empty book is reported as a price of 0, which would set off every stop-loss.
      if (!bid || !ask || Decimal(bid).lte("0") || Decimal(ask).lte("0"))
        throw new Error(`it has no price for ${pair}`);
      return { bid, ask };
    });
  }

  async #connect(): Promise<{ client: Client; markets: Record<string, unknown> }> {
    const { home, network } = this.surroundings;
    try {
      const client = await createClient(this.trading, home, network, this.signed);
      return { client, markets: await client.loadMarkets() };
    } catch (error) {
      this.#connection = undefined;
      throw this.#failure(error, true);
    }
  }

  #failure(error: unknown, harmless: boolean): ExchangeFailure {
    const { exchange = "" } = this.trading;
    const said = this.surroundings.redact(withoutQueries(error)).replace(`${exchange} `, "");
    return new ExchangeFailure(`${exchange}: ${oneLine(said, MAX_ERROR_LENGTH)}`, harmless);
  }
}
