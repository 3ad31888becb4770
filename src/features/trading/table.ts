import type { Erasure } from "../../contracts/feature.ts";
import type { Tx } from "../../contracts/store.ts";

export const migrations = [
  `CREATE TABLE trade_orders (
     id TEXT PRIMARY KEY,
     client_id TEXT NOT NULL UNIQUE,
     mode TEXT NOT NULL,
     venue TEXT NOT NULL,
     pair TEXT NOT NULL,
     side TEXT NOT NULL,
     amount TEXT,
     spend TEXT,
     limit_price TEXT,
     position TEXT,
     cause TEXT,
     rate TEXT,
     usd TEXT NOT NULL,
     day TEXT NOT NULL,
     state TEXT NOT NULL,
     exchange_id TEXT,
     filled TEXT NOT NULL,
     cost TEXT NOT NULL,
     base_fee TEXT NOT NULL,
     quote_fee TEXT NOT NULL,
     problem TEXT,
     asker TEXT,
     api_chat TEXT,
     untold_turn TEXT,
     created_at BIGINT NOT NULL,
     updated_at BIGINT NOT NULL
   );
   CREATE INDEX trade_orders_state ON trade_orders (state);
   CREATE INDEX trade_orders_position ON trade_orders (position);
   CREATE INDEX trade_orders_day ON trade_orders (day);
   CREATE TABLE trade_positions (
     id TEXT PRIMARY KEY,
     mode TEXT NOT NULL,
     venue TEXT NOT NULL,
     pair TEXT NOT NULL,
     stop_loss TEXT,
     take_profit TEXT,
     state TEXT NOT NULL,
     cause TEXT,
     problem TEXT,
     created_at BIGINT NOT NULL
   );
   CREATE INDEX trade_positions_state ON trade_positions (state, created_at);`,
];

/** The trades are the account's, so they stay, and their exits hold. */
export async function erasePerson(tx: Tx, { user }: Erasure): Promise<void> {
  await tx.run("UPDATE trade_orders SET asker = NULL, api_chat = NULL WHERE asker = ?", user);
}

/** Whatever moved money is kept for good. */
export async function prune(tx: Tx, before: number): Promise<void> {
  await tx.run("DELETE FROM trade_orders WHERE state = 'failed' AND updated_at < ?", before);
  // A position has the id of its buy.
  await tx.run("DELETE FROM trade_positions WHERE state = 'closed' AND id NOT IN (SELECT id FROM trade_orders)");
}
