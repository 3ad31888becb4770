import { defineFeature } from "../../contracts/feature.ts";
import { erasePerson, migrations } from "./schema.ts";
import { settings, toolNames } from "./settings.ts";
import { FEATURE } from "./types.ts";

/** A board of linked cards that agents and the owner fill. Off until the config has `[canvas]`. */
export const canvas = defineFeature({
  name: FEATURE,
  settings,
  migrations,
  toolNames,
  erasePerson,
  async setup(host) {
    const { canvas } = host.config;
    return canvas ? (await import("./parts.ts")).parts(host, canvas.max_cards) : { inUse: async () => false };
  },
});
