import { defineFeature } from "../../contracts/feature.ts";
import { API_OWNER } from "../access/api.ts";
import { settings } from "./settings.ts";

const migrations = [
  `-- A row stands from when the owners hear that a channel is down until they hear that it is back.
   CREATE TABLE outages (channel TEXT PRIMARY KEY, since BIGINT NOT NULL, told_on TEXT NOT NULL)`,
];

/** Tells the owners, on another channel, of a channel that stays down. */
export const outages = defineFeature({
  name: "outages",
  settings,
  migrations,
  setup(host) {
    const { channels, limits } = host.config;
    const platforms = Object.keys(channels).filter((name) => name !== API_OWNER.channel);
    if (platforms.length < 2 || limits.channel_down_seconds === 0) return {};
    return {
      async service(signal) {
        const { watch } = await import("./watch.ts");
        await host.exclusively("outages", signal, (holding) => watch(host, holding));
      },
    };
  },
});
