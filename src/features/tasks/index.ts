import { StoreUnavailableError } from "../../contracts/errors.ts";
import { defineFeature } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { hasRows } from "../../contracts/store.ts";
import { errorMessage } from "../../kit/errors.ts";
import { MINUTE, sleep } from "../../kit/time.ts";
import { cli } from "./cli.ts";
import { conclude } from "./conclude.ts";
import { dispatch } from "./dispatch.ts";
import { taskOf } from "./lineage.ts";
import { routes } from "./routes.ts";
import { erasePerson, migrations, prune, UNANNOUNCED, UNWANTED, WAITING } from "./schema.ts";
import { settings } from "./settings.ts";
import { toolNames, tools } from "./tools.ts";
import { FEATURE } from "./types.ts";

/** A board of tasks, which agents work on in the background. */
export const tasks = defineFeature({
  name: FEATURE,
  settings,
  migrations,
  cli,
  toolNames,
  erasePerson,
  setup: (host) => ({
    tools: tools(host),
    inUse: () => hasRows(host.store, "tasks"),
    routes: routes(host),
    service: (signal) => patrol(host, signal),
    // A task that was moved while paw was down has its errand resume before the dispatcher can stop it.
    async guard(_action, turn) {
      if (taskOf(turn.errand) === undefined) return undefined;
      const wanted = await host.store.get("SELECT id FROM tasks WHERE turn = ? AND status = 'in_progress'", turn.id);
      return wanted ? undefined : { type: "deny", reason: "The task is no longer in progress." };
    },
    async concluded(report, tx) {
      if (report.errand.feature === FEATURE) await conclude(host, report, tx);
    },
    prune,
  }),
});

/** Acts on what the command line changed while paw was down, or could not tell it of. */
async function patrol(host: Host, signal: AbortSignal): Promise<void> {
  const due = [WAITING, UNWANTED, UNANNOUNCED].map((test) => `SELECT id FROM tasks WHERE ${test}`).join(" UNION ALL ");
  while (!signal.aborted) {
    try {
      if (await host.store.get(`${due} LIMIT 1`)) await host.store.write((tx) => dispatch(host, tx));
    } catch (error) {
      if (!(error instanceof StoreUnavailableError)) host.log.error(`tasks: ${errorMessage(error)}`);
    }
    await sleep(MINUTE, signal);
  }
}
