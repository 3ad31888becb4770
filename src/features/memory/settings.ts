import * as z from "zod";
import { resolveModel } from "../../contracts/backend.ts";
import type { Configured } from "../../contracts/config.ts";
import type { CheckContext } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { integer, table, text } from "../../contracts/settings.ts";

export const settings = {
  root: {
    memory: table({
      recall_tokens: integer(0, 20_000).default(600),
      embedding_model: text.optional(),
      min_similarity: z.number().min(0).max(0.99).default(0.35),
      backfill: z.boolean().default(false),
      capture: z.boolean().default(false),
      capture_model: text.optional(),
    }),
  },
};

export type MemoryHost = Host<typeof settings>;

export function check(config: Configured<typeof settings>, { report }: CheckContext): void {
  const { memory, providers } = config;
  for (const key of ["embedding_model", "capture_model"] as const) {
    const id = memory[key];
    if (id === undefined) continue;
    const model = resolveModel(config, id);
    const known = Object.keys(providers).join(", ") || "none yet";
    if (!model) report(["memory", key], `must be PROVIDER/MODEL, with one of [providers]: ${known}.`);
    else if (key === "embedding_model" && model.provider.type === "anthropic")
      report(["memory", key], "names Anthropic, which has no embeddings. Use another provider.");
  }
  if (memory.backfill && !memory.embedding_model)
    report(["memory", "backfill"], 'needs a model. Add embedding_model = "PROVIDER/MODEL".');
}
