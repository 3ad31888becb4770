import { defineFeature } from "../../contracts/feature.ts";
import { hasRows } from "../../contracts/store.ts";
import { Budget } from "./budget.ts";
import { Calendar } from "./calendar.ts";
import { priceWarnings } from "./notices.ts";
import { erasePerson, migrations, payerOf, prune } from "./records.ts";
import { report } from "./report.ts";
import { settings } from "./settings.ts";
import { summary } from "./summary.ts";

/** Records what each model call used and cost, and keeps the days within their caps. */
export const usage = defineFeature({
  name: "usage",
  settings,
  migrations,
  erasePerson,
  doctor: async (context) => (await import("./doctor.ts")).examine(context),
  setup(host) {
    const calendar = new Calendar(host.config);
    const budget = new Budget(host, calendar);
    for (const warning of priceWarnings(host.config)) host.log.warn(warning);
    return {
      guard: (action, turn) => budget.guard(action, turn),
      meter: (call, turn, tx) => budget.meter(call, turn, tx),
      prune,
      commands: [
        {
          name: "usage",
          description: "Show tokens used and their cost",
          role: "member",
          async prepare({ turn }) {
            const own = turn.caller.role !== "owner" || !turn.message.direct;
            const reply = summary(await report(host, calendar, own ? payerOf(turn) : undefined), own);
            return async () => reply;
          },
        },
      ],
      inUse: () => hasRows(host.store, "usage_calls"),
      routes: [
        {
          method: "GET",
          path: "/api/v1/usage",
          access: "owner",
          handle: async () => Response.json(await report(host, calendar)),
        },
      ],
    };
  },
});
