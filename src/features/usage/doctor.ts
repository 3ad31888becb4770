import { type DoctorContext, explain, type Finding, warn } from "../../contracts/doctor.ts";
import { priceWarnings } from "./notices.ts";
import type { settings, UsageConfig } from "./settings.ts";

const isCapped = ({ daily_tokens, daily_usd }: Pick<UsageConfig["limits"], "daily_tokens" | "daily_usd">): boolean =>
  (daily_tokens ?? daily_usd) !== undefined;

export function examine({ config }: DoctorContext<typeof settings>): Finding[] {
  const { limits, agents, channels } = config;
  const findings = priceWarnings(config).map((text) => warn("spending", ...explain(text, "Give the model a price.")));
  const uncapped =
    !isCapped(limits) && Object.values(agents).some((agent) => agent.backend !== "echo" && !isCapped(agent));
  const hasGuests = Object.values(channels).some((channel) => "access" in channel && channel.access === "open");
  if (uncapped && hasGuests && limits.guest_daily_tokens > 0) {
    const message = `there is no cap on the day's total, and guests may use ${limits.guest_daily_tokens.toLocaleString("en")} tokens a day`;
    findings.push(warn("spending", message, "Set daily_usd or daily_tokens under [limits]."));
  }
  return findings;
}
