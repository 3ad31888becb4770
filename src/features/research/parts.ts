// What research adds once it is switched on.
import * as z from "zod";
import type { FeatureParts } from "../../contracts/feature.ts";
import { defineTool } from "../../contracts/tool.ts";
import type { Options, ResearchHost } from "./settings.ts";
import { spendCall } from "./steps.ts";
import { DEPTHS, FEATURE, MAX_QUERY_LENGTH, MAX_QUESTION_LENGTH } from "./types.ts";

const ROLES = { owners: "owner", members: "member" } as const;

export const parts = (host: ResearchHost, { serves }: Options): FeatureParts => ({
  tools: [
    defineTool({
      name: "research",
      description: "Research a question on the web and post a cited report. It sees nothing of this chat.",
      input: z.object({
        question: z.string().trim().min(1).max(MAX_QUESTION_LENGTH),
        depth: z.enum(DEPTHS).default("quick"),
      }),
      // Its searches and fetches are judged one by one.
      risk: "read",
      role: ROLES[serves],
      profile: "minimal",
      core: true,
      onCrash: "rerun",
      run: async (request, context) => (await import("./asker.ts")).begin(host, request, context),
    }),
    defineTool({
      name: "research_findings",
      description: "Search the findings of earlier research, or read one run's report by id. With neither, list runs.",
      input: z.object({
        query: z.string().trim().max(MAX_QUERY_LENGTH).optional(),
        id: z.string().trim().max(40).optional(),
      }),
      risk: "read",
      role: ROLES[serves],
      profile: "minimal",
      onCrash: "rerun",
      run: async (request, { turn }) => (await import("./asker.ts")).lookUp(host, request, turn),
    }),
  ],
  commands: [
    {
      name: "research",
      description: "Research a question on the web",
      role: ROLES[serves],
      prepare: async () => (await import("./asker.ts")).command(host),
    },
  ],
  async guard({ type }, { errand }) {
    if (type !== "model" || errand?.feature !== FEATURE || errand.call) return undefined;
    const reason = await host.store.write((tx) => spendCall(tx, errand.ref));
    return reason === undefined ? undefined : { type: "deny", reason };
  },
  async witness(event, { errand }, tx) {
    if (errand?.feature === FEATURE && event.type === "ended" && event.ran && event.inDoubt)
      await tx.run("UPDATE research_steps SET in_doubt = 1 WHERE ref = ?", errand.ref);
  },
});
