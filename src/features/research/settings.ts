import * as z from "zod";
import { resolveModel } from "../../contracts/backend.ts";
import type { Configured } from "../../contracts/config.ts";
import type { CheckContext } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { integer, oneOf, suggestion, table, text } from "../../contracts/settings.ts";
import type { Bounds } from "./types.ts";

type Size = Omit<Bounds, "concurrency">;

const size = (usual: Size): z.ZodType<Size> =>
  table({
    questions: integer(1, 20).default(usual.questions),
    pages: integer(1, 50).default(usual.pages),
    model_calls: integer(5, 500).default(usual.model_calls),
    minutes: z.number().positive().max(240).default(usual.minutes),
  });

const keys = table({
  agent: text.optional(),
  model: text.optional(),
  serves: oneOf(["owners", "members"]).default("owners"),
  concurrent_runs: integer(1, 20).default(3),
  concurrent_steps: integer(1, 8).default(3),
  quick: size({ questions: 3, pages: 6, model_calls: 20, minutes: 10 }),
  deep: size({ questions: 8, pages: 24, model_calls: 60, minutes: 30 }),
});

export const settings = { root: { research: z.unknown().pipe(keys).optional() } };

export type Options = z.output<typeof keys>;
export type ResearchConfig = Configured<typeof settings>;
export type ResearchHost = Host<typeof settings>;

export function check(config: ResearchConfig, { report }: CheckContext): void {
  const { agent, model } = config.research ?? {};
  if (agent !== undefined && !Object.hasOwn(config.agents, agent))
    report(["research", "agent"], `names no agent. ${suggestion(agent, Object.keys(config.agents))}`);
  if (model !== undefined && !resolveModel(config, model))
    report(["research", "model"], 'must be "PROVIDER/MODEL", with a provider that has its key or a [providers] table');
}
