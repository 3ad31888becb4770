// What people are told when a cap is reached, or cannot do its job.
import { type Model, resolveModel } from "../../contracts/backend.ts";
import { splitModel } from "../../contracts/config.ts";
import { escapeMarkdown } from "../../kit/text.ts";
import { duration } from "../../kit/time.ts";
import { capsOn, GUESTS, hasDollarCap } from "./caps.ts";
import { withUnit } from "./format.ts";
import type { Refusal } from "./ledger.ts";
import type { UsageConfig } from "./settings.ts";

const resets = ({ day }: Refusal): string => `It starts again at midnight, in ${duration(day.end - Date.now())}.`;

/** Holds no figures: what paw costs is the owners' business. */
export function forAsker(refusal: Refusal, caller: string): string {
  const { scope } = refusal.cap;
  const limit = scope === caller ? "your daily limit" : `the daily limit${scope === GUESTS ? " for guests" : ""}`;
  return `I cannot answer that within ${limit}. ${resets(refusal)}`;
}

export function forOwner(refusal: Refusal): string {
  const { cap, used } = refusal;
  const what = used >= cap.limit ? "is reached" : "has too little left for a call";
  return (
    `The daily limit for ${escapeMarkdown(cap.scope)} ${what}: ${withUnit(used, cap.unit)} used of ${withUnit(cap.limit, cap.unit)}. ` +
    `${resets(refusal)} To go on sooner, raise \`${cap.setting}\` and run \`paw reload\`.`
  );
}

export function noPrice(name: string, model: Model | undefined): string {
  const problem = `The dollar limit cannot count \`${name}\`, which has no known price.`;
  if (!model) return `${problem} Give its agent a \`daily_tokens\` limit.`;
  const table = `[providers.${splitModel(model.id).provider}.models.${JSON.stringify(model.name)}]`;
  return `${problem} Set \`price = { input = …, output = … }\` under \`${table}\`, in dollars per million tokens, or use \`daily_tokens\`.`;
}

/** For the terminal at start. Only a reply can show that a provider reports costs itself. */
export function priceWarnings(config: UsageConfig): string[] {
  const ids = Object.entries(config.agents)
    .filter(([agent]) => hasDollarCap(capsOn(config, { agent, caller: "", role: "member" })))
    .flatMap(([, { model, fallback }]) => (model ? [model, ...fallback] : []));
  return [...new Set(ids)].flatMap((id) => {
    const model = resolveModel(config, id);
    if (!model || model.provider.models[model.name]?.price) return [];
    return `${noPrice(id, model)} That is not needed if its provider reports what each call costs.`;
  });
}
