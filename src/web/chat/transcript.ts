import type { ChatLine, ChatUpdate } from "../../contracts/mailbox.ts";

const MAX_LINES = 200;

export interface Transcript {
  lines: ChatLine[];
  /** The turns still to be answered, oldest first, each with its reply so far. */
  pending: Record<string, string>;
}

export function applyUpdate({ lines, pending }: Transcript, update: ChatUpdate): Transcript {
  switch (update.type) {
    case "snapshot":
      return { lines: update.lines, pending: Object.fromEntries(update.pending.map((turn) => [turn, ""])) };
    case "line": {
      const { line } = update;
      if (lines.some(({ id }) => id === line.id)) return { lines, pending };
      return {
        lines: [...lines, line].slice(-MAX_LINES),
        pending: line.author === "user" ? { ...pending, [line.id]: "" } : without(pending, line.turn),
      };
    }
    case "draft":
      return { lines, pending: { ...pending, [update.turn]: update.text } };
    case "done":
      return { lines, pending: without(pending, update.turn) };
    default:
      // A page left open across an upgrade may hear of kinds it does not know.
      return { lines, pending };
  }
}

const without = (pending: Transcript["pending"], turn = ""): Transcript["pending"] => {
  const { [turn]: _, ...rest } = pending;
  return rest;
};
