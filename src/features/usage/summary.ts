import { escapeMarkdown, plural } from "../../kit/text.ts";
import { costOf, count, figure, withUnit } from "./format.ts";
import type { Share, Total, UsageReport } from "./types.ts";

const MAX_LISTED = 5;

/** The reply to `/usage`. With `own`, the report is one user's, and may be read by a group. */
export function summary(report: UsageReport, own: boolean): string {
  const { today, period, days, caps, unpriced } = report;
  const limits = caps.map(({ scope, unit, used, limit, reached }) => {
    const whose = own ? "You" : escapeMarkdown(scope);
    return `${whose}: ${figure(used, unit)} of ${withUnit(limit, unit)}${reached ? " (reached)" : ""}`;
  });
  const sections = [
    list(own ? "Your usage" : "Usage", [
      `Today: ${describe(today)}`,
      `Last ${plural(days.length, "day")}: ${describe(period)}`,
    ]),
    list("Daily limits", limits),
  ];
  if (!own) {
    sections.push(
      list("Agents today", largest(report.agents)),
      list("Users today", largest(report.users)),
      list("No known price, so not counted by the dollar limit", unpriced.map(escapeMarkdown)),
    );
  }
  return sections.filter(Boolean).join("\n\n");
}

const list = (title: string, lines: string[]): string =>
  lines.length === 0 ? "" : `**${title}**\n\n${lines.map((line) => `- ${line}`).join("\n")}`;

const describe = (total: Total): string =>
  `${count(total.tokens)} tokens in ${plural(total.calls, "call")}, ${costOf(total) ?? "price unknown"}`;

const largest = (shares: Share[]): string[] =>
  shares
    .filter(({ today }) => today.calls > 0)
    .sort((a, b) => b.today.tokens - a.today.tokens)
    .slice(0, MAX_LISTED)
    .map(({ name, today }) => `${escapeMarkdown(name)}: ${describe(today)}`);
