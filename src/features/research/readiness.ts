// Whether a run can start, and what the owner should know first.
import type { Configured } from "../../contracts/config.ts";
import type { webSettings } from "../web/api.ts";
import type { Options, ResearchConfig } from "./settings.ts";
import type { Bounds, Depth } from "./types.ts";

export const OFF = "Research is off. Add a [research] table to the config.";
export const CHOOSE_ENGINE =
  'The owner can set engine = "searxng" with its url, or "brave" with its api_key, under [search].';

/** Every feature's settings are parsed into the one config. */
export const withWeb = (config: ResearchConfig): Configured<typeof webSettings> =>
  config as ResearchConfig & Configured<typeof webSettings>;

export const boundsOf = (options: Options, depth: Depth): Bounds => ({
  ...options[depth],
  concurrency: options.concurrent_steps,
});

export const adviceOn = (config: ResearchConfig): string | undefined =>
  withWeb(config).search.engine === "duckduckgo"
    ? `No search engine is set up, so paw uses DuckDuckGo's page, which may refuse several searches in a row. ${CHOOSE_ENGINE}`
    : undefined;

/** A cause and its fix, if this agent's runs could only fail. */
export function obstacleFor(config: ResearchConfig, agent: string): string | undefined {
  const { engine, api_key } = withWeb(config).search;
  if (engine === "brave" && !api_key) return "Brave Search has no key. The owner can set api_key under [search].";
  // An outside agent has tools and files of its own, which paw cannot take from it.
  if (config.agents[agent]?.model === undefined)
    return `The agent ${agent} has no model of a provider's. The owner can give it one, or name another as agent under [research].`;
  return undefined;
}
