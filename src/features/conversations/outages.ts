import { HEARTBEAT_MS, type Spell } from "../../contracts/trace.ts";
import { SECOND } from "../../kit/time.ts";
import type { Outage } from "./types.ts";

/** Every start spends a moment connecting. */
const USUAL_START_MS = 5 * SECOND;

/** When a channel was not connected, from its first spell on. The last spell goes on for as long as it has a heartbeat. */
export function outagesIn(channel: string, spells: Spell[], now: number, clean: (text: string) => string): Outage[] {
  return spells.flatMap(({ state, detail, since: from, until }, at): Outage[] => {
    const next = spells[at + 1];
    if (state === "stopped") return [{ from, to: next?.since, state, text: `paw or ${channel} was stopped` }];
    // A change of state ends one spell as it begins the next, so a gap is a time that nobody recorded.
    const cutOff = next ? next.since > until : now - until > 2 * HEARTBEAT_MS;
    const to = cutOff ? until : next?.since;
    const outages: Outage[] = [];
    if (state !== "connected" && (state !== "connecting" || (to ?? now) - from > USUAL_START_MS)) {
      const how = state === "connecting" ? "still connecting" : `down (${state})`;
      outages.push({ from, to, state, text: `${channel} was ${how}${detail && `: ${clean(detail)}`}` });
    }
    const text = "paw was not running: it crashed, was killed or its machine slept, up to a minute after this time";
    return cutOff ? [...outages, { from: until, to: next?.since, state: "absent", text }] : outages;
  });
}
