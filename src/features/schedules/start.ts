// Starting a run. Its row, its errand and the schedule's next time are one transaction.
import type { Order } from "../../contracts/errand.ts";
import { hasRole } from "../../contracts/message.ts";
import type { Json, Tx } from "../../contracts/store.ts";
import { errorMessage } from "../../kit/errors.ts";
import { Zone } from "../../kit/zone.ts";
import { renewMandate } from "../access/api.ts";
import { pauseAndTell } from "./conclude.ts";
import { pauseIfUnheard } from "./delivery.ts";
import { writeRef } from "./lineage.ts";
import type { SchedulesHost } from "./settings.ts";
import { count, insertRun, lock, type NewRun, paused, type Schedule, save } from "./table.ts";
import { GRACE_MS, timesAfter } from "./timing.ts";
import { BODY, FEATURE, readable } from "./types.ts";
import { timeNow } from "./view.ts";

type Cause = Pick<NewRun, "cause" | "key" | "body">;
export type Start = { run: string } | { skipped: "busy" | "no access" | "unheard" };

/** Does what is due for one schedule, if another daemon has not. */
export async function fire(host: SchedulesHost, tx: Tx, id: string): Promise<void> {
  const found = await lock(tx, id);
  if (!found) return;
  const now = Date.now();
  const schedule = { ...found, asked_at: null };
  const { due_at: due, timing, timezone } = schedule;
  if (due === null || due > now) {
    if (found.asked_at === null) return;
    await save(tx, schedule);
    return void (await startRun(host, tx, schedule, { cause: "manual" }));
  }
  const late = now - due > GRACE_MS;
  const skip = late && schedule.skip_missed === 1;
  let next: number | undefined;
  let missed: string;
  try {
    // However many times were missed, the next is counted from now. After a skip, one that is still on time counts.
    [next] = timesAfter(timing, timezone, skip ? now - GRACE_MS : now, 1, due);
    missed = late ? readable(new Zone(timezone).write(due)) : "";
  } catch (error) {
    return pauseAndTell(host, tx, schedule, `Its time can no longer be read (${errorMessage(error)}).`);
  }
  const moved: Schedule = { ...schedule, due_at: next ?? null, state: next === undefined ? "done" : "active" };
  await save(tx, skip ? { ...moved, asked_at: found.asked_at } : moved);
  if (skip) await recordSkip(host, tx, schedule, "time", `It was due ${missed}, and it skips what it misses.`);
  else await startRun(host, tx, moved, { cause: late ? "catch-up" : "time" }, missed);
}

/** `schedule` must be locked. `missed` is the time at which a late run was due. */
export async function startRun(
  host: SchedulesHost,
  tx: Tx,
  schedule: Schedule,
  why: Cause,
  missed = "",
): Promise<Start> {
  const { id, agent } = schedule;
  if (await count(tx, "schedule_runs WHERE schedule = ? AND outcome = 'running'", id)) {
    await recordSkip(host, tx, schedule, why.cause, "The run before it was still going.");
    return { skipped: "busy" };
  }
  // A run by hand, like the only run of one that is done, is not one of a series.
  const repeats = schedule.state === "active" && why.cause !== "manual";
  const unheard = repeats && (await pauseIfUnheard(host, tx, schedule));
  if (unheard) {
    await recordSkip(host, tx, schedule, why.cause, unheard);
    return { skipped: "unheard" };
  }
  const { caller } = schedule.mandate;
  const mandate = await renewMandate(tx, host.config, schedule.mandate);
  if (!mandate || !hasRole(mandate.caller.role, caller.role)) {
    // Its chat is not told: paw says nothing to someone who has been shut out.
    const reason = `${caller.id} no longer has the access that it was made with.`;
    await save(tx, paused(schedule, reason));
    await recordSkip(host, tx, schedule, why.cause, reason);
    return { skipped: "no access" };
  }
  const run = await insertRun(tx, schedule, { ...why, outcome: "running" });
  await host.queueTurn(tx, {
    feature: FEATURE,
    ref: writeRef({ schedule: id, run }),
    mandate: { ...mandate, tainted: mandate.tainted || Boolean(why.body) },
    agent,
    ...work(schedule, why.body ?? "", missed),
  });
  host.changed(tx);
  return { run };
}

async function recordSkip(
  host: SchedulesHost,
  tx: Tx,
  schedule: Schedule,
  cause: Cause["cause"],
  detail: string,
): Promise<void> {
  await insertRun(tx, schedule, { cause, outcome: "skipped", detail });
  host.changed(tx);
}

/** A webhook's body stays out of the text, which counts as the asker's own words. It joins a prompt when that is read. */
function work({ id, action, timezone }: Schedule, body: string, missed: string): Pick<Order, "text" | "call"> {
  if ("tool" in action) {
    return {
      text: `Schedule ${id} calls ${action.tool}.`,
      call: { name: action.tool, input: fill(action.input, body) },
    };
  }
  const lateness = missed && ` It was due ${missed}.`;
  const note = `This is a run of schedule ${id}.${lateness} ${timeNow(new Zone(timezone))}`;
  return {
    text: `[${note} Do what follows now, without scheduling it again. Your answer goes to the chat.]\n${action.prompt}`,
  };
}

function fill(input: Json, body: string): Json {
  if (Array.isArray(input)) return input.map((item) => fill(item, body));
  if (typeof input !== "object" || input === null) return input === BODY ? body : input;
  return Object.fromEntries(Object.entries(input).map(([key, value]) => [key, fill(value, body)]));
}
