import type { Host } from "../../contracts/host.ts";
import { sleep } from "../../kit/time.ts";
import type { Calendar } from "./calendar.ts";
import { capId, capsOn, hasDollarCap, Tally } from "./caps.ts";
import { noticesOn, type Payer, type Spending, spendingOn } from "./records.ts";
import type { settings } from "./settings.ts";
import type { CapUse, Share, Total, UsageReport } from "./types.ts";

const PERIOD_DAYS = 30;
const MAX_SHARES = 50;

/** All usage, or with `only` one user's calls and their own caps. */
export async function report(
  { config, store }: Pick<Host<typeof settings>, "config" | "store">,
  calendar: Calendar,
  only?: Payer,
): Promise<UsageReport> {
  const day = calendar.dayOf(Date.now());
  const days: { day: string; spending: Spending[] }[] = [];
  // Days that are no longer kept would read as days that cost nothing.
  for (const each of calendar.daysUpTo(day, Math.min(PERIOD_DAYS, config.store.retention_days))) {
    const spending = await spendingOn(store, each);
    days.push({ day: each.name, spending: spending.filter(({ caller }) => !only || caller === only.caller) });
    // SQLite answers on this thread, so messages get their turn between the days.
    if (spending.length > 0) await sleep(0);
  }
  const today = days.at(-1)?.spending ?? [];
  const period = days.flatMap(({ spending }) => spending);

  const caps = only
    ? capsOn(config, only).filter(({ scope }) => scope === only.caller)
    : [
        ...Object.keys(config.agents).flatMap((agent) =>
          capsOn(config, { agent, caller: "", role: "guest" }).reverse(),
        ),
        ...today.filter(({ role }) => role === "member").flatMap((member) => capsOn(config, member)),
      ].filter(({ scope }) => scope !== "");
  const tally = Tally.of(config, today);
  const told = await noticesOn(store, day);
  const uses = [...new Map(caps.map((cap) => [capId(cap), cap]))].map(([id, cap]): CapUse => {
    const used = tally.used(cap);
    return { ...cap, used, reached: used >= cap.limit || told.includes(id) };
  });
  const escaped = today.filter((row) => row.unpriced > 0 && hasDollarCap(capsOn(config, row)));

  return {
    timezone: config.timezone,
    days: days.map(({ day, spending }) => ({ day, ...total(spending) })),
    today: total(today),
    period: total(period),
    agents: shares(today, period, ({ agent }) => agent),
    users: shares(today, period, ({ caller, role }) => (role === "guest" ? "guests" : caller)),
    models: shares(today, period, ({ model }) => model),
    caps: uses,
    unpriced: [...new Set(escaped.map(({ model }) => model))],
  };
}

const NOTHING: Total = { calls: 0, unpriced: 0, tokens: 0, usd: 0 };

const plus = (a: Total, b: Total): Total => ({
  calls: a.calls + b.calls,
  unpriced: a.unpriced + b.unpriced,
  tokens: a.tokens + b.tokens,
  usd: a.usd + b.usd,
});

const total = (rows: Total[]): Total => rows.reduce(plus, NOTHING);

function shares(today: Spending[], period: Spending[], nameOf: (row: Spending) => string): Share[] {
  const byName = (rows: Spending[]): Map<string, Total> => {
    const totals = new Map<string, Total>();
    for (const row of rows) totals.set(nameOf(row), plus(totals.get(nameOf(row)) ?? NOTHING, row));
    return totals;
  };
  const todays = byName(today);
  return [...byName(period)]
    .map(([name, sum]) => ({ name, today: todays.get(name) ?? NOTHING, period: sum }))
    .sort((a, b) => b.period.tokens - a.period.tokens)
    .slice(0, MAX_SHARES);
}
