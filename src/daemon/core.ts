import type { MessageBus } from "../bus/message-bus.ts";
import type { Channels } from "../channels/channels.ts";
import type { Intake } from "../channels/intake.ts";
import type { Catalog } from "../contracts/catalog.ts";
import type { Host } from "../contracts/host.ts";
import type { Log } from "../contracts/log.ts";
import type { Network } from "../kit/network.ts";
import type { Cluster } from "../store/cluster.ts";
import type { Database } from "../store/database.ts";

/** The parts that last as long as the process. An `Edition` has those that a reload replaces. */
export interface Core {
  catalog: Catalog;
  logs(part: string): Log;
  store: Database;
  cluster: Cluster;
  network: Network;
  bus: MessageBus;
  intake: Intake;
  channels: Channels;
  stopping: AbortSignal;
  /** What features keep across reloads, by their names. */
  lasting: Map<string, unknown>;
  settings: Pick<Host, "reload" | "configText" | "editConfig" | "replaceConfig"> & { problem: string | null };
}
