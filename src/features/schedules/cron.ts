import { Cron } from "croner";
import { Zone } from "../../kit/zone.ts";

/** Its minute or its hour is open, so it sets a pace rather than naming times of day. */
const PACED = /^(@hourly|[*?]|\S+ [*?])/i;

/**
 * Up to `count` times later than `after`. A pace holds in real time through a change of the clocks. A named time
 * comes once a day, when the clock first reaches it. croner does that only for a single time: it would run
 * `30 1,13` twice on the night that the clocks go back, and drop `30 2,14` on the night that they go forward.
 */
export function cronTimes(expression: string, timezone: string, after: number, count: number): number[] {
  if (PACED.test(expression)) return new Cron(expression, { timezone }).nextRuns(count, new Date(after)).map(Number);
  const [zone, onTheWall] = [new Zone(timezone), new Cron(expression, { utcOffset: 0 })];
  const times: number[] = [];
  let wall = onTheWall.nextRun(new Date(zone.wallTime(after)));
  for (; wall && times.length < count; wall = onTheWall.nextRun(wall)) {
    const at = zone.reaches(wall.getTime());
    if (at > (times.at(-1) ?? after)) times.push(at);
  }
  return times;
}
