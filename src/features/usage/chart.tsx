import type { VNode } from "preact";
import { plural } from "../../kit/text.ts";
import { Chart } from "../../web/ui/chart.tsx";
import { costOf, count, dollars } from "./format.ts";
import type { Unit, UsageReport } from "./types.ts";

type Day = UsageReport["days"][number];

/** A day's name is a date with no zone, so it is read and shown in the same one. */
const DATE = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });
const LABEL_EVERY_DAYS = 7;

const dateOf = ({ day }: Day): string => DATE.format(new Date(day));
const describe = (day: Day): string =>
  [`${count(day.tokens)} tokens`, costOf(day), plural(day.calls, "call")].filter(Boolean).join(" · ");

/** One bar a day. */
export const DailyChart = ({ days, unit }: { days: Day[]; unit: Unit }): VNode => (
  <Chart
    points={days.map((day) => ({ label: dateOf(day), value: day[unit], detail: describe(day) }))}
    reach={unit === "usd" ? 0.02 : 10}
    format={unit === "usd" ? dollars : undefined}
    labelEvery={LABEL_EVERY_DAYS}
  />
);
