// For the terminal and the page alike.
import { duration, MINUTE, SECOND } from "../../kit/time.ts";
import type { TracedMessage } from "./types.ts";

export function elapsed(ms: number): string {
  if (ms < SECOND) return `${Math.max(0, ms)} ms`;
  return ms < MINUTE ? `${(ms / SECOND).toFixed(1)} s` : duration(ms);
}

const DELIVERIES = { sent: "delivered", queued: "not delivered yet", dead: "not delivered", dropped: "dropped" };

export function verdictOf({ outcome, delivery }: TracedMessage): string {
  if (outcome === "posted") return DELIVERIES[delivery ?? "queued"];
  return outcome === "answered" && delivery && delivery !== "sent" ? `answered, but ${DELIVERIES[delivery]}` : outcome;
}
