import type { Mandate } from "../../contracts/errand.ts";
import { RefusedError } from "../../contracts/errors.ts";
import { holdLock, type Reader, type Tx } from "../../contracts/store.ts";
import { randomCode } from "../../kit/secret.ts";
import { DAY, isTimezone, MINUTE } from "../../kit/time.ts";
import { Zone } from "../../kit/zone.ts";
import type { SchedulesConfig } from "./settings.ts";
import { count, insert, type Schedule } from "./table.ts";
import { readTiming, shortestGap, timesAfter, type When, writeDuration } from "./timing.ts";
import type { Action } from "./types.ts";

const ID_LENGTH = 8;
export const MAX_PER_OWNER = 10_000;
/** One schedule's runs may make this many others in a day. */
export const MAX_CHILDREN = 20;

export interface Plan {
  mandate: Mandate;
  agent: string;
  action: Action;
  when: When;
  zone: Zone;
  skipMissed?: boolean;
  /** The schedule whose run asks for this one. */
  parent?: string;
}

export function readZone(name: string): Zone {
  // Newer versions of Node would take a bare offset too, which knows nothing of daylight saving.
  if (/^[a-z]/i.test(name) && isTimezone(name)) return new Zone(name);
  throw new RefusedError(`"${name}" is not a time zone. Use a name such as Europe/Berlin.`);
}

/** The schedule that a plan comes to, not yet stored. */
export function draft({ limits }: SchedulesConfig, plan: Plan): Schedule {
  const { mandate, agent, action, when, zone, skipMissed, parent = null } = plan;
  const now = Date.now();
  const timing = readTiming(when, zone, now);
  if (parent && timing.type !== "at") {
    throw new RefusedError("A scheduled run may only schedule something once, with at or in.");
  }
  const leastGap = (mandate.caller.role === "owner" ? 1 : limits.member_schedule_minutes) * MINUTE;
  // No cron is faster than a minute, which spares an owner's the check.
  if ((timing.type === "every" || leastGap > MINUTE) && shortestGap(timing, zone.name, now) < leastGap) {
    throw new RefusedError(`That is too often. Leave at least ${writeDuration(leastGap)} between runs.`);
  }
  return {
    id: randomCode(ID_LENGTH).toLowerCase(),
    mandate,
    agent,
    action,
    timing,
    timezone: zone.name,
    skip_missed: skipMissed ? 1 : 0,
    parent,
    state: "active",
    reason: null,
    due_at: timing.type === "at" ? timing.at : (timesAfter(timing, zone.name, now, 1)[0] ?? null),
    asked_at: null,
    failures: 0,
    undelivered: 0,
    token: null,
    created_at: now,
  };
}

export async function insertIfRoom(tx: Tx, config: SchedulesConfig, schedule: Schedule): Promise<void> {
  await holdLock(tx, `schedules ${schedule.mandate.caller.id}`);
  await checkRoom(tx, config, schedule);
  await insert(tx, schedule);
}

/** Throws unless its maker may have one more. */
export async function checkRoom(reader: Reader, { limits }: SchedulesConfig, schedule: Schedule): Promise<void> {
  const { id, role } = schedule.mandate.caller;
  const most = role === "owner" ? MAX_PER_OWNER : limits.member_schedules;
  if ((await count(reader, "schedules WHERE caller = ? AND state <> 'done'", id)) >= most) {
    throw new RefusedError(
      most === 0
        ? "The owner has switched schedules off for members."
        : `The limit is ${most} schedules, paused ones included. Remove one first.`,
    );
  }
  if (schedule.parent === null) return;
  const siblings = "schedules WHERE caller = ? AND parent = ? AND created_at > ?";
  if ((await count(reader, siblings, id, schedule.parent, Date.now() - DAY)) >= MAX_CHILDREN) {
    throw new RefusedError(`The runs of one schedule may make ${MAX_CHILDREN} others in a day.`);
  }
}
