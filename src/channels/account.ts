import type { MessageBus } from "../bus/message-bus.ts";
import type { Adapter, AdapterContext, AdapterDefinition, HookHandler } from "../contracts/adapter.ts";
import type { ChannelConfig } from "../contracts/config.ts";
import { SetupError, StoreUnavailableError } from "../contracts/errors.ts";
import type { Log } from "../contracts/log.ts";
import type { InboundMessage } from "../contracts/message.ts";
import type { Files, Store, Tx } from "../contracts/store.ts";
import { errorMessage } from "../kit/errors.ts";
import { ID_LENGTH } from "../kit/id.ts";
import type { Network } from "../kit/network.ts";
import { onAbort } from "../kit/time.ts";
import type { Cluster, Hold } from "../store/cluster.ts";
import { saveState, scopedState } from "../store/state.ts";
import type { Intake } from "./intake.ts";
import { StoredMailbox } from "./mailbox.ts";
import type { Generation } from "./supervisor.ts";

export interface ChannelServices {
  store: Store;
  files: Files;
  bus: MessageBus;
  intake: Intake;
  cluster: Cluster;
  network: Network;
  log: Log;
}

export interface LoadedAdapter {
  adapter: Adapter;
  hook?: HookHandler;
}

/** One configured account on one platform. It loads adapters for it, each joined to the intake. */
export class Account {
  #publishing: Promise<unknown> = Promise.resolve();

  constructor(
    readonly name: string,
    readonly settings: ChannelConfig,
    readonly definition: AdapterDefinition,
    readonly services: ChannelServices,
  ) {}

  /** Resolves once all that was published so far is committed or refused. */
  get published(): Promise<unknown> {
    return this.#publishing;
  }

  /** An adapter that is going to run gets the `hold` under which it does. */
  async load(generation: Generation, hold?: Hold): Promise<LoadedAdapter> {
    let hook: HookHandler | undefined;
    const context = await this.#context(generation, hold, (handler) => {
      hook = handler;
    });
    const adapter = await this.definition.load({ ...this.settings }, context).catch((error) => {
      throw error instanceof StoreUnavailableError ? error : new SetupError(`cannot load: ${errorMessage(error)}`);
    });
    generation.signal.throwIfAborted();
    return { adapter, hook };
  }

  async #context(
    { signal, health }: Generation,
    hold: Hold | undefined,
    serve: AdapterContext["serve"],
  ): Promise<AdapterContext> {
    const { store, files, bus, intake, cluster, network, log } = this.services;
    // The type is part of the scope, so that a name reused for another platform inherits nothing.
    const scope = `${this.settings.type}:${this.name}`;
    const stored = await scopedState(store, "cursor").get(scope);
    let cursor = typeof stored === "string" ? stored : undefined;
    let failure: unknown;

    const commit = async (messages: InboundMessage[], next: string | undefined): Promise<void> => {
      signal.throwIfAborted();
      const moved = next !== undefined && next !== cursor;
      if (messages.length === 0 && !moved) return;
      // After a failure the cursor stays put for this generation, or it would skip what was not stored.
      if (moved && failure) throw failure;
      const alongside = async (tx: Tx): Promise<void> => {
        await hold?.fence(tx);
        if (moved) await saveState(tx, "cursor", scope, next);
      };
      await intake.accept(messages, alongside).catch((error) => {
        failure = error;
        throw error;
      });
      cursor = next ?? cursor;
    };
    return {
      channel: this.name,
      signal,
      health,
      log,
      network,
      files,
      state: scopedState(store, `channel:${scope}`),
      mailbox: new StoredMailbox(this.name, store, bus, intake),
      peers: {
        tell: (news) => cluster.tell("adapter", { channel: scope, news }),
        hear(listener) {
          const stopListening = cluster.hear("adapter", ({ channel, news }) => channel === scope && listener(news));
          onAbort(signal, stopListening);
        },
      },
      commands: intake.commands
        .filter(({ unlisted }) => !unlisted)
        .map(({ name, description }) => ({ name, description })),
      get cursor() {
        return cursor;
      },
      publish: (messages, next) => {
        const committed = this.#publishing.then(() => commit(messages, next));
        this.#publishing = committed.catch(() => {});
        return committed;
      },
      welcomes: (approach) => intake.welcomes(approach),
      // A delivery's id is its message's id, followed by the number of the part.
      undelivered: (id, why) => store.write((tx) => bus.undelivered(tx, id.slice(0, ID_LENGTH), why)),
      serve,
      conceal: (secret) => bus.redactor.add(secret),
    };
  }
}
