import type { Configured } from "../../contracts/config.ts";
import { integer, table, text } from "../../contracts/settings.ts";
import type { NetworkRules } from "../web/api.ts";

export const PACKAGE = "playwright-core";
/** In `PAW_HOME`. */
export const PROFILES_FOLDER = "browser";

export const settings = {
  root: {
    browser: table({
      program: text.optional(),
      idle_seconds: integer(1, 86_400).default(300),
      max_tabs: integer(1, 50).default(8),
    }).optional(),
  },
};

type BrowserConfig = Configured<typeof settings>;

/** All that a running browser depends on. */
export type Rules = NonNullable<BrowserConfig["browser"]> & { network: NetworkRules };

export const rulesOf = ({ browser, network }: BrowserConfig): Rules | undefined =>
  browser && { ...browser, network: network as NetworkRules };
