import { channelHint, modelHint } from "../../config/hints.ts";
import type { LoadedConfig } from "../../config/load.ts";
import { createHome } from "../../config/locate.ts";
import { version } from "../../package.json";
import type { Catalog } from "../contracts/catalog.ts";
import { CommandError, EXIT } from "../contracts/errors.ts";
import { createLogs } from "../daemon/log.ts";
import { type Daemon, startDaemon } from "../daemon.ts";
import { errorMessage } from "../kit/errors.ts";
import { atMost, deferred, SECOND } from "../kit/time.ts";
import { loadFullConfig } from "./full-config.ts";

/** Below the unit's TimeoutStopSec. Whatever is unfinished by then is recovered as after a crash. */
export const SHUTDOWN_MS = 25 * SECOND;

/** Runs the daemon until a signal ends it. */
export async function start(catalog: Catalog, file: string | undefined): Promise<void> {
  const loaded = await loadFullConfig(catalog, { file, env: process.env });
  const logs = createLogs(loaded.redactor, process.env.PAW_LOG);
  const log = logs("paw");
  for (const warning of loaded.warnings) log.warn(warning);

  const signalled = deferred();
  process.on("SIGTERM", signalled.resolve).on("SIGINT", signalled.resolve);
  const started = deferred<Daemon>();
  process.on("SIGHUP", () => void started.promise.then((daemon) => daemon.reload()));
  // Node's own reports would print errors without redacting them.
  const described = (error: unknown): string => (error instanceof Error && error.stack) || errorMessage(error);
  process.on("unhandledRejection", (error) => log.error(`unhandled: ${described(error)}`));
  process.on("uncaughtException", (error) => {
    log.error(`crashed: ${described(error)}`);
    process.exit(EXIT.failed);
  });

  createHome(loaded.home);
  const daemon = await startDaemon({ catalog, loaded, file, logs }).catch((error) => {
    throw new CommandError(loaded.redactor.redact(errorMessage(error)));
  });
  started.resolve(daemon);
  process.stdout.write(banner(catalog, loaded, await daemon.hints().catch(() => [])));
  await signalled.promise;
  log.info("stopping");
  await atMost(SHUTDOWN_MS, daemon.stop());
}

function banner(catalog: Catalog, loaded: LoadedConfig, hints: string[]): string {
  const { config, file, home } = loaded;
  const agent = config.agents.default;
  const facts = [
    `paw ${version} is running.`,
    `  Config  ${file}`,
    `  Data    ${home}${config.store.url ? ", and PostgreSQL" : ""}`,
    `  Model   ${agent?.model ?? (agent?.backend === "echo" ? "none yet, so paw echoes" : agent?.backend)}`,
  ];
  const next = [agent?.backend === "echo" && modelHint(loaded, catalog), channelHint(loaded, catalog)];
  const paragraphs = [facts.join("\n"), ...next.flatMap((hint) => (hint ? [forTerminal(hint)] : [])), ...hints];
  return `\n${paragraphs.join("\n\n")}\n\n`;
}

const forTerminal = (markdown: string): string =>
  markdown.replace(/\n```\w*\n(.*)\n```/s, (_, code: string) => code.replace(/^/gm, "  ")).replaceAll("`", "");
