import { defineAdapter } from "../../src/contracts/adapter.ts";
import { settings } from "./settings.ts";

export const twitch = defineAdapter({
  type: "twitch",
  settings,
  probe: async (values, context) => (await import("./probe.ts")).probe(values, context),
  load: async (values, context) => (await import("./adapter.ts")).createAdapter(values, context),
});
