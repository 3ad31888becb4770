import { defineAdapter } from "../../src/contracts/adapter.ts";
import { settings } from "./settings.ts";

export const irc = defineAdapter({
  type: "irc",
  settings,
  probe: async (values, context) => (await import("./probe.ts")).probe(values, context),
  load: async (values, context) => (await import("./adapter.ts")).createAdapter(values, context),
});
