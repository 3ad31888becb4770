import { Readable } from "node:stream";
import { defineAdapter, deliveredByMailbox } from "../../src/contracts/adapter.ts";
import { untilAborted } from "../../src/kit/time.ts";

/** The owner's own channel. Messages come in through the api feature's routes, so there is no link to keep up. */
export const apiChannel = defineAdapter({
  type: "api",
  settings: {},
  builtIn: true,
  defaults: { access: "allowlist" },
  load: async (_settings, { health, signal, files }) => ({
    ...deliveredByMailbox,
    run: () => {
      health("connected", "the dashboard's chat and the HTTP API");
      return untilAborted(signal);
    },
    async download({ ref }) {
      const bytes = await files.read(ref);
      if (!bytes) throw new Error("it is no longer stored");
      return Readable.from([bytes]);
    },
  }),
});
