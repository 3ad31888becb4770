import { modelHint } from "../../config/hints.ts";
import type { LoadedConfig } from "../../config/load.ts";
import { sandboxFor } from "../../config/sandbox.ts";
import { type Agents, createAgents } from "../agent/agents.ts";
import { Eraser } from "../bus/eraser.ts";
import { queueTurn } from "../bus/errands.ts";
import { JobQueue } from "../bus/jobs.ts";
import { queuesOf } from "../bus/queues.ts";
import { StoredMailbox } from "../channels/mailbox.ts";
import { toolNamesOf } from "../contracts/catalog.ts";
import type { Host } from "../contracts/host.ts";
import { Registry } from "../contracts/registry.ts";
import { errorMessage } from "../kit/errors.ts";
import type { Sandbox } from "../kit/sandbox/index.ts";
import { conversations } from "../store/conversations.ts";
import { storedFiles } from "../store/files.ts";
import { historyReaders } from "../store/history.ts";
import { scopedState, transcriptScope } from "../store/state.ts";
import { isWaiting, resolveWait } from "../store/waits.ts";
import type { Core } from "./core.ts";
import { keepHouse } from "./housekeeping.ts";
import { healthOf, statusOf } from "./status.ts";

type SharedHost = Omit<Host, "log" | "changed" | "lasting" | "onEvent" | "exclusively">;

/** The agents and features of one reading of the config. A turn ends under the edition that it began in. */
export class Edition {
  readonly registry = new Registry();
  readonly agents: Agents;
  readonly jobs: JobQueue;
  readonly #sandbox: Sandbox;
  readonly #retiring = new AbortController();
  readonly #subscriptions: (() => void)[] = [];
  #phase: "setup" | "ready" | "current" | "replaced" = "setup";
  #services: Promise<unknown> | undefined;

  private constructor(
    private readonly core: Core,
    readonly loaded: LoadedConfig,
  ) {
    const { catalog, store, bus, network, logs } = core;
    const { config, home } = loaded;
    const { registry } = this;
    this.#sandbox = sandboxFor(loaded, process.env);
    this.jobs = new JobQueue(bus, registry.jobs);
    const shared = { config, home, setupHint: modelHint(loaded, catalog), network, sandbox: this.#sandbox };
    this.agents = createAgents(
      { config, store, files: storedFiles(store), bus, registry },
      catalog.backends,
      (name) => ({
        ...shared,
        log: logs(name),
        stateOf: (transcript) => scopedState(store, transcriptScope(transcript)),
      }),
    );
  }

  /** Sets every feature up. Nothing of it acts until `takeOver`. */
  static async build(core: Core, loaded: LoadedConfig): Promise<Edition> {
    const edition = new Edition(core, loaded);
    const shared = edition.#sharedHost();
    try {
      for (const feature of core.catalog.features) {
        edition.registry.add(await feature.setup(edition.#hostFor(feature.name, shared)), feature.name);
      }
    } catch (error) {
      await edition.close();
      throw error;
    }
    edition.#phase = "ready";
    return edition;
  }

  /** From now on, arriving messages, reports and events are this edition's. */
  takeOver(previous: Edition | undefined): void {
    const { bus, intake } = this.core;
    const { registry } = this;
    if (previous) previous.#phase = "replaced";
    this.#phase = "current";
    intake.follow(this.loaded.config, registry);
    bus.redactor.filters = registry.hooks("redact");
    bus.onReport = async (report, tx) => {
      for (const concluded of registry.hooks("concluded")) await concluded(report, tx);
    };
  }

  publicUrls(): string[] {
    const learnt = this.registry.hooks("publicUrl").map((publicUrl) => publicUrl());
    return [this.loaded.config.server.public_url, ...learnt].filter((url) => url !== undefined);
  }

  startServices(): void {
    const { signal } = this.#retiring;
    const log = this.core.logs("paw");
    const services = [
      keepHouse(this.core.store, this.core.bus, this.registry, this.loaded.config.store.retention_days, log, signal),
      ...this.registry.hooks("service").map((service) => service(signal)),
    ];
    this.#services = Promise.all(
      services.map((service) => service.catch((error) => log.error(`a service ended: ${errorMessage(error)}`))),
    );
  }

  async stopServices(): Promise<void> {
    this.#retiring.abort();
    await this.#services;
  }

  /** Once its last turn has ended. */
  async close(): Promise<void> {
    await Promise.allSettled([this.agents.close(), ...this.registry.hooks("close").map((close) => close())]);
    for (const unsubscribe of this.#subscriptions) unsubscribe();
  }

  #hostFor(feature: string, shared: SharedHost): Host {
    const { bus, cluster, lasting, logs } = this.core;
    return {
      ...shared,
      log: logs(feature),
      changed(tx) {
        const emit = (): void => bus.emit({ type: "changed", feature });
        return tx ? tx.afterCommit(emit) : emit();
      },
      lasting<T>(create: () => T): T {
        if (!lasting.has(feature)) lasting.set(feature, create());
        return lasting.get(feature) as T;
      },
      onEvent: (listener) => {
        if (this.#phase !== "setup") return bus.on("event", listener);
        const unsubscribe = bus.on("event", (event) => this.#phase === "current" && listener(event));
        this.#subscriptions.push(unsubscribe);
        return unsubscribe;
      },
      exclusively: (name, signal, work) =>
        cluster.exclusively(`${feature}:${name}`, signal, (hold) => work(hold.signal)),
    };
  }

  #sharedHost(): SharedHost {
    const { core, registry, agents, jobs } = this;
    const { catalog, store, bus, intake, channels, settings } = core;
    const { config, home, file, environment, redactor } = this.loaded;
    const eraser = new Eraser(bus, catalog.features);
    return {
      config,
      home,
      configFile: file,
      environment,
      network: core.network,
      sandbox: this.#sandbox,
      store,
      files: storedFiles(store),
      stopping: core.stopping,
      conversations: {
        ...conversations,
        ...historyReaders((text) => redactor.redact(text)),
        erase: (...which) => eraser.transcript(...which),
      },
      erasePerson: (tx, user) => eraser.person(tx, user),
      health: () => healthOf(core),
      status: (reader = store) => statusOf(core, config, reader),
      redact: (text) => redactor.redact(text),
      conceal: (secret) => redactor.add(secret),
      emit: (event) => bus.emit(event),
      publicUrls: () => this.publicUrls(),
      commands: () => registry.commands,
      routes: () => registry.routes,
      unusedFeatures: () => registry.unused(),
      mailbox: (name) => new StoredMailbox(name, store, bus, intake),
      download: (name, ...file) => channels.get(name).download(...file),
      switchChannel: (name, on) => channels.switch(name, on),
      reload: () => settings.reload(),
      configText: () => settings.configText(),
      editConfig: (edits) => settings.editConfig(edits),
      replaceConfig: (text, expected) => settings.replaceConfig(text, expected),
      send: (tx, message) => bus.publishOutbound(tx, message),
      queueTurn: (tx, order) => queueTurn(tx, bus, order),
      queueJob: (tx, job) => jobs.queue(tx, job),
      resolveWait: (tx, ...answer) => resolveWait(tx, bus.lanes, ...answer),
      queues: queuesOf(bus, config),
      isWaiting,
      tools: agents.tools,
      toolNames: toolNamesOf(catalog),
      kinds: { adapters: catalog.adapters, providers: catalog.providers },
      ask: agents.ask,
      embed: agents.embed,
      spend: agents.spend,
      summarise: agents.summarise,
      stopTurn: agents.stopTurn,
    };
  }
}
