// The wiring: builds the lasting parts, hands them an edition of the config, and takes them down again in reverse.

import type { LoadedConfig } from "../config/load.ts";
import { MessageBus } from "./bus/message-bus.ts";
import { Channels } from "./channels/channels.ts";
import { Intake } from "./channels/intake.ts";
import type { Catalog } from "./contracts/catalog.ts";
import { localUrl } from "./contracts/config.ts";
import type { Log } from "./contracts/log.ts";
import { Registry } from "./contracts/registry.ts";
import type { Core } from "./daemon/core.ts";
import { Edition } from "./daemon/edition.ts";
import { logEvent } from "./daemon/log.ts";
import { Reloader } from "./daemon/reloader.ts";
import type { AppOptions } from "./http/app.ts";
import { homeToken, publishContact } from "./http/credentials.ts";
import { startServer } from "./http/server.ts";
import { Network } from "./kit/network.ts";
import { randomToken, Secret } from "./kit/secret.ts";
import { atMost, SECOND } from "./kit/time.ts";
import { alone } from "./store/cluster.ts";
import { storedFiles } from "./store/files.ts";
import { lockHome } from "./store/home-lock.ts";
import { JOBS, Lanes, TURNS } from "./store/lanes.ts";
import { openDatabase } from "./store/open.ts";

/** How long running turns get to finish at shutdown. One that needs longer resumes at the next start. */
const TURN_GRACE_MS = 8 * SECOND;
/** How long a reload waits for the old services to end before it starts the new ones. */
const SERVICE_GRACE_MS = 5 * SECOND;

export interface Daemon {
  /** What the features have to say to the operator. */
  hints(): Promise<string[]>;
  /** Reads the config again. Whatever comes of it is logged. */
  reload(): Promise<void>;
  stop(): Promise<void>;
}

export interface DaemonOptions {
  catalog: Catalog;
  loaded: LoadedConfig;
  /** From `--config`. */
  file: string | undefined;
  logs(part: string): Log;
}

type Undo = () => unknown;

export async function startDaemon(options: DaemonOptions): Promise<Daemon> {
  const undos: Undo[] = [];
  const stop = async (): Promise<void> => {
    for (const undo of undos.splice(0).reverse()) await undo();
  };
  try {
    return { ...(await assemble(options, (undo) => undos.push(undo))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function assemble(
  { catalog, loaded, file, logs }: DaemonOptions,
  onStop: (undo: Undo) => void,
): Promise<Omit<Daemon, "stop">> {
  const { config, home, redactor } = loaded;
  const log = logs("paw");
  onStop(lockHome(home));
  const store = await openDatabase({
    home,
    url: config.store.url?.reveal(),
    features: catalog.features,
    tell: (news) => log.warn(news),
  });
  onStop(() => store.close());
  const network = new Network({ family: config.network.family });
  onStop(() => network.close());
  const peers = store.dialect === "postgres" ? await import("./daemon/peers.ts") : undefined;
  const cluster = (await peers?.joinCluster(store, home, log)) ?? alone;
  onStop(() => cluster.leave());
  const bus = new MessageBus(new Lanes(store, log, cluster), redactor, log);
  bus.on("event", (event) => event.node ?? logEvent(log, event));
  store.onOutageChange = (outage) => {
    if (outage) bus.emit({ type: "error", message: `No messages are acknowledged for now: ${outage}.` });
    else log.info("the store works again");
  };

  const shutdown = new AbortController();
  const stopping = shutdown.signal;
  const intake = new Intake(config, store, bus, new Registry());
  const services = { store, files: storedFiles(store), bus, intake, cluster, network };
  const channels = new Channels(catalog.adapters, services, logs);
  const settings = new Reloader(catalog, loaded, file, { store, bus, log, stopping }, reload);
  const core: Core = { ...services, catalog, logs, channels, settings, stopping, lasting: new Map() };

  const contactToken = new Secret(randomToken());
  redactor.add(contactToken.reveal());
  const build = (reading: LoadedConfig): Promise<Edition> => {
    reading.config.server.token ??= homeToken(home);
    redactor.add(reading.config.server.token.reveal());
    return Edition.build(core, reading);
  };
  let edition = await build(loaded);
  const unclosed = new Set([edition]);
  edition.takeOver(undefined);

  const appOptions = (): AppOptions => ({
    server: { ...edition.loaded.config.server, publicUrls: () => edition.publicUrls() },
    routes: edition.registry.routes,
    isOwner: async (token) =>
      contactToken.matches(token) ||
      edition.loaded.config.server.token?.matches(token) ||
      edition.registry.authenticate(token),
    hook: (name, call) => channels.get(name).hook(call),
    redact: (text) => redactor.redact(text),
    log,
  });
  const server = await startServer(appOptions());
  onStop(() => server.close());
  onStop(publishContact(home, { url: localUrl(config.server), token: contactToken.reveal() }));

  onStop(() => channels.close());
  await channels.configure(config.channels);
  onStop(() => Promise.all([...unclosed].map((each) => each.close())));
  const turns = bus.lanes.run(TURNS, edition.agents.loop);
  const jobs = bus.lanes.run(JOBS, edition.jobs);
  // Alone, a node keeps its channels for the replies of its last turns. With peers they move at once.
  onStop(() =>
    Promise.all([turns.stop(TURN_GRACE_MS), jobs.stop(TURN_GRACE_MS), cluster.hasPeers && channels.close()]),
  );
  edition.startServices();
  peers?.compareWithPeers(cluster, () => edition, log);
  onStop(async () => {
    shutdown.abort();
    await settings.idle();
    await edition.stopServices();
  });

  async function reload(reading: LoadedConfig): Promise<void> {
    const old = edition;
    edition = await build(reading);
    unclosed.add(edition);
    edition.takeOver(old);
    server.mount(appOptions());
    void Promise.all([turns.handOver(edition.agents.loop), jobs.handOver(edition.jobs)]).then(() =>
      unclosed.delete(old) ? old.close() : undefined,
    );
    await atMost(SERVICE_GRACE_MS, old.stopServices());
    edition.startServices();
    await channels.configure(reading.config.channels);
  }

  return {
    hints: async () => (await Promise.all(edition.registry.hooks("hints").map((hints) => hints()))).flat(),
    reload: () =>
      settings.reload().then(
        () => {},
        () => {},
      ),
  };
}
