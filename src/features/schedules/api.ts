// Schedules, for code that brings them in from elsewhere.
import { fingerprint } from "../../kit/secret.ts";
import { checkRoom } from "./create.ts";
import { type Context, drafted } from "./owner.ts";
import type { OwnerRequest } from "./requests.ts";
import { count, insert, paused } from "./table.ts";
import { timesAfter } from "./timing.ts";
import type { ScheduleView } from "./types.ts";
import { viewOf } from "./view.ts";

export type { SchedulesConfig } from "./settings.ts";

export interface Foreign {
  /** It gives the id, so one key never makes two schedules. */
  key: string;
  request: OwnerRequest;
  /** Any one time of an interval. */
  anchor?: number;
  /** Why it starts paused. */
  paused?: string;
}

/** Checks it as `paw schedule add` would, and writes nothing until `save` is called. `undefined` if it is there already. */
export async function prepareSchedule(
  context: Context,
  { key, request, anchor, paused: reason }: Foreign,
): Promise<{ view: ScheduleView; save(): Promise<void> } | undefined> {
  const { store, config } = context;
  const id = Buffer.from(fingerprint(key), "base64url").toString("hex", 0, 5);
  if ((await count(store, "schedules WHERE id = ?", id)) > 0) return undefined;
  const made = await drafted(context, request);
  const [due_at = made.due_at] = timesAfter(made.timing, made.timezone, Date.now(), 1, anchor);
  const schedule = reason ? paused({ ...made, id }, reason) : { ...made, id, due_at };
  await checkRoom(store, config, schedule);
  return { view: viewOf(schedule), save: () => store.write((tx) => insert(tx, schedule)) };
}
