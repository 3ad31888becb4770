// The only wiring: builds each part, hands it its neighbours, and takes them down again in reverse.

import { modelHint } from "../config/hints.ts";
import type { LoadedConfig } from "../config/load.ts";
import { sandboxFor } from "../config/sandbox.ts";
import { createAgents } from "./agent/agents.ts";
import { Eraser } from "./bus/eraser.ts";
import { queueTurn } from "./bus/errands.ts";
import { JobQueue } from "./bus/jobs.ts";
import { MessageBus } from "./bus/message-bus.ts";
import { Channel } from "./channels/channel.ts";
import { Intake } from "./channels/intake.ts";
import { type Catalog, toolNamesOf } from "./contracts/catalog.ts";
import { localUrl } from "./contracts/config.ts";
import { HttpError } from "./contracts/errors.ts";
import type { Host } from "./contracts/host.ts";
import type { Log } from "./contracts/log.ts";
import { Registry } from "./contracts/registry.ts";
import { keepHouse } from "./daemon/housekeeping.ts";
import { logEvent } from "./daemon/log.ts";
import { healthOf, statusOf } from "./daemon/status.ts";
import { homeToken, publishContact } from "./http/credentials.ts";
import { startServer } from "./http/server.ts";
import { errorMessage } from "./kit/errors.ts";
import { Network } from "./kit/network.ts";
import { randomToken, Secret } from "./kit/secret.ts";
import { SECOND } from "./kit/time.ts";
import { conversations } from "./store/conversations.ts";
import { storedFiles } from "./store/files.ts";
import { historyReaders } from "./store/history.ts";
import { lockHome } from "./store/home-lock.ts";
import { JOBS, Lanes, TURNS } from "./store/lanes.ts";
import { openDatabase } from "./store/open.ts";
import { scopedState } from "./store/state.ts";
import { isWaiting, resolveWait } from "./store/waits.ts";

/** How long running turns get to finish at shutdown. One that needs longer resumes at the next start. */
const TURN_GRACE_MS = 8 * SECOND;

export interface Daemon {
  bus: MessageBus;
  /** What the features have to say to the operator. */
  hints(): Promise<string[]>;
  stop(): Promise<void>;
}

type Undo = () => unknown;

export async function startDaemon(
  catalog: Catalog,
  loaded: LoadedConfig,
  logs: (part: string) => Log,
): Promise<Daemon> {
  const undos: Undo[] = [];
  const stop = async (): Promise<void> => {
    for (const undo of undos.splice(0).reverse()) await undo();
  };
  try {
    return { ...(await assemble(catalog, loaded, logs, (undo) => undos.push(undo))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function assemble(
  catalog: Catalog,
  loaded: LoadedConfig,
  logs: (part: string) => Log,
  onStop: (undo: Undo) => void,
): Promise<Omit<Daemon, "stop">> {
  const { home, redactor } = loaded;
  const log = logs("paw");
  onStop(lockHome(home));
  const { config } = loaded;
  config.server.token ??= homeToken(home);
  const tokens = [config.server.token, new Secret(randomToken())] as const;
  for (const token of tokens) redactor.add(token.reveal());

  const store = await openDatabase({
    home,
    url: config.store.url?.reveal(),
    features: catalog.features,
    asDaemon: true,
  });
  onStop(() => store.close());
  const network = new Network({ family: config.network.family });
  onStop(() => network.close());
  const sandbox = sandboxFor(loaded, process.env);
  const files = storedFiles(store);
  const lanes = new Lanes(store, log);
  const bus = new MessageBus(lanes, redactor, log);
  bus.on("event", (event) => logEvent(log, event));
  store.onOutageChange = (outage) => {
    if (outage) bus.emit({ type: "error", message: `No messages are acknowledged for now: ${outage}.` });
    else log.info("the store works again");
  };

  const registry = new Registry();
  bus.onReport = async (report, tx) => {
    for (const { concluded } of registry.features) await concluded?.(report, tx);
  };
  const intake = new Intake(config, store, bus, registry);
  const jobs = new JobQueue(bus, registry.jobs);
  const setupHint = modelHint(loaded, catalog);
  const agents = createAgents({ config, store, files, bus, registry }, catalog.backends, (name) => ({
    config,
    home,
    setupHint,
    network,
    sandbox,
    log: logs(name),
    state: scopedState(store, `backend:${name}`),
  }));

  const channels = new Map<string, Channel>();
  for (const [name, settings] of Object.entries(config.channels)) {
    const definition = catalog.adapters.find(({ type }) => type === settings.type);
    const services = { store, files, bus, intake, registry, network, log: logs(name) };
    if (definition) channels.set(name, new Channel(name, settings, definition, services));
  }
  const channel = (name: string): Channel => {
    const found = channels.get(name);
    if (!found) throw new HttpError(404, "There is no such channel.");
    return found;
  };

  const eraser = new Eraser(bus, catalog.features);
  const health: Host["health"] = () => healthOf(store, channels.values(), redactor);
  const host: Omit<Host, "log"> = {
    config,
    home,
    configFile: loaded.file,
    environment: loaded.environment,
    network,
    sandbox,
    store,
    files,
    conversations: {
      ...conversations,
      ...historyReaders((text) => redactor.redact(text)),
      erase: (...which) => eraser.transcript(...which),
    },
    erasePerson: (tx, user) => eraser.person(tx, user),
    health,
    status: (reader = store) => statusOf(config, reader, health()),
    redact: (text) => redactor.redact(text),
    conceal: (secret) => redactor.add(secret),
    emit: (event) => bus.emit(event),
    onEvent: (listener) => bus.on("event", listener),
    commands: () => registry.commands,
    routes: () => registry.features.flatMap(({ routes = [] }) => routes),
    unusedFeatures: () => registry.unused(),
    mailbox: (name) => channel(name).mailbox,
    download: (name, ...file) => channel(name).download(...file),
    send: (tx, message) => bus.publishOutbound(tx, message),
    queueTurn: (tx, order) => queueTurn(tx, bus, order),
    queueJob: (tx, job) => jobs.queue(tx, job),
    resolveWait: (tx, id, answer) => resolveWait(tx, lanes, id, answer),
    isWaiting,
    tools: agents.tools,
    toolNames: toolNamesOf(catalog),
    ask: agents.ask,
    embed: agents.embed,
    summarise: agents.summarise,
    stopTurn: agents.stopTurn,
  };
  for (const feature of catalog.features) {
    const parts = await feature.setup({ ...host, log: logs(feature.name) });
    registry.add(parts, feature.name);
    if (parts.redact) redactor.addFilter(parts.redact);
  }

  const server = await startServer({
    server: config.server,
    routes: host.routes(),
    isOwner: async (token) => tokens.some((own) => own.matches(token)) || registry.authenticate(token),
    hook: (name, call) => channel(name).hook(call),
    redact: (text) => redactor.redact(text),
    log,
  });
  onStop(() => server.close());
  onStop(publishContact(home, { url: localUrl(config.server), token: tokens[1].reveal() }));

  for (const each of channels.values()) each.start();
  onStop(() => Promise.all([...channels.values()].map((each) => each.stop())));
  onStop(() => Promise.allSettled([agents.close(), ...registry.features.map(({ close }) => close?.())]));
  const runners = [lanes.run(TURNS, agents.loop), ...(registry.jobs.length > 0 ? [lanes.run(JOBS, jobs)] : [])];
  onStop(() => Promise.all(runners.map((runner) => runner.stop(TURN_GRACE_MS))));

  const stopping = new AbortController();
  const { signal } = stopping;
  const services = [
    keepHouse(store, bus, registry, log, signal),
    ...registry.features.map(({ service }) => service?.(signal)),
  ];
  const ended = services.map((service) =>
    service?.catch((error) => log.error(`a service ended: ${errorMessage(error)}`)),
  );
  onStop(() => {
    stopping.abort();
    return Promise.all(ended);
  });

  return { bus, hints: async () => (await Promise.all(registry.features.map(({ hints }) => hints?.() ?? []))).flat() };
}
