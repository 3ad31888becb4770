import { type Config, localUrl } from "../../contracts/config.ts";
import { RefusedError } from "../../contracts/errors.ts";
import type { Tx } from "../../contracts/store.ts";
import { fingerprint, randomToken } from "../../kit/secret.ts";
import { oneLine } from "../../kit/text.ts";
import { lock, paused, type Schedule, save } from "./table.ts";
import { timesAfter } from "./timing.ts";
import type { Change, Changed } from "./types.ts";
import { describe, viewOf } from "./view.ts";

/** Ids are typed and pasted, so case and padding do not count. */
export const cleanId = (id: string): string => oneLine(id, 40).toLowerCase();

export const noSuchSchedule = (id: string): Error =>
  new RefusedError(`There is no schedule "${cleanId(id)}". The list has their ids.`, 404);

/** The command line does not know an address that the daemon has learnt. */
type Addressed = { config: Config; publicUrls?(): string[] };

export async function applyChange(
  tx: Tx,
  { config, publicUrls }: Addressed,
  id: string,
  change: Change,
): Promise<Changed> {
  const schedule = await lock(tx, cleanId(id));
  if (!schedule) throw noSuchSchedule(id);
  if (change === "remove") {
    await tx.run("DELETE FROM schedules WHERE id = ?", schedule.id);
    return { result: `Schedule ${schedule.id} is removed.` };
  }
  const token = change === "webhook" ? randomToken() : undefined;
  const after = token ? { ...schedule, token: fingerprint(token) } : changed(schedule, change);
  if (token && schedule.timing.type === "at") throw new RefusedError("A schedule that runs once takes no webhook.");
  await save(tx, after);
  const view = viewOf(after);
  if (change === "run") return { result: `Schedule ${schedule.id} runs as soon as paw can.`, schedule: view };
  if (change === "revoke") return { result: `Schedule ${schedule.id} has no webhook now.`, schedule: view };
  const url = `${publicUrls?.()[0] ?? config.server.public_url ?? localUrl(config.server)}/hooks/schedules/${schedule.id}`;
  return { result: describe(view), schedule: view, webhook: token ? { url, token } : undefined };
}

/** The schedule as a change leaves it. */
export function changed(schedule: Schedule, change: Change): Schedule {
  const { id, state, timing, timezone, created_at } = schedule;
  if (change === "run") return { ...schedule, asked_at: Date.now() };
  if (change === "revoke") return { ...schedule, token: null };
  if (state === "done") throw new RefusedError(`Schedule ${id} has run already. Make a new one.`);
  if (change === "pause") return state === "paused" ? schedule : paused(schedule, null);
  if (state === "active") return schedule;
  // Nothing is owed for the pause, except the only time of one that runs once.
  const [next = null] = timing.type === "at" ? [timing.at] : timesAfter(timing, timezone, Date.now(), 1, created_at);
  return { ...schedule, state: "active", reason: null, failures: 0, undelivered: 0, due_at: next };
}
