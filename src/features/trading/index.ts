import { defineFeature } from "../../contracts/feature.ts";
import { check, settings } from "./settings.ts";
import { erasePerson, migrations, prune } from "./table.ts";
import { PATH } from "./types.ts";

/** Spot trading through ccxt, on paper unless it is set to be live. */
export const trading = defineFeature({
  name: "trading",
  settings,
  migrations,
  check,
  erasePerson,
  toolNames: ["prices", "balances", "positions", "history", "buy", "sell", "close", "exits", "cancel"].map(
    (name) => `trade_${name}`,
  ),
  doctor: async (context) => (await import("./doctor.ts")).examine(context),
  async setup(host) {
    if (host.config.trading.exchange) return { ...(await import("./parts.ts")).parts(host), prune };
    return {
      inUse: async () => false,
      routes: [{ method: "GET", path: PATH, access: "owner", handle: () => Response.json(null) }],
    };
  },
});
