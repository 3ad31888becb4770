import { type Turn, where } from "../../contracts/turn.ts";
import { errorMessage } from "../../kit/errors.ts";
import { escapeMarkdown, oneLine } from "../../kit/text.ts";
import type { VoiceHost } from "./settings.ts";

const MAX_DETAIL_LENGTH = 400;

/** Reports a failure to the log and the dashboard. Returns its cause if the asker may know it, since it can name hosts and paths. */
export function report(host: VoiceHost, turn: Turn, what: string, error: unknown): string | undefined {
  const cause = oneLine(host.redact(errorMessage(error)), MAX_DETAIL_LENGTH);
  host.emit({ type: "error", ...where(turn), message: `${what}: ${cause}` });
  return turn.caller.role === "owner" && turn.message.direct ? escapeMarkdown(cause) : undefined;
}
