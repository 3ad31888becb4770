// Features on a real bus with no workers, and a way to make two of their transactions overlap.
import { vi } from "vitest";
import { turnStopper } from "../../src/agent/stop.ts";
import { queueTurn } from "../../src/bus/errands.ts";
import { MessageBus } from "../../src/bus/message-bus.ts";
import { catalog } from "../../src/catalog.ts";
import { Redactor } from "../../src/kit/redactor.ts";
import { conversations } from "../../src/store/conversations.ts";
import { Lanes } from "../../src/store/lanes.ts";
import { open, recordingLog } from "../store/rig.ts";
import { scratch, until } from "../support/util.ts";

export async function openHost(url, limits = {}) {
  const [store, log] = [await open({ url }, catalog.features), recordingLog()];
  const bus = new MessageBus(new Lanes(store, log), new Redactor(), log);
  const config = {
    timezone: "UTC",
    owners: ["irc:own"],
    routes: [],
    agents: { default: { model: "local/any" } },
    channels: { irc: { access: "pairing", allow: [], allow_chats: [] } },
    limits,
  };
  return {
    config,
    store,
    bus,
    conversations,
    home: scratch(),
    environment: new Map(),
    toolNames: [],
    changed() {},
    redact: (text) => text,
    queueJob: async () => {},
    queueTurn: (tx, order) => queueTurn(tx, bus, order),
    send: (tx, message) => bus.publishOutbound(tx, message),
    stopTurn: turnStopper(config, bus, { commands: [] }),
  };
}

/**
 * Starts `second` while the transaction of `first` is about to commit, and commits once `second` has ended or waits
 * for a lock. Resolves to what each gave, or to its error's message.
 */
export async function overlap({ store }, first, second) {
  const outcome = (work) => work().catch(({ message }) => message);
  const isBlocked = () =>
    store.get("SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'");
  let later = null;
  let ended = false;
  vi.spyOn(store, "write").mockImplementationOnce((change) =>
    store.write(async (tx) => {
      const value = await change(tx);
      later ??= outcome(second).finally(() => {
        ended = true;
      });
      await until("the second to end or wait", () => ended || isBlocked());
      return value;
    }),
  );
  return [await outcome(first), await later];
}
