import type { ChannelHealth } from "../../contracts/events.ts";
import type { Host } from "../../contracts/host.ts";
import { errorMessage } from "../../kit/errors.ts";
import { SECOND, sleep } from "../../kit/time.ts";
import { tellBack, tellDown } from "./notices.ts";
import type { settings } from "./settings.ts";

const POLL_MS = SECOND;
/** A failed channel needs a person, and one that connects again need only show that it holds. */
const SHORT_WAIT_MS = 10 * SECOND;

interface Standing {
  /** Time down less time up, from 0 to the long wait. So a channel that is down more than it is up stays down. */
  arrears: number;
  /** When it last went down with no arrears. */
  downSince: number;
  /** Absent while it is down. */
  upSince?: number;
  /** It has been up since `downSince`, and went down again. */
  flaps: boolean;
  /** What the owners know. */
  told?: "down" | "back";
}

/** Only time that was watched counts, so a channel gets its full wait after a restart. It queries nothing while all is well. */
export async function watch(host: Host<typeof settings>, signal: AbortSignal): Promise<void> {
  const longWait = host.config.limits.channel_down_seconds * SECOND;
  const shortWait = Math.min(longWait, SHORT_WAIT_MS);

  async function tell(channel: string, standing: Standing, { state, detail }: ChannelHealth): Promise<void> {
    const { arrears, downSince, upSince, flaps, told } = standing;
    if (upSince === undefined) {
      if (told === "down" || arrears < (state === "failed" ? shortWait : longWait)) return;
      const cause = flaps ? `it connects only briefly. ${detail}`.trim() : detail;
      if (await tellDown(host, channel, downSince, cause)) standing.told = "down";
    } else if (told !== "back" && arrears === 0 && Date.now() - upSince >= shortWait) {
      await tellBack(host, channel, upSince);
      standing.told = "back";
    }
  }

  const standings = new Map<string, Standing>();
  for (; !signal.aborted; await sleep(POLL_MS, signal)) {
    for (const [channel, health] of Object.entries(host.health().channels)) {
      if (health.state === "stopped" || signal.aborted) {
        standings.delete(channel);
        continue;
      }
      const standing = afterPoll(standings.get(channel), health.state === "connected", longWait);
      standings.set(channel, standing);
      await tell(channel, standing, health).catch((error) =>
        host.log.debug(`the notice about ${channel} has to wait: ${errorMessage(error)}`),
      );
    }
  }
}

function afterPoll(before: Standing | undefined, up: boolean, most: number): Standing {
  const now = Date.now();
  const last = before ?? { arrears: 0, downSince: now, flaps: false };
  if (up) return { ...last, arrears: Math.max(0, last.arrears - POLL_MS), upSince: last.upSince ?? now };
  const fresh = last.arrears === 0;
  return {
    arrears: Math.min(most, last.arrears + POLL_MS),
    downSince: fresh ? now : last.downSince,
    flaps: !fresh && (last.flaps || last.upSince !== undefined),
    told: last.told,
  };
}
