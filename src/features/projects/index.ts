import { defineFeature } from "../../contracts/feature.ts";
import { hasRows } from "../../contracts/store.ts";
import { conclude, workerMoved } from "./rounds.ts";
import { routes } from "./routes.ts";
import { erasePerson, migrations, prune } from "./schema.ts";
import { settings, WORKER_MOVED } from "./settings.ts";
import { forbids, toolNames, tools } from "./tools.ts";
import { FEATURE } from "./types.ts";

/** A boss agent splits a goal among workers, which are tasks on the board, and closes with a result. */
export const projects = defineFeature({
  name: FEATURE,
  settings,
  migrations,
  toolNames,
  erasePerson,
  setup: (host) => ({
    tools: tools(host),
    forbids,
    inUse: () => hasRows(host.store, "projects"),
    routes: routes(host),
    jobs: [{ name: WORKER_MOVED, run: (task) => workerMoved(host, Number(task)) }],
    async concluded(report, tx) {
      if (report.errand.feature === FEATURE) await conclude(host, report, tx);
    },
    prune,
  }),
});
