import { errorMessage } from "../../kit/errors.ts";
import { backoff, MINUTE, SECOND, sleep } from "../../kit/time.ts";
import type { Desk } from "./desk.ts";
import type { Quote } from "./exchange.ts";
import { trigger, unwind } from "./exits.ts";
import { isWatched, locked, openPositions, unfinishedOrders } from "./records.ts";
import type { Order, Position } from "./types.ts";

/** An owner is told once something has failed in this many rounds running. */
const PATIENCE = 3;

/** Follows unfinished orders and carries out exits, with no model. All that it acts on is in the store. */
export class Watcher {
  /** By order or position. They only space out attempts and notices, so a restart may lose them. */
  readonly #failures = new Map<string, { count: number; retryAt: number }>();
  readonly #everyMs: number;

  constructor(private readonly desk: Desk) {
    this.#everyMs = desk.host.config.trading.poll_seconds * SECOND;
  }

  async run(signal: AbortSignal): Promise<void> {
    for (; !signal.aborted; await sleep(this.#everyMs, signal)) {
      await this.#round(signal).catch((error) =>
        this.desk.host.log.warn(`exits were not checked: ${errorMessage(error)}`),
      );
    }
  }

  async #round(signal: AbortSignal): Promise<void> {
    const { store } = this.desk.host;
    // All at once, or each slow answer would hold up the exits.
    await Promise.all((await unfinishedOrders(store)).map((order) => this.#follow(order)));
    const quotes = new Map<string, Promise<Quote>>();
    for (const position of await openPositions(store)) {
      if (!signal.aborted && isWatched(position)) await this.#tend(position, quotes);
    }
  }

  async #follow(order: Order): Promise<void> {
    const key = `order ${order.id}`;
    try {
      await this.desk.refresh(order, true);
      this.#failures.delete(key);
    } catch (error) {
      if (this.#fail(key) < PATIENCE) return;
      await this.#report("trade_orders", order, `paw cannot follow ${order.mode} order ${order.id}.`, error);
    }
  }

  async #tend(read: Position, quotes: Map<string, Promise<Quote>>): Promise<void> {
    const { desk } = this;
    const { id, mode, pair } = read;
    let position = read;
    try {
      const { exchange } = desk.brokerFor(position);
      if (position.state === "open") {
        const quote = quotes.get(mode + pair) ?? exchange.quote(pair);
        quotes.set(mode + pair, quote);
        position = await trigger(desk, position, (await quote).bid);
        this.#failures.delete(id);
        if (position.problem) position = await this.#recovered(position);
      }
      if (position.state !== "closing" || Date.now() < (this.#failures.get(id)?.retryAt ?? 0)) return;
      const order = await unwind(desk, position);
      if (order?.state === "failed") throw new Error(order.problem ?? "");
      // A market order that finds no buyer ends with nothing filled, and is not to be repeated in every round.
      if (order?.state === "canceled" && order.filled === "0") throw new Error("the exchange filled none of it");
      this.#failures.delete(id);
    } catch (error) {
      const closing = position.state === "closing";
      if (this.#fail(id) < PATIENCE && !closing) return;
      const what = closing ? `carry out the ${position.cause}` : "watch the exits";
      await this.#report(
        "trade_positions",
        position,
        `paw cannot ${what} of ${mode} position ${id} in ${pair}.`,
        error,
      );
    }
  }

  #fail(key: string): number {
    const count = (this.#failures.get(key)?.count ?? 0) + 1;
    this.#failures.set(key, { count, retryAt: Date.now() + backoff(count, this.#everyMs, MINUTE) });
    return count;
  }

  /** Says it once, however long it lasts. */
  async #report(table: string, { id, problem: known }: Order | Position, what: string, error: unknown): Promise<void> {
    if (known) return;
    const { desk } = this;
    const problem = errorMessage(error).replace(/\.?$/, ".");
    desk.host.log.warn(`${what} ${problem}`);
    await locked(desk.host.store, async (tx) => {
      const unfinished = "state IN ('sending', 'open', 'closing')";
      const first = await tx.run(
        `UPDATE ${table} SET problem = ? WHERE id = ? AND problem IS NULL AND ${unfinished}`,
        problem,
        id,
      );
      if (first) await desk.tell(tx, id, `${what} ${problem} It keeps trying.`);
      desk.host.changed(tx);
    });
  }

  #recovered(position: Position): Promise<Position> {
    const { id, mode } = position;
    const { desk } = this;
    return locked(desk.host.store, async (tx) => {
      await tx.run("UPDATE trade_positions SET problem = NULL WHERE id = ?", id);
      await desk.tell(tx, id, `The exits of ${mode} position ${id} are watched again.`);
      desk.host.changed(tx);
      return { ...position, problem: null };
    });
  }
}
