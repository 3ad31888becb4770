import type { VNode } from "preact";
import type { ChannelState } from "../../contracts/events.ts";
import { Badge, type Tone } from "./components.tsx";
import { useDaemon } from "./daemon.ts";

export const CHANNEL_TONES: Record<ChannelState, Tone> = {
  connected: "good",
  connecting: "warn",
  degraded: "warn",
  failed: "bad",
  stopped: "quiet",
};

/** While paw does not answer, nobody knows. */
export function ChannelBadge({ state }: { state: ChannelState }): VNode {
  const stale = useDaemon().status.problem !== undefined;
  return <Badge tone={stale ? "quiet" : CHANNEL_TONES[state]}>{stale ? "unknown" : state}</Badge>;
}
