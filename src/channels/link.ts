import type { MessageBus } from "../bus/message-bus.ts";
import type { Adapter } from "../contracts/adapter.ts";
import type { Log } from "../contracts/log.ts";
import type { Store } from "../contracts/store.ts";
import type { Hold } from "../store/cluster.ts";
import type { Pacer } from "./pacer.ts";

/** What one channel's drafts and final messages share. */
export interface Link {
  channel: string;
  /** The newest one: a restart replaces it. */
  adapter(): Adapter;
  hold: Hold;
  pacer: Pacer;
  store: Store;
  bus: MessageBus;
  log: Log;
}
