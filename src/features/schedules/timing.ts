// Reading when a schedule runs, and working out its times. What cannot be read is an error, never a guess.
import { RefusedError } from "../../contracts/errors.ts";
import { errorMessage } from "../../kit/errors.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../kit/time.ts";
import { offsetMs, type Zone } from "../../kit/zone.ts";
import { cronTimes } from "./cron.ts";
import type { Timing } from "./types.ts";

/** A time that passed no longer ago than this is still on time. */
export const GRACE_MS = MINUTE;
const MAX_AHEAD_MS = 100 * 366 * DAY;

const UNITS = [
  { ms: 7 * DAY, names: ["w", "week", "weeks"] },
  { ms: DAY, names: ["d", "day", "days"] },
  { ms: HOUR, names: ["h", "hr", "hrs", "hour", "hours"] },
  { ms: MINUTE, names: ["m", "min", "mins", "minute", "minutes"] },
  { ms: SECOND, names: ["s", "sec", "secs", "second", "seconds"] },
];
const ISO_DURATION = /^P(\d+W)?(\d+D)?(?:T(\d+H)?(\d+M)?(\d+S)?)?$/;
const ISO_TIME =
  /^(?:(\d{4}-\d\d-\d\d)[T ])?(\d\d:\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(Z|[+-](?:0\d|1[0-4])(?::?[0-5]\d)?)?$/;

export type When = Partial<Record<"at" | "in" | "cron" | "every", string>>;

export function readTiming(when: When, zone: Zone, now: number): Timing {
  const given = [when.at, when.in, when.cron, when.every].filter(Boolean);
  if (given.length > 1) throw new RefusedError("Give only one of at, in, cron and every.");
  if (when.at) return { type: "at", at: readTime(when.at, zone, now) };
  if (when.in) return { type: "at", at: now + readDuration(when.in) };
  if (when.every) return { type: "every", every: readDuration(when.every) };
  return when.cron ? { type: "cron", cron: readCron(when.cron, zone, now) } : { type: "never" };
}

/** Up to `count` times later than `after`. An interval keeps in step with `anchor`, which is any one of its times. */
export function timesAfter(timing: Timing, timezone: string, after: number, count: number, anchor = after): number[] {
  if (timing.type === "never") return [];
  if (timing.type === "at") return timing.at > after ? [timing.at] : [];
  if (timing.type === "cron") return cronTimes(timing.cron, timezone, after, count);
  const first = Math.floor((after - anchor) / timing.every) + 1;
  return Array.from({ length: count }, (_, step) => anchor + (first + step) * timing.every);
}

/** The least time between two runs. A hundred of them cover a cron's minutes and the step to its next hour. */
export function shortestGap(timing: Timing, timezone: string, now: number): number {
  const times = timesAfter(timing, timezone, now, 100);
  return Math.min(...times.slice(1).map((time, before) => time - (times[before] ?? 0)));
}

/** As `every` takes it: "1h30m". */
export function writeDuration(total: number): string {
  const parts = UNITS.map(({ ms, names }, at) => {
    const amount = Math.floor((total % (UNITS[at - 1]?.ms ?? Number.POSITIVE_INFINITY)) / ms);
    return amount > 0 ? `${amount}${names[0]}` : "";
  });
  return parts.join("");
}

function readDuration(text: string): number {
  const plain = text.match(ISO_DURATION)?.slice(1).join("").toLowerCase() ?? text;
  // Elsewhere a capital M means months, so it is not taken for minutes.
  const unitMs = (unit: string): number =>
    UNITS.find(({ names }) => unit !== "M" && names.includes(unit.toLowerCase()))?.ms ?? Number.NaN;
  let total = 0;
  const rest = plain.replace(/(\d+(?:\.\d+)?)\s*([a-z]+)\s*/gi, (_part, amount: string, unit: string) => {
    total += Number(amount) * unitMs(unit);
    return "";
  });
  if (rest !== "" || !(total >= SECOND)) {
    throw new RefusedError(`"${text}" is not a length of time. Write one such as 90s, 20m, 1h30m, 2d or 1w.`);
  }
  if (total > MAX_AHEAD_MS) throw new RefusedError(`"${text}" is more than 100 years.`);
  return Math.round(total / SECOND) * SECOND;
}

function readTime(text: string, zone: Zone, now: number): number {
  const [, date, time, seconds = "00", fraction = "", offset] = text.toUpperCase().match(ISO_TIME) ?? [];
  const today = Math.floor((offset ? now + offsetMs(offset) : zone.wallTime(now)) / DAY) * DAY;
  const days = date ? [date] : [today, today + DAY].map((day) => new Date(day).toISOString().slice(0, 10));
  for (const day of days) {
    const written = `${day}T${time}:${seconds}.${fraction.padEnd(3, "0").slice(0, 3)}Z`;
    const wall = Date.parse(written);
    // JavaScript would take 30 February for a day in March.
    if (Number.isNaN(wall) || new Date(wall).toISOString() !== written) {
      throw new RefusedError(
        `"${text}" is not a date and time. Write YYYY-MM-DDTHH:MM, or HH:MM for the next such time.`,
      );
    }
    const instants = offset ? [wall - offsetMs(offset)] : zone.instants(wall);
    if (instants.length === 0 && wall > zone.wallTime(now)) {
      throw new RefusedError(`The clocks in ${zone.name} skip ${time} on ${day}. Choose another time.`);
    }
    const at = instants.find((instant) => instant > now - GRACE_MS);
    if (at === undefined) continue;
    if (at - now > MAX_AHEAD_MS) throw new RefusedError(`"${text}" is more than 100 years away.`);
    return at;
  }
  throw new RefusedError(`"${text}" is in the past.`);
}

function readCron(text: string, { name }: Zone, now: number): string {
  const cron = text.replace(/\s+/g, " ");
  const unreadable = (why: string): RefusedError =>
    new RefusedError(`"${text}" is not a cron expression: ${why}. "30 9 * * MON-FRI" is 09:30 on weekdays.`);
  // croner would also take a date, or a sixth field for seconds.
  if (!/^(@\w+|[^ :]+( [^ :]+){4})$/.test(cron)) {
    throw unreadable("it needs five fields, for minute, hour, day, month and weekday");
  }
  try {
    if (cronTimes(cron, name, now, 1).length > 0) return cron;
  } catch (error) {
    throw unreadable(errorMessage(error).replace(/^CronPattern: |\.$/g, ""));
  }
  throw new RefusedError(`"${text}" names a day that never comes.`);
}
