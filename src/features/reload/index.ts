import { RELOAD_PATH } from "../../contracts/config.ts";
import { defineFeature } from "../../contracts/feature.ts";

/** What SIGHUP does, with an answer that says whether it worked. */
export const reload = defineFeature({
  name: "reload",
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
