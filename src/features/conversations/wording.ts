// For the terminal and the page alike.
import type { TracedMessage } from "./types.ts";

const DELIVERIES = { sent: "delivered", queued: "not delivered yet", dead: "not delivered", dropped: "dropped" };

export function verdictOf({ outcome, delivery }: TracedMessage): string {
  if (outcome === "posted") return DELIVERIES[delivery ?? "queued"];
  return outcome === "answered" && delivery && delivery !== "sent" ? `answered, but ${DELIVERIES[delivery]}` : outcome;
}
