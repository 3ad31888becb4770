import { editConfig } from "../../config/edit.ts";
import { createHome } from "../../config/locate.ts";
import { Eraser } from "../bus/eraser.ts";
import { MessageBus } from "../bus/message-bus.ts";
import { queuesOf } from "../bus/queues.ts";
import { type Catalog, toolNamesOf } from "../contracts/catalog.ts";
import type { CliCommand, CliContext, Printed } from "../contracts/feature.ts";
import { createLogs } from "../daemon/log.ts";
import { Lanes } from "../store/lanes.ts";
import { openDatabase } from "../store/open.ts";
import { callDaemon, reloadDaemon } from "./call-daemon.ts";
import { concealStored, configTarget, loadFullConfig } from "./full-config.ts";

/** A feature's command works on the store itself, so it needs no daemon and does not mind one. */
export async function runFeatureCommand(
  catalog: Catalog,
  command: CliCommand,
  { file, args, flags }: Pick<CliContext, "args" | "flags"> & { file?: string },
): Promise<Printed> {
  const options = { file, env: process.env, offline: true, storeOnly: command.storeOnly };
  const loaded = await loadFullConfig(catalog, options);
  const { config, file: configFile, home, environment, redactor } = loaded;
  createHome(home);
  const store = await openDatabase({ home, url: config.store.url?.reveal(), features: catalog.features });
  const log = createLogs(redactor, undefined)("paw");
  const bus = new MessageBus(new Lanes(store, log), redactor, log);
  try {
    const unknownSecrets = await concealStored(catalog, loaded, store);
    return await command.run({
      args,
      flags,
      toolNames: toolNamesOf(catalog),
      config,
      configFile,
      home,
      environment,
      store,
      nudge: async (path) => void (await callDaemon(home, path, {}).catch(() => {})),
      callDaemon: (...request) => callDaemon(home, ...request),
      async editConfig(edits) {
        await editConfig(configTarget(catalog, { ...options, storeOnly: false, store }), edits);
        return reloadDaemon(home);
      },
      send: (tx, message) => bus.publishOutbound(tx, message),
      queues: queuesOf(bus, config),
      redact: (text) => redactor.redact(text),
      unknownSecrets,
      erasePerson: (tx, user) => new Eraser(bus, catalog.features).person(tx, user),
    });
  } finally {
    await store.close();
  }
}
