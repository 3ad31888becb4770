// The tools that change something. Each works out its act first, so that what an owner reads is what is done.
import * as z from "zod";
import type { Seams } from "../../contracts/feature.ts";
import { defineTool, type Tool, type ToolResult } from "../../contracts/tool.ts";
import type { Turn } from "../../contracts/turn.ts";
import { errorMessage } from "../../kit/errors.ts";
import { isRecord } from "../../kit/parse.ts";
import { askOwner } from "../approvals/api.ts";
import { inCents } from "./decimal.ts";
import { type Desk, LOST_AFTER_MS } from "./desk.ts";
import { unwind } from "./exits.ts";
import { BUY, EXITS, exitsAround, openPosition, type Planned, planBuy, planSell, reference, SELL } from "./plans.ts";
import { getOrder, getPosition, holdingOf, locked, update } from "./records.ts";
import { type Book, currenciesOf, type Exits, isUnfinished, type Order, type Position } from "./types.ts";
import { bookText, exitsText, holdingText, orderText, termsText } from "./wording.ts";

interface Act {
  book: Book;
  /** What is approved. If it reads otherwise by then, nothing is done, so it holds no market price. */
  what: string;
  /** How things stand when the owner is asked. */
  now?: string;
  perform(): Promise<ToolResult>;
}

export function actions(desk: Desk): { tools: Tool[]; guard: Seams["guard"] } {
  /** By a call's input, from `assess` to the guard and `run`. */
  const acts = new WeakMap<object, Act>();
  const tool = <Input extends object>(
    name: string,
    description: string,
    input: z.ZodType<Input>,
    prepare: (input: Input, turn: Turn) => Promise<Act>,
  ): Tool =>
    defineTool({
      name,
      description,
      input,
      risk: "write",
      onCrash: "report",
      async assess(given, { turn }) {
        const act = await prepare(given, turn);
        acts.set(given, act);
        const details = `${bookText(act.book)}: ${act.what}`;
        return act.book.mode === "live" ? { details, risk: "external", alwaysAsk: true } : { details };
      },
      async run(given) {
        const act = acts.get(given);
        if (!act) throw new Error("The call was not assessed.");
        return act.perform().catch((error) => ({ text: errorMessage(error), failed: true }));
      },
    });

  const { mode, pairs } = desk.host.config.trading;
  const how = `${mode === "live" ? "Real money: an owner approves it first" : "Paper trading"}. Amounts are decimal strings.`;
  return {
    tools: [
      tool("trade_buy", `Buy crypto (${pairs.join(", ")}), which opens a position. ${how}`, BUY, async (input, turn) =>
        placing(desk, await planBuy(desk, input, turn), turn),
      ),
      tool("trade_sell", `Sell an amount of crypto. ${how}`, SELL, async (input, turn) =>
        placing(desk, await planSell(desk, input, turn), turn),
      ),
      tool(
        "trade_close",
        "Sell all of a trading position at the market price.",
        z.strictObject({ position: reference }),
        async ({ position }, turn) => closing(desk, await openPosition(desk, position), turn),
      ),
      tool(
        "trade_exits",
        "Change a position's stop-loss or take-profit. One that is left out stays; remove takes one away.",
        z.strictObject({
          position: reference,
          ...EXITS,
          remove: z.array(z.enum(["stop_loss", "take_profit"])).nullish(),
        }),
        async ({ position: id, stop_loss, take_profit, remove }, turn) => {
          const position = await openPosition(desk, id);
          const kept: Exits = { ...position, ...Object.fromEntries((remove ?? []).map((exit) => [exit, null])) };
          const exits = { stop_loss: stop_loss ?? kept.stop_loss, take_profit: take_profit ?? kept.take_profit };
          return changing(desk, position, exits, turn);
        },
      ),
      tool("trade_cancel", "Cancel an open trading order.", z.strictObject({ order: reference }), async ({ order }) =>
        canceling(desk, await getOrder(desk.host.store, order)),
      ),
    ],
    // `alwaysAsk` would ask too. This adds the price, which `details` cannot hold.
    async guard(action, turn) {
      if (action.type !== "tool" || !isRecord(action.input)) return undefined;
      const act = acts.get(action.input);
      if (act?.book.mode !== "live") return undefined;
      return askOwner(desk.host, action, turn, `This is real money. ${act.now ?? ""}`.trim());
    },
  };
}

const placing = (desk: Desk, { broker, plan, quote }: Planned, turn: Turn): Act => {
  const { terms, exits, position, usd, rate } = plan;
  const worth = rate === null ? "" : ` The order is worth $${inCents(usd)}.`;
  return {
    book: broker.book,
    what: `${termsText(terms)}${position ? `, from position ${position}` : ""}.${exits ? `\n${exitsText(terms.pair, exits)}` : ""}`,
    now: `${terms.pair} is now at ${terms.side === "buy" ? quote.ask : quote.bid}.${worth}`,
    perform: async () => resultOf(desk, await desk.place(broker, plan, turn)),
  };
};

async function closing(desk: Desk, position: Position, turn: Turn): Promise<Act> {
  const { store } = desk.host;
  const { id, pair } = position;
  const quote = await desk
    .brokerFor(position)
    .exchange.quote(pair)
    .catch(() => undefined);
  const { held } = await holdingOf(store, position);
  const { base, quote: counter } = currenciesOf(pair);
  return {
    book: position,
    what: `close position ${id}: cancel its open orders, and sell its ${held} ${base} for ${counter} at the market price.`,
    now: quote && `${pair} is now at ${quote.bid}.`,
    async perform() {
      const changes = { state: "closing", cause: "close", problem: null } as const;
      await change(desk, id, changes, "to be closed", turn);
      const order = await unwind(desk, { ...position, ...changes }, turn).catch((error) => errorMessage(error));
      if (typeof order === "object") return resultOf(desk, order);
      return { text: `${order ? `${order} paw keeps trying. ` : ""}${await positionText(desk, id)}` };
    },
  };
}

async function changing(desk: Desk, position: Position, wanted: Exits, turn: Turn): Promise<Act> {
  const { id, pair } = position;
  const { exchange } = desk.brokerFor(position);
  const { bid } = await exchange.quote(pair);
  const exits = exitsAround(wanted, bid, bid, await exchange.market(pair));
  const text = exitsText(pair, exits);
  return {
    book: position,
    what: `change the exits of position ${id} in ${pair}.\n${text}`,
    now: `${pair} is now at ${bid}.`,
    async perform() {
      await change(desk, id, { ...exits, problem: null }, text, turn);
      return { text: await positionText(desk, id) };
    },
  };
}

function canceling(desk: Desk, order: Order): Act {
  if (!isUnfinished(order)) throw new Error(`It has already ended. ${orderText(order)}`);
  const which = `order ${order.id}, to ${termsText(order)}`;
  if (order.state === "open") {
    return { book: order, what: `cancel ${which}.`, perform: async () => resultOf(desk, await desk.cancel(order)) };
  }
  if (Date.now() - order.created_at < LOST_AFTER_MS) throw new Error(`Try again shortly. ${orderText(order)}`);
  return {
    book: order,
    what: `stop looking for ${which}, and count it as not placed. Check on the exchange that it is not there.`,
    perform: async () => ({ text: orderText(await desk.giveUp(order, "an owner gave it up", false)) }),
  };
}

function change(desk: Desk, id: string, changes: Partial<Position>, detail: string, turn: Turn): Promise<void> {
  return locked(desk.host.store, async (tx) => {
    const { state } = await getPosition(tx, id);
    if (state !== "open") throw new Error(`Position ${id} is already ${state}.`);
    await update(tx, "trade_positions", id, changes);
    await desk.audit(tx, "changed", id, detail, turn);
  });
}

const positionText = async ({ host: { store } }: Desk, id: string): Promise<string> =>
  holdingText(await holdingOf(store, await getPosition(store, id)));

async function resultOf(desk: Desk, order: Order): Promise<ToolResult> {
  const { id, state, position, cause } = order;
  const text = orderText(order);
  if (state === "sending") return { text: `${text} Do not order it again.`, failed: true, inDoubt: true };
  if (state === "failed") return { text: cause ? `${text} paw keeps trying.` : text, failed: true };
  return {
    text: position ? `${text}\n${await positionText(desk, position).catch(() => "")}` : text,
    commit: (tx) => update(tx, "trade_orders", id, { untold_turn: null }),
  };
}
