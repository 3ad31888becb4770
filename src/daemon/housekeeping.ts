import type { MessageBus } from "../bus/message-bus.ts";
import { buryStranded } from "../channels/stranded.ts";
import { StoreUnavailableError } from "../contracts/errors.ts";
import type { Log } from "../contracts/log.ts";
import type { Registry } from "../contracts/registry.ts";
import { errorMessage } from "../kit/errors.ts";
import { DAY, HOUR, SECOND, sleep } from "../kit/time.ts";
import type { Database } from "../store/database.ts";
import { prune } from "../store/prune.ts";
import { saveState } from "../store/state.ts";

const TICK_MS = 2 * SECOND;

/** Prunes old rows every hour. During an outage it tries a small write, so that an idle paw notices the end of it. */
export async function keepHouse(
  db: Database,
  bus: MessageBus,
  registry: Registry,
  retentionDays: number,
  log: Log,
  signal: AbortSignal,
): Promise<void> {
  let nextPruning = Date.now() + 5 * TICK_MS;
  for (await sleep(TICK_MS, signal); !signal.aborted; await sleep(TICK_MS, signal)) {
    try {
      if (db.outage) await db.write((tx) => saveState(tx, "core", "probe", Date.now()));
      if (Date.now() < nextPruning) continue;
      nextPruning = Date.now() + HOUR;
      const before = Date.now() - retentionDays * DAY;
      await buryStranded(db, bus, signal);
      await prune(db, before, signal);
      for (const pruneOwn of registry.hooks("prune")) await db.write((tx) => pruneOwn(tx, before));
    } catch (error) {
      if (!(error instanceof StoreUnavailableError)) log.error(`pruning failed: ${errorMessage(error)}`);
    }
  }
}
