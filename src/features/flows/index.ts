import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { defineFeature, type FeatureParts, type Seams } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { hasRows } from "../../contracts/store.ts";
import { listingOf } from "../../kit/listing.ts";
import { cli } from "./cli.ts";
import { attemptOf, attemptsAbove, changeStep, erasePerson, migrations, prune } from "./records.ts";
import { routes } from "./routes.ts";
import type { Runs } from "./runs.ts";
import { forbids, tools } from "./tools.ts";
import { ALARM_JOB, CODE_TOOL, FEATURE, RUN_TOOL } from "./types.ts";

const ALARM = z.object({ run: z.string(), attempt: z.int(), key: z.string(), why: z.enum(["rested", "late"]) });

/** Graphs of agents, tools and logic, written in TOML and run as errands. */
export const flows = defineFeature({
  name: FEATURE,
  migrations,
  cli,
  toolNames: [RUN_TOOL, CODE_TOOL],
  erasePerson,
  setup(host: Host): FeatureParts {
    const runs = async (): Promise<Runs> => new (await import("./runs.ts")).Runs(host);
    return {
      tools: tools(host, runs),
      forbids,
      inUse: async () => existsSync(join(host.home, FEATURE)) || hasRows(host.store, "flow_runs"),
      shared: async () => ({ "the saved flows": await listingOf(join(host.home, FEATURE), 1) }),
      routes: routes(host),
      witness,
      meter,
      async concluded(report, tx) {
        if (report.errand.feature === FEATURE) await (await runs()).conclude(tx, report);
      },
      jobs: [
        {
          name: ALARM_JOB,
          async run(payload) {
            const loaded = await runs();
            await host.store.write((tx) => loaded.ring(tx, ALARM.parse(payload)));
          },
        },
      ],
      prune,
    };
  },
});

/** Notes whether a step could be tried again. An agent that has acted never can, since it would do so again. */
const witness: Seams["witness"] = async (event, { errand }, tx) => {
  if (errand && event.type === "started" && event.risk !== "read") {
    for (const above of attemptsAbove(errand.mandate)) await changeStep(tx, above, "effects = 'delegated'");
  }
  if (errand?.feature !== FEATURE) return;
  const attempt = attemptOf(errand.ref);
  if (event.type === "started") {
    await changeStep(tx, attempt, event.risk === "read" ? "effects = COALESCE(effects, 'closed')" : "effects = 'open'");
  } else if (errand.call && event.ran && event.failed && !event.inDoubt) {
    await changeStep(tx, attempt, "effects = 'closed'", "effects = 'open'");
  }
};

/** An embedding has no output, and is not counted. */
const meter: Seams["meter"] = async ({ failure, usage }, { errand }, tx) => {
  if (errand?.feature !== FEATURE || (failure ? failure === "denied" : usage.output === 0)) return;
  await tx.run("UPDATE flow_runs SET model_calls = model_calls + 1 WHERE id = ?", attemptOf(errand.ref).run);
};
