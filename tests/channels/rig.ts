// Real channels on a real store, with scripted adapters.
import { onTestFinished } from "vitest";
import { MessageBus } from "../../src/bus/message-bus.ts";
import { Account } from "../../src/channels/account.ts";
import { Channel } from "../../src/channels/channel.ts";
import { Intake } from "../../src/channels/intake.ts";
import { finalMessage } from "../../src/contracts/message.ts";
import { Registry } from "../../src/contracts/registry.ts";
import { Redactor } from "../../src/kit/redactor.ts";
import { untilAborted } from "../../src/kit/time.ts";
import { alone } from "../../src/store/cluster.ts";
import { newestDead } from "../../src/store/dead-letters.ts";
import { backlogs, Lanes } from "../../src/store/lanes.ts";
import { open, recordingLog } from "../store/rig.ts";
import { scratch, until } from "../support/util.ts";

export async function createChannels() {
  const store = await open({ home: scratch() });
  const log = recordingLog();
  const bus = new MessageBus(new Lanes(store, log), new Redactor(), log);
  const registry = new Registry();
  registry.add({ admit: async () => ({ role: "guest" }) });
  const services = { store, bus, cluster: alone, log, intake: new Intake({}, store, bus, registry) };
  const events = [];
  bus.on("event", (event) => events.push(event));

  /**
   * Starts a channel whose messages split at "|". `send` gets each attempt and its number from 1, and may throw.
   * `attempts` lists them as `{ id, to, replyTo, part, time }`.
   */
  function start({ name = "test", pace = true, limits = {}, send = () => {}, load = () => {}, ...rest } = {}) {
    const [attempts, contexts] = [[], []];
    const definition = {
      async load(_settings, context) {
        contexts.push(context);
        load();
        return {
          limits: { pace: [], resendSafeMs: 0, ...limits },
          run: () => Promise.resolve(context.health("connected")).then(() => untilAborted(context.signal)),
          render: ({ markdown }) => markdown.split("|").filter(Boolean),
          async send(delivery) {
            await send(delivery, attempts.push({ ...delivery, time: Date.now() }));
            return `ref${attempts.length}`;
          },
          ...rest,
        };
      },
    };
    const channel = new Channel(new Account(name, { type: "scripted", pace }, definition, services));
    channel.start();
    onTestFinished(() => channel.stop());
    return { channel, contexts, attempts, parts: () => attempts.map(({ part }) => part) };
  }

  return {
    store,
    bus,
    events,
    start,
    post: (markdown, to = {}, rest = {}) =>
      store.write((tx) => bus.publishOutbound(tx, finalMessage({ channel: "test", chat: "1", ...to }, markdown, rest))),
    drained: () => until("an empty outbox", async () => (await backlogs(store)).outbound === 0),
    dead: async () => (await newestDead(store, 9)).map(({ error }) => error),
    /** Brings a conversation's retry forward to now. */
    hurry: (id = "test:1") => store.write((tx) => bus.lanes.reschedule(tx, { kind: "send:test", id }, Date.now())),
  };
}
