import { RELOAD_PATH } from "../../contracts/config.ts";
import { defineFeature } from "../../contracts/feature.ts";
import { isRecord } from "../../kit/parse.ts";

/** What SIGHUP does, with an answer that says whether it worked. */
export const reload = defineFeature({
  name: "reload",
  cli: [
    {
      usage: "reload",
      description: "Have the running daemon read its config again",
      storeOnly: true,
      async run({ callDaemon }) {
        const data = await callDaemon(RELOAD_PATH, {});
        const warnings = isRecord(data) && Array.isArray(data.warnings) ? data.warnings : [];
        return { data, text: ["Reloaded.", ...warnings.map((warning) => `warning: ${warning}`)].join("\n") };
      },
    },
  ],
  setup: (host) => ({
    routes: [
      {
        method: "POST",
        path: RELOAD_PATH,
        access: "owner",
        handle: async () => Response.json({ warnings: await host.reload() }),
      },
    ],
  }),
});
