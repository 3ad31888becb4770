import { readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import type { CodeCache } from "./code-cache.ts";

type Namespace = Record<string, unknown>;

/** One module of the bundle, as scripts/build-daemon.mjs writes it. */
interface Chunk {
  imports: string[];
  run(
    module: { exports: Namespace },
    require: (name: string) => Namespace | undefined,
    load: (name: string) => Promise<Namespace>,
    meta: Pick<ImportMeta, "url" | "dirname">,
  ): void;
}

/** Runs the bundle's chunks as modules, each once and after its imports. Packages load as they would from any module. */
export class Chunks {
  readonly #loaded = new Map<string, Promise<Namespace>>();
  readonly #require = createRequire(import.meta.url);

  constructor(
    private readonly folder: URL,
    private readonly cache: CodeCache,
  ) {}

  async import(name: string): Promise<Namespace> {
    // `import` would read every export of a built-in, and some of those load much more.
    if (isBuiltin(name)) return this.#require(name);
    if (!name.startsWith("./")) return import(name);
    const loading = this.#loaded.get(name) ?? this.#run(name);
    this.#loaded.set(name, loading);
    return loading;
  }

  async #run(name: string): Promise<Namespace> {
    const url = new URL(name, this.folder);
    const file = fileURLToPath(url);
    const { imports, run }: Chunk = this.cache.compile(file, readFileSync(file)).runInThisContext();
    const loaded = new Map<string, Namespace>();
    for (const each of imports) {
      const namespace = await this.import(each);
      // The mark tells the chunk that `default` is a real export.
      loaded.set(each, isBuiltin(each) || each.startsWith("./") ? namespace : { ...namespace, __esModule: true });
    }
    const module = { exports: {} };
    run(
      module,
      (each) => loaded.get(each),
      (each) => this.import(each),
      { url: url.href, dirname: dirname(file) },
    );
    return module.exports;
  }
}
