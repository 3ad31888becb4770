import type { Configured } from "../../contracts/config.ts";
import type { Host } from "../../contracts/host.ts";
import { dollars, integer } from "../../contracts/settings.ts";

const tokens = integer(0).optional();
const usd = dollars.optional();

export const settings = {
  limits: {
    daily_tokens: tokens,
    daily_usd: usd,
    user_daily_tokens: tokens,
    user_daily_usd: usd,
    guest_daily_tokens: integer(0).default(1_000_000),
  },
  agent: { daily_tokens: tokens, daily_usd: usd },
};

export type UsageConfig = Configured<typeof settings>;

export type UsageHost = Host<typeof settings>;
