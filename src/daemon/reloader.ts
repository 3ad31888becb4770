import { type ConfigTarget, configText, editConfig, replaceConfig } from "../../config/edit.ts";
import type { LoadedConfig } from "../../config/load.ts";
import type { MessageBus } from "../bus/message-bus.ts";
import { configTarget, type FullOptions, loadFullConfig } from "../cli/full-config.ts";
import type { Catalog } from "../contracts/catalog.ts";
import type { Config, ConfigEdit } from "../contracts/config.ts";
import { CommandError, ConflictError, HttpError } from "../contracts/errors.ts";
import type { Log } from "../contracts/log.ts";
import { errorMessage } from "../kit/errors.ts";
import { sameSettings } from "../kit/secret.ts";
import { oneAtATime } from "../kit/time.ts";
import type { Database } from "../store/database.ts";

/** The port is open, and the pools are made. */
const FIXED_AT_START = [
  ["server", "host"],
  ["server", "port"],
  ["store", "url"],
  ["network", "family"],
] as const;

/** Reads and edits the config of a running daemon, one change at a time. */
export class Reloader {
  /** Why the file is not what paw runs on, until a reload succeeds. */
  problem: string | null = null;
  readonly #inOrder = oneAtATime();
  readonly #options: FullOptions;

  constructor(
    private readonly catalog: Catalog,
    private readonly first: LoadedConfig,
    flag: string | undefined,
    private readonly parts: { store: Database; bus: MessageBus; log: Log; stopping: AbortSignal },
    private readonly apply: (loaded: LoadedConfig) => Promise<void>,
  ) {
    this.#options = { file: flag, env: process.env, redactor: first.redactor, store: parts.store };
  }

  reload(): Promise<string[]> {
    return this.#change(async () => {});
  }

  configText(): string {
    return configText(this.#target);
  }

  editConfig(edits: ConfigEdit[]): Promise<string[]> {
    return this.#change(() => editConfig(this.#target, edits));
  }

  replaceConfig(text: string, expected: string): Promise<string[]> {
    return this.#change(() => replaceConfig(this.#target, text, expected));
  }

  /** Resolves once no change is under way. */
  idle(): Promise<void> {
    return this.#inOrder(async () => {});
  }

  get #target(): ConfigTarget {
    return configTarget(this.catalog, this.#options);
  }

  #change(write: () => Promise<void>): Promise<string[]> {
    return this.#inOrder(async () => {
      if (this.parts.stopping.aborted) throw new HttpError(503, "paw is shutting down.");
      await write();
      return this.#load();
    }).catch((error) => {
      if (!(error instanceof CommandError)) throw error;
      throw new HttpError(error instanceof ConflictError ? 409 : 400, error.message);
    });
  }

  async #load(): Promise<string[]> {
    const { bus, log } = this.parts;
    try {
      const loaded = await loadFullConfig(this.catalog, this.#options);
      const warnings = [...loaded.warnings, ...keepFixed(this.first.config, loaded.config)];
      await this.apply(loaded);
      this.problem = null;
      for (const warning of warnings) log.warn(warning);
      log.info(`reloaded ${loaded.file}`);
      return warnings;
    } catch (error) {
      this.problem = bus.redactor.redact(errorMessage(error));
      bus.emit({ type: "error", message: `The config was not reloaded, and the old one stays: ${this.problem}` });
      throw new CommandError(`${this.problem}\npaw goes on with the config that it had.`);
    } finally {
      bus.emit({ type: "changed", feature: "config" });
    }
  }
}

/** Puts the running values back, and returns a warning for each that differed. */
function keepFixed(running: Config, next: Config): string[] {
  return FIXED_AT_START.flatMap(([table, key]) => {
    const value: unknown = Reflect.get(running[table], key);
    if (sameSettings(value, Reflect.get(next[table], key))) return [];
    Reflect.set(next[table], key, value);
    return [`${table}.${key} is read at start only. Restart paw to apply it.`];
  });
}
