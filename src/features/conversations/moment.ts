import { HttpError } from "../../contracts/errors.ts";
import { oneLine } from "../../kit/text.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../kit/time.ts";
import { offsetMs, type Zone } from "../../kit/zone.ts";

const TIME =
  /^(?:(today|yesterday|\d{4}-\d\d-\d\d)[t ]+)?(\d\d?):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)? ?(?:([ap])m)? ?(z|[+-](?:0\d|1[0-4])(?::?[0-5]\d)?)?$/;

/** A time in the past, on the zone's clock unless it has an offset. Without a day it is the last time the clock showed it. */
export function readMoment(text: string, zone: Zone, now: number): number {
  const refuse = (why: string): HttpError => new HttpError(400, `"${oneLine(text, 60)}" ${why}`);
  const [, day, hours, minutes, seconds = 0, half, offset] = text.trim().toLowerCase().match(TIME) ?? [];
  const hour = half ? (Number(hours) % 12) + (half === "p" ? 12 : 0) : Number(hours);
  const today = Math.floor((offset ? now + offsetMs(offset) : zone.wallTime(now)) / DAY) * DAY;
  const days = day === undefined ? [today, today - DAY] : [midnightOf(day, today)];
  if (!(Number(hours) <= (half ? 12 : 23)) || days.some(Number.isNaN)) {
    throw refuse('is not a time. Write one such as 14:02, "yesterday 14:02" or "2026-03-01 14:02".');
  }
  const walls = days.map((start) => start + hour * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND);
  const instants = walls.flatMap((wall) => (offset ? wall - offsetMs(offset) : zone.instants(wall)));
  if (instants.length === 0) throw refuse(`was skipped when the clocks in ${zone.name} changed.`);
  const past = instants.filter((at) => at <= now);
  if (past.length === 0) throw refuse(`is still to come in ${zone.name}.`);
  return Math.max(...past);
}

function midnightOf(day: string, today: number): number {
  if (day === "today" || day === "yesterday") return day === "today" ? today : today - DAY;
  const date = new Date(day);
  // JavaScript takes 30 February for a day in March.
  return date.toJSON()?.startsWith(day) ? date.getTime() : Number.NaN;
}

/** `2026-03-01 14:02:07`, on the zone's clock. */
export const stamp = (zone: Zone, at: number): string => zone.write(at).slice(0, 19).replace("T", " ");
