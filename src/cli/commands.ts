import type { Catalog } from "../contracts/catalog.ts";
import type { CliCommand, Printed } from "../contracts/feature.ts";

export interface Invocation {
  catalog: Catalog;
  /** From `--config`. */
  file: string | undefined;
  args: string[];
  flags: Record<string, unknown>;
}

/** A command that needs the catalog, or that must work without a valid config or a store. */
export interface CoreCommand extends Pick<CliCommand, "usage" | "description" | "flags"> {
  /** One that resolves to nothing has done its own printing. */
  run(invocation: Invocation): Promise<Printed | undefined>;
}

/** Each loads its code when it is run, so that `paw start` pays for none of them. */
export const coreCommands: CoreCommand[] = [
  {
    usage: "status",
    description: "Show the running daemon's health and queues",
    run: async () => (await import("./status.ts")).status(),
  },
  {
    usage: "config check",
    description: "Check the config and print it, with secrets masked",
    run: async ({ catalog, file }) => (await import("./config-check.ts")).checkConfig(catalog, file),
  },
];
