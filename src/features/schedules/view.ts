import { conversationId } from "../../contracts/message.ts";
import { isTimezone } from "../../kit/time.ts";
import { Zone } from "../../kit/zone.ts";
import type { Schedule } from "./table.ts";
import { timesAfter, writeDuration } from "./timing.ts";
import { readable, type ScheduleView } from "./types.ts";

const NEXT_SHOWN = 3;

/** A zone that Node no longer knows must not hide the schedule that uses it. */
const zoneOf = (name: string): Zone => new Zone(isTimezone(name) ? name : "UTC");

/** With at most `count` of its next times. */
export function viewOf(schedule: Schedule, count = NEXT_SHOWN, zone = zoneOf(schedule.timezone)): ScheduleView {
  const { id, state, reason, action, timing, timezone, due_at, mandate, agent } = schedule;
  const next = due_at === null ? [] : [due_at, ...(count > 1 ? timesAfter(timing, timezone, due_at, count - 1) : [])];
  return {
    id,
    state,
    reason,
    action,
    when: whenOf(schedule, zone),
    timezone,
    skip_missed: schedule.skip_missed === 1,
    next: next.map((at) => zone.write(at)),
    to: conversationId(mandate.from),
    user: mandate.caller.id,
    agent,
    webhook: schedule.token !== null,
  };
}

/** Each with its next time alone. A zone is slow to make, so they share them. */
export function viewsOf(schedules: Schedule[]): ScheduleView[] {
  const names = new Set(schedules.map(({ timezone }) => timezone));
  const zones = new Map([...names].map((name) => [name, zoneOf(name)]));
  return schedules.map((schedule) => viewOf(schedule, 1, zones.get(schedule.timezone)));
}

function whenOf({ timing }: Schedule, zone: Zone): string {
  if (timing.type === "at") return `once, ${readable(zone.write(timing.at))}`;
  if (timing.type === "every") return `every ${writeDuration(timing.every)}`;
  return timing.type === "cron" ? `cron ${timing.cron}` : "on demand";
}

export function describe({ id, state, reason, when, timezone, next }: ScheduleView): string {
  const standing = state === "active" ? "" : ` It is ${state}${reason ? `: ${reason}` : "."}`;
  const coming = next.length > 0 ? ` Next: ${next.map(readable).join(", ")}.` : "";
  return `Schedule ${id}: ${when}, in ${timezone}.${standing}${coming}`;
}

export const timeNow = (zone: Zone): string => `It is now ${readable(zone.write(Date.now()))} in ${zone.name}.`;
