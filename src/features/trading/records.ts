import { holdLock, type Param, type Reader, type Store, type Tx } from "../../contracts/store.ts";
import { Decimal, rounded, sum } from "./decimal.ts";
import { type Book, type Holding, isUnfinished, type Order, type Position } from "./types.ts";

const ORDER = `id, client_id, mode, venue, pair, side, amount, spend, limit_price, position, cause, rate, usd, day,
  state, exchange_id, filled, cost, base_fee, quote_fee, problem, created_at, updated_at`;

/** Every change to orders and positions is made under one lock, which holds for all nodes. SQLite has one writer. */
export const locked = <T>(store: Store, change: (tx: Tx) => Promise<T>): Promise<T> =>
  store.write(async (tx) => {
    await holdLock(tx, "trading");
    return change(tx);
  });

type Table = "trade_orders" | "trade_positions";

export async function insert(tx: Tx, table: Table, row: Record<string, Param>): Promise<void> {
  const names = Object.keys(row);
  await tx.run(`INSERT INTO ${table} (${names}) VALUES (${names.map(() => "?")})`, ...Object.values(row));
}

export async function update(tx: Tx, table: Table, id: string, changes: Record<string, Param>): Promise<void> {
  const assignments = Object.keys(changes).map((name) => `${name} = ?`);
  await tx.run(`UPDATE ${table} SET ${assignments} WHERE id = ?`, ...Object.values(changes), id);
}

const orders = (reader: Reader, clause: string, ...params: Param[]): Promise<Order[]> =>
  reader.all(`SELECT ${ORDER} FROM trade_orders ${clause}`, ...params);

export async function getOrder(reader: Reader, id: string): Promise<Order> {
  const [order] = await orders(reader, "WHERE id = ?", id);
  if (!order) throw new Error(`There is no order ${id}. trade_history lists them.`);
  return order;
}

export const ordersIn = (reader: Reader, { mode, venue }: Book): Promise<Order[]> =>
  orders(reader, "WHERE mode = ? AND venue = ?", mode, venue);

export const ordersOf = (reader: Reader, position: string): Promise<Order[]> =>
  orders(reader, "WHERE position = ? ORDER BY created_at", position);

export const unfinishedOrders = (reader: Reader): Promise<Order[]> =>
  orders(reader, "WHERE state IN ('sending', 'open') ORDER BY created_at");

export const latestOrders = (reader: Reader, limit: number): Promise<Order[]> =>
  orders(reader, "ORDER BY state IN ('sending', 'open') DESC, created_at DESC LIMIT ?", limit);

/** Those whose outcome the turn that placed them was never told, as after a crash. */
export const untoldOrders = (reader: Reader, turn: string): Promise<Order[]> =>
  orders(reader, "WHERE untold_turn = ? AND state <> 'failed'", turn);

export async function getPosition(reader: Reader, id: string): Promise<Position> {
  const position = await reader.get<Position>("SELECT * FROM trade_positions WHERE id = ?", id);
  if (!position) throw new Error(`There is no position ${id}. trade_positions lists them.`);
  return position;
}

export const openPositions = (reader: Reader): Promise<Position[]> =>
  reader.all("SELECT * FROM trade_positions WHERE state IN ('open', 'closing') ORDER BY created_at");

export const closedPositions = (reader: Reader, limit: number): Promise<Position[]> =>
  reader.all("SELECT * FROM trade_positions WHERE state = 'closed' ORDER BY created_at DESC LIMIT ?", limit);

/** Whether paw has promised to sell it. */
export const isWatched = ({ state, stop_loss, take_profit }: Position): boolean =>
  state === "closing" || Boolean(stop_loss || take_profit);

export function holdingFrom(position: Position, its: Order[]): Holding {
  const total = (side: Order["side"], key: "filled" | "cost" | "base_fee" | "quote_fee"): Decimal =>
    sum(its.filter((order) => order.side === side).map((order) => order[key]));
  const bought = total("buy", "filled").minus(total("buy", "base_fee"));
  const sold = total("sell", "filled").plus(total("sell", "base_fee"));
  const paid = total("buy", "cost").plus(total("buy", "quote_fee"));
  const got = total("sell", "cost").minus(total("sell", "quote_fee"));
  if (bought.lte("0")) return { ...position, held: "0", entry: null, realized: "0" };
  const realized = rounded(got.minus(paid.times(sold).div(bought)));
  return { ...position, held: bought.minus(sold).toFixed(), entry: rounded(paid.div(bought)), realized };
}

export const holdingOf = async (reader: Reader, position: Position): Promise<Holding> =>
  holdingFrom(position, await ordersOf(reader, position.id));

export const holdingsOf = (reader: Reader, positions: Position[]): Promise<Holding[]> =>
  Promise.all(positions.map((position) => holdingOf(reader, position)));

/** What a position holds that no order is already selling. */
export function unsold(position: Position, its: Order[]): Decimal {
  const selling = its.filter((order) => order.side === "sell" && isUnfinished(order));
  const promised = sum(selling.map(({ amount, filled }) => Decimal(amount ?? "0").minus(filled)));
  return Decimal(holdingFrom(position, its).held).minus(promised);
}
