import type { Catalog } from "../contracts/catalog.ts";

export interface Invocation {
  catalog: Catalog;
  /** From `--config`. */
  file: string | undefined;
  args: string[];
  flags: Record<string, unknown>;
}
