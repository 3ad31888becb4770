import { defineFeature, type FeatureParts } from "../../contracts/feature.ts";
import type { HttpRoute } from "../../contracts/http.ts";
import type { Runs } from "./runs.ts";
import { erasePerson, migrations } from "./schema.ts";
import { check, type ResearchHost, settings } from "./settings.ts";
import { DEADLINE_JOB, FEATURE, RESEARCH_PATH } from "./types.ts";

/** Answers a question from the web, in a report that cites only pages which it fetched. */
export const research = defineFeature({
  name: FEATURE,
  settings,
  migrations,
  check,
  toolNames: ["research", "research_findings"],
  erasePerson,
  doctor: async (context) => (context.config.research ? (await import("./doctor.ts")).examine(context) : []),
  async setup(host) {
    const options = host.config.research;
    const runs = async (): Promise<Runs> => new (await import("./runs.ts")).Runs(host);
    // A run that was going when research was switched off still has to end.
    const always: FeatureParts = {
      inUse: async () => options !== undefined,
      routes: routes(host),
      async concluded(report, tx) {
        if (report.errand.feature === FEATURE) await (await runs()).conclude(tx, report);
      },
      jobs: [{ name: DEADLINE_JOB, run: async (id) => (await runs()).expire(String(id)) }],
    };
    return options ? { ...always, ...(await import("./parts.ts")).parts(host, options) } : always;
  },
});

function routes(host: ResearchHost): HttpRoute[] {
  const route = (method: HttpRoute["method"], path: string, name: keyof typeof import("./routes.ts")): HttpRoute => ({
    method,
    path: RESEARCH_PATH + path,
    access: "owner",
    handle: async (call) => (await import("./routes.ts"))[name](host, call),
  });
  return [
    route("GET", "", "list"),
    route("POST", "", "start"),
    route("GET", "/findings", "search"),
    route("GET", "/:id", "read"),
    route("GET", "/:id/report", "download"),
    route("POST", "/:id/stop", "stop"),
    route("DELETE", "/:id", "remove"),
  ];
}
