import { type Balance, type Book, currenciesOf, type Exits, type Holding, type Order, type Terms } from "./types.ts";

export const bookText = ({ mode, venue }: Book): string =>
  mode === "live" ? `LIVE on ${venue}` : `On paper, at prices of ${venue}`;

export function termsText({ pair, side, amount, spend, limit_price }: Terms): string {
  const { base, quote } = currenciesOf(pair);
  if (amount === null) return `buy ${base} for ${spend} ${quote} at the market price`;
  if (limit_price === null) return `${side} ${amount} ${base} for ${quote} at the market price`;
  return `${side} ${amount} ${base} at ${limit_price} ${quote} or ${side === "buy" ? "less" : "more"}`;
}

/** What an approval of these exits allows. */
export function exitsText(pair: string, { stop_loss, take_profit }: Exits): string {
  const { quote } = currenciesOf(pair);
  const sells = "sell it all at the market price, without asking again, once the bid is";
  return [
    stop_loss ? `Stop-loss: ${sells} ${stop_loss} ${quote} or less.` : "No stop-loss.",
    take_profit ? `Take-profit: ${sells} ${take_profit} ${quote} or more.` : "No take-profit.",
  ].join("\n");
}

export function outcomeText({ pair, state, filled, cost, base_fee, quote_fee, problem }: Order): string {
  const { base, quote } = currenciesOf(pair);
  const fees = [`${quote_fee} ${quote}`, `${base_fee} ${base}`].filter((fee) => !fee.startsWith("0 ")).join(" and ");
  const done = filled === "0" ? "nothing filled" : `${filled} ${base} for ${cost} ${quote}${fees && `, fee ${fees}`}`;
  return {
    sending:
      "Not confirmed: it may or may not have reached the exchange. paw is looking for it, and will not resend it",
    open: `Open, with ${done} so far`,
    filled: `Filled: ${done}`,
    canceled: `Canceled, with ${done}`,
    failed: `Not placed: ${problem?.replace(/\.$/, "")}`,
  }[state];
}

export function orderText(order: Order): string {
  const { id, mode, cause, position } = order;
  const purpose = position && position !== id ? ` (${cause ?? "sale"} of position ${position})` : "";
  return `${mode === "live" ? "Live" : "Paper"} order ${id}${purpose}: ${termsText(order)}. ${outcomeText(order)}.`;
}

export function holdingText(holding: Holding): string {
  const { id, mode, pair, state, held, entry, stop_loss, take_profit, realized, problem } = holding;
  const { base, quote } = currenciesOf(pair);
  const facts = [
    `${state}, holds ${held} ${base}`,
    entry && `entry ${entry} ${quote}`,
    state !== "closed" && `stop-loss ${stop_loss ?? "none"}, take-profit ${take_profit ?? "none"}`,
    realized !== "0" && `realized ${realized} ${quote}`,
  ];
  const title = `${mode === "live" ? "Live" : "Paper"} position ${id} in ${pair}`;
  return `${title}: ${facts.filter(Boolean).join(", ")}.${problem ? ` ${problem}` : ""}`;
}

export const shortOf = ({ currency, free }: Balance, needed: string): string =>
  `The order needs ${needed} ${currency}, and ${free} is free.`;
