import type { ChannelState } from "../../contracts/events.ts";
import type { Host } from "../../contracts/host.ts";
import { errorMessage } from "../../kit/errors.ts";
import { SECOND, sleep } from "../../kit/time.ts";
import { tellBack, tellDown } from "./notices.ts";
import type { settings } from "./settings.ts";

const POLL_MS = SECOND;
/** A failed channel needs a person, and one that connects again need only show that it holds. */
const SHORT_WAIT_MS = 10 * SECOND;

/** An unbroken stretch of being up, or of being down. */
interface Spell {
  up: boolean;
  since: number;
  /** The owners know what there is to know. */
  settled: boolean;
}

/** Only time that was watched counts, so a channel gets its full wait after a restart. It queries nothing while all is well. */
export async function watch(host: Host<typeof settings>, signal: AbortSignal): Promise<void> {
  const longWait = host.config.limits.channel_down_seconds * SECOND;
  const waitFor = (state: ChannelState): number =>
    state === "failed" || state === "connected" ? Math.min(longWait, SHORT_WAIT_MS) : longWait;
  const spells = new Map<string, Spell>();
  for (; !signal.aborted; await sleep(POLL_MS, signal)) {
    for (const [channel, { state, detail }] of Object.entries(host.health().channels)) {
      const up = state === "connected";
      if (state === "stopped" || spells.get(channel)?.up !== up) spells.delete(channel);
      if (state === "stopped") continue;
      const spell = spells.get(channel) ?? { up, since: Date.now(), settled: false };
      spells.set(channel, spell);
      if (spell.settled || Date.now() - spell.since < waitFor(state) || signal.aborted) continue;
      try {
        if (up) await tellBack(host, channel, spell.since);
        spell.settled = up || (await tellDown(host, channel, spell.since, detail));
      } catch (error) {
        host.log.debug(`the notice about ${channel} has to wait: ${errorMessage(error)}`);
      }
    }
  }
}
