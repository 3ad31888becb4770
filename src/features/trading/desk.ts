import { randomUUID } from "node:crypto";
import { finalMessage } from "../../contracts/message.ts";
import type { Tx } from "../../contracts/store.ts";
import type { Turn } from "../../contracts/turn.ts";
import { errorMessage } from "../../kit/errors.ts";
import { randomCode } from "../../kit/secret.ts";
import { escapeMarkdown } from "../../kit/text.ts";
import { MINUTE } from "../../kit/time.ts";
import { API_OWNER, ownerChats } from "../access/api.ts";
import { during, record } from "../audit/api.ts";
import { type Broker, UNFILLED } from "./broker.ts";
import { checkCaps, today } from "./caps.ts";
import { REQUEST_MS } from "./ccxt.ts";
import { Decimal } from "./decimal.ts";
import { Exchange, ExchangeFailure } from "./exchange.ts";
import { LiveBroker } from "./live.ts";
import { PaperBroker } from "./paper.ts";
import { getOrder, getPosition, holdingFrom, insert, locked, ordersOf, unsold, update } from "./records.ts";
import { type TradingHost, venueOf } from "./settings.ts";
import { type Book, type Exits, type Fill, isUnfinished, type Mode, type Order, type Terms } from "./types.ts";
import { orderText } from "./wording.ts";

/** An order that cannot be found after this long never arrived: its request has ended, and its signature expired. */
export const LOST_AFTER_MS = 3 * MINUTE;
const ID_LENGTH = 8;

/** An order that is still to be stored. A buy has `exits`, and opens a position. */
export interface Plan extends Pick<Order, "position" | "cause" | "rate" | "usd"> {
  terms: Terms;
  exits?: Exits;
}

export class AlreadySelling extends Error {}

/** Takes orders from stored to finished. Any node may do any step, and an order is sent once at most. */
export class Desk {
  /** The one that new orders go to. */
  readonly broker: Broker;
  readonly #brokers: Record<Mode, Broker>;

  constructor(readonly host: TradingHost) {
    const { trading } = host.config;
    const venue = venueOf(trading);
    this.#brokers = {
      paper: new PaperBroker({ mode: "paper", venue }, new Exchange(trading, host, false), host.store),
      live: new LiveBroker({ mode: "live", venue }, new Exchange(trading, host, true)),
    };
    this.broker = this.#brokers[trading.mode];
  }

  /** What was approved while live is still carried out after a switch to paper. */
  brokerFor({ mode, venue }: Book): Broker {
    if (venue !== this.broker.book.venue) throw new Error(`It is on ${venue}, which is no longer the one configured.`);
    return this.#brokers[mode];
  }

  /** Throws only when nothing was stored. Without a `turn` it is an exit, of which an owner is told. */
  async place(broker: Broker, plan: Plan, turn?: Turn): Promise<Order> {
    const order = await locked(this.host.store, (tx) => this.#store(tx, broker, plan, turn));
    const announce = !turn;
    try {
      // A node that was frozen must not send what another has given up on.
      if (Date.now() - order.created_at > REQUEST_MS) throw new ExchangeFailure("it could not be sent in time", true);
      const placed = await this.#apply(order, await broker.place(order), announce);
      const isDue = placed.state === "open" && placed.exchange_id !== null;
      return isDue ? await this.refresh(placed, announce).catch(() => placed) : placed;
    } catch (error) {
      const harmless = error instanceof ExchangeFailure && (error.harmless || order.mode === "paper");
      if (harmless) return this.giveUp(order, error.message, false).catch(() => order);
      this.host.log.warn(`order ${order.id} is not confirmed: ${errorMessage(error)}`);
      return this.refresh(order, announce).catch(() => order);
    }
  }

  async refresh(order: Order, announce: boolean): Promise<Order> {
    const overdue = Date.now() - order.created_at > LOST_AFTER_MS;
    const fill = await this.brokerFor(order).find(order);
    if (fill) return this.#apply(order, fill, announce);
    return overdue ? this.giveUp(order, "it never reached the exchange", announce) : order;
  }

  async cancel(order: Order): Promise<Order> {
    return this.#apply(order, await this.brokerFor(order).cancel(order), false);
  }

  /** Does nothing to an order that has been found meanwhile. */
  giveUp(order: Order, problem: string, announce: boolean): Promise<Order> {
    return this.#apply(order, { ...UNFILLED, state: "failed", problem }, announce);
  }

  /** In private, to the owner who placed that order, or else to another. */
  async tell(tx: Tx, order: string, text: string): Promise<void> {
    const { host } = this;
    const placed = await tx.get<{ asker: string | null; api_chat: string | null }>(
      "SELECT asker, api_chat FROM trade_orders WHERE id = ?",
      order,
    );
    const owners = await ownerChats(tx, host.config);
    const owner = owners.find(({ user }) => user === placed?.asker) ?? owners[0];
    const to = owner?.to ?? (placed?.api_chat ? { channel: API_OWNER.channel, chat: placed.api_chat } : undefined);
    if (to) await host.send(tx, finalMessage(to, escapeMarkdown(text)));
  }

  async audit(tx: Tx, action: string, subject: string, detail: string, turn?: Turn): Promise<void> {
    await record(tx, { kind: "trade", action, subject, detail, ...(turn ? during(turn) : { actor: "paw" }) });
    this.host.changed(tx);
  }

  async #store(tx: Tx, broker: Broker, { terms, exits, ...plan }: Plan, turn?: Turn): Promise<Order> {
    const [id, now, day] = [randomCode(ID_LENGTH), Date.now(), today(this.host)];
    if (plan.position === null) await checkCaps(this.host, tx, broker.book.mode, plan.usd, day);
    else if (unsold(await getPosition(tx, plan.position), await ordersOf(tx, plan.position)).lt(terms.amount ?? "0")) {
      throw new AlreadySelling(`Position ${plan.position} is already being sold.`);
    }
    await broker.admit?.(tx, terms);
    const order: Order = {
      ...{ id, ...broker.book, ...terms, ...plan, ...UNFILLED, state: "sending", day },
      // 32 hex digits are within what the large exchanges take.
      client_id: randomUUID().replaceAll("-", ""),
      position: exits ? id : plan.position,
      created_at: now,
      updated_at: now,
    };
    const from = turn?.message.from;
    const api_chat = from?.channel === API_OWNER.channel ? from.chat : null;
    await insert(tx, "trade_orders", {
      ...order,
      asker: turn?.caller.id ?? null,
      api_chat,
      untold_turn: turn?.id ?? null,
    });
    if (exits) {
      await insert(tx, "trade_positions", {
        id,
        ...broker.book,
        pair: terms.pair,
        ...exits,
        state: "open",
        created_at: now,
      });
    }
    await this.audit(
      tx,
      "ordered",
      id,
      `${order.mode} on ${order.venue}: ${JSON.stringify({ ...terms, ...exits })}`,
      turn,
    );
    return order;
  }

  #apply({ id }: Order, fill: Fill, announce: boolean): Promise<Order> {
    return locked(this.host.store, async (tx) => {
      const before = await getOrder(tx, id);
      if (!advances(before, fill)) return before;
      // One that is given up keeps its worth, since it may yet be found open.
      const usd =
        isUnfinished(fill) || fill.state === "failed"
          ? before.usd
          : Decimal(fill.cost)
              .times(before.rate ?? "0")
              .toFixed();
      const changes = { ...fill, usd, updated_at: Date.now() };
      await update(tx, "trade_orders", id, changes);
      const order = { ...before, ...changes };
      await this.audit(tx, order.state === "open" ? "placed" : order.state, id, orderText(order));
      if (before.state === "failed") await update(tx, "trade_positions", id, { state: "open" });
      if (order.position) await closeIfEmpty(tx, order.position);
      // That an exit is on its way is no news, and neither is each part of a fill.
      const isNews = order.state !== "open" || (before.state === "sending" && !order.cause);
      if (announce && isNews) await this.tell(tx, order.position ?? id, orderText(order));
      return order;
    });
  }
}

/** Answers may come out of order, from two nodes. An order only ever moves forward. */
function advances(order: Order, fill: Fill): boolean {
  if (fill.state === "failed") return order.state === "sending";
  // The exchange has it after all, as when the node that sent it was frozen.
  if (order.state === "failed") return fill.exchange_id !== null;
  if (!isUnfinished(order) || Decimal(fill.filled).lt(order.filled)) return false;
  return fill.state !== order.state || fill.filled !== order.filled;
}

async function closeIfEmpty(tx: Tx, id: string): Promise<void> {
  const orders = await ordersOf(tx, id);
  const { held } = holdingFrom(await getPosition(tx, id), orders);
  if (orders.some(isUnfinished) || Decimal(held).gt("0")) return;
  await update(tx, "trade_positions", id, { state: "closed", problem: null });
}
