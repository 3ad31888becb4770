// What the tools that only read, and the page, are shown.
import * as z from "zod";
import { defineTool, type Tool } from "../../contracts/tool.ts";
import { errorMessage } from "../../kit/errors.ts";
import { Zone } from "../../kit/zone.ts";
import { today, tradedOn } from "./caps.ts";
import { Decimal, inCents, rounded } from "./decimal.ts";
import type { Desk } from "./desk.ts";
import { closedPositions, holdingsOf, latestOrders, openPositions } from "./records.ts";
import { pair } from "./settings.ts";
import type { Account, Holding, Overview } from "./types.ts";
import { bookText, holdingText, orderText } from "./wording.ts";

const MAX_LISTED = 100;
const MAX_PRICES = 50;

export async function overview({ host, broker: { book } }: Desk): Promise<Overview> {
  const { store } = host;
  const { max_trade_usd, max_daily_usd } = host.config.trading;
  const closed = await holdingsOf(store, await closedPositions(store, MAX_LISTED));
  return {
    ...book,
    max_trade_usd,
    max_daily_usd,
    today_usd: inCents(await tradedOn(store, book.mode, today(host))),
    positions: await holdingsOf(store, await openPositions(store)),
    closed: closed.filter(({ entry }) => entry !== null),
    orders: await latestOrders(store, MAX_LISTED),
  };
}

export async function account(desk: Desk): Promise<Account> {
  const { store } = desk.host;
  const marks = await marksOf(desk, await holdingsOf(store, await openPositions(store)));
  return desk.broker.balances().then(
    (balances) => ({ balances, marks }),
    (error) => ({ balances: [], marks, problem: errorMessage(error) }),
  );
}

/** A position whose price is not to be had is left out. */
async function marksOf(desk: Desk, holdings: Holding[]): Promise<Account["marks"]> {
  const marks: Account["marks"] = {};
  const bids = new Map<string, string | undefined>();
  for (const { id, venue, pair, entry, held } of holdings) {
    if (venue !== desk.broker.book.venue || entry === null) continue;
    if (!bids.has(pair)) bids.set(pair, (await desk.broker.exchange.quote(pair).catch(() => undefined))?.bid);
    const price = bids.get(pair);
    if (price) marks[id] = { price, unrealized: rounded(Decimal(price).minus(entry).times(held)) };
  }
  return marks;
}

export function readingTools(desk: Desk): Tool[] {
  const { host, broker } = desk;
  const { store } = host;
  const { pairs, max_trade_usd, max_daily_usd } = host.config.trading;
  const tool = <Input>(
    name: string,
    description: string,
    input: z.ZodType<Input>,
    read: (input: Input) => Promise<string[]>,
  ): Tool =>
    defineTool({
      name,
      description,
      input,
      risk: "read",
      onCrash: "rerun",
      run: async (given) => ({ text: (await read(given)).join("\n") || "There are none." }),
    });
  const priceText = async (of: string): Promise<string> => {
    await broker.exchange.market(of);
    const { bid, ask } = await broker.exchange.quote(of);
    return `${of}: bid ${bid}, ask ${ask}`;
  };
  return [
    tool(
      "trade_prices",
      "Current crypto prices. Default: the pairs that may be traded.",
      z.object({ pairs: z.array(pair).max(MAX_PRICES).nullish() }),
      (input) =>
        Promise.all((input.pairs?.length ? input.pairs : pairs).map((of) => priceText(of).catch(errorMessage))),
    ),
    tool("trade_balances", "The trading account's balances, and its caps.", z.object({}), async () => [
      `${bookText(broker.book)}.`,
      ...(await broker.balances()).map(
        ({ currency, free, total }) => `${currency}: ${total}, of which ${free} is free`,
      ),
      `Caps: $${max_trade_usd} a trade and $${max_daily_usd} a day.`,
      `Used today: $${inCents(await tradedOn(store, broker.book.mode, today(host)))}.`,
    ]),
    tool("trade_positions", "Open trading positions, with their exits and profit.", z.object({}), async () => {
      const holdings = await holdingsOf(store, await openPositions(store));
      const marks = await marksOf(desk, holdings);
      return holdings.map((holding) => {
        const mark = marks[holding.id];
        return holdingText(holding) + (mark ? ` Bid ${mark.price}, unrealized ${mark.unrealized}.` : "");
      });
    }),
    tool(
      "trade_history",
      "Trading orders: the open ones, then the latest.",
      z.object({ limit: z.int().min(1).max(MAX_LISTED).default(20) }),
      async ({ limit }) => {
        const zone = new Zone(host.config.timezone);
        return (await latestOrders(store, limit)).map((order) => `${zone.write(order.created_at)} ${orderText(order)}`);
      },
    ),
  ];
}
