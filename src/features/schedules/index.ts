import { defineFeature } from "../../contracts/feature.ts";
import { hasRows } from "../../contracts/store.ts";
import { cli } from "./cli.ts";
import { keepTime, lookAhead } from "./clock.ts";
import { conclude } from "./conclude.ts";
import { readRef } from "./lineage.ts";
import { withBody, withResults } from "./reading.ts";
import { routes } from "./routes.ts";
import { settings } from "./settings.ts";
import { erasePerson, migrations, prune } from "./table.ts";
import { forbids, toolNames, tools } from "./tools.ts";
import { FEATURE } from "./types.ts";

/** Runs a prompt or one tool call at a time, at an interval, by a cron expression or from a webhook. */
export const schedules = defineFeature({
  name: FEATURE,
  settings,
  check({ channels }, { report }) {
    if (!Object.hasOwn(channels, FEATURE)) return;
    report(["channels", FEATURE], `would share /hooks/${FEATURE} with the webhooks of schedules. Pick another name.`);
  },
  migrations,
  cli,
  toolNames,
  erasePerson,
  async setup(host) {
    // Until something has run there are no results to look for, and a plain turn costs no query.
    let { used } = await lookAhead(host);
    const onUse = (): void => {
      used = true;
    };
    return {
      tools: tools(host),
      forbids,
      inUse: () => hasRows(host.store, "schedules"),
      routes: routes(host),
      service: (signal) => keepTime(host, onUse, signal),
      async read(input, turn) {
        if (turn.errand) return turn.errand.feature === FEATURE ? withBody(host, input, turn.errand.ref) : input;
        return used ? withResults(host, input, turn) : input;
      },
      // Any tool may have brought in a stranger's text, which the result could repeat.
      async witness({ type }, { errand }, tx) {
        if (type !== "ended" || errand?.feature !== FEATURE) return;
        await tx.run("UPDATE schedule_runs SET untrusted = 1 WHERE id = ?", readRef(errand.ref).run);
      },
      async concluded(report, tx) {
        if (report.errand.feature !== FEATURE) return;
        onUse();
        await conclude(host, report, tx);
      },
      prune,
    };
  },
});
