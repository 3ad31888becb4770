import { type ConfigTarget, configText, replaceConfig } from "../../../config/edit.ts";
import { withEdits } from "../../../config/patch.ts";
import type { Config, ConfigEdit } from "../../contracts/config.ts";
import { errorMessage } from "../../kit/errors.ts";
import { isRecord } from "../../kit/parse.ts";
import { parseToml } from "../../kit/toml.ts";
import { configTarget, type FullOptions, loadFullConfig } from "../full-config.ts";
import type { Destination } from "./destination.ts";

/** The config as the import would leave it. It is valid after every edit, and written once, at the end. */
export class ConfigDraft {
  readonly #target: ConfigTarget;
  readonly #options: FullOptions;
  readonly #original: string;
  #text: string;

  constructor(
    private readonly to: Destination,
    file: string | undefined,
    public config: Config,
  ) {
    this.#options = { file, env: process.env, offline: true, store: to.store };
    this.#target = configTarget(to.catalog, this.#options);
    this.#original = configText(this.#target);
    this.#text = this.#original;
  }

  get file(): string {
    return this.#target.fileToEdit;
  }

  /** What the file says there, with no defaults and no variables filled in. */
  written(path: string[]): unknown {
    const step = (at: unknown, key: string): unknown => (isRecord(at) && Object.hasOwn(at, key) ? at[key] : undefined);
    const value = path.reduce(step, parseToml(this.#text));
    return value === undefined
      ? undefined
      : JSON.parse(JSON.stringify(value, (_key, item) => (typeof item === "bigint" ? `${item}` : item)));
  }

  /** Whether paw relies on this channel or provider, which it can do with no table and only a variable. */
  uses([kind, name = ""]: string[]): boolean {
    if (kind === "channels") return Object.hasOwn(this.config.channels, name);
    const models = Object.values(this.config.agents).flatMap(({ model = "", fallback }) => [model, ...fallback]);
    return kind === "providers" && models.some((model) => model.startsWith(`${name}/`));
  }

  /** Throws, and changes nothing, if paw would refuse the result. */
  async edit(edits: ConfigEdit[]): Promise<void> {
    const text = withEdits(this.#text, edits);
    const loaded = await loadFullConfig(this.to.catalog, { ...this.#options, file: this.file, text }).catch((error) => {
      // The lines that it names are those of a file that was never written.
      throw new Error(errorMessage(error).replace(/^.*?:\d+: /gm, ""));
    });
    [this.#text, this.config] = [text, loaded.config];
  }

  async save(): Promise<void> {
    if (this.#text !== this.#original) await replaceConfig(this.#target, this.#text, this.#original);
  }
}
