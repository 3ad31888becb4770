import type { MessageBus } from "../bus/message-bus.ts";
import { StoreUnavailableError } from "../contracts/errors.ts";
import type { Action, ToolEvent, Verdict } from "../contracts/feature.ts";
import type { Registry } from "../contracts/registry.ts";
import type { Tx } from "../contracts/store.ts";
import { type Turn, where } from "../contracts/turn.ts";
import { errorMessage } from "../kit/errors.ts";
import { oneLine } from "../kit/text.ts";
import { MAX_STEP_TEXT, recordStep } from "../store/steps.ts";

const STRICTNESS = { allow: 0, wait: 1, deny: 2 };

/** The strictest verdict of all the guards, or `undefined` when none has an opinion. A guard that throws denies. */
export async function consultGuards(registry: Registry, action: Action, turn: Turn): Promise<Verdict | undefined> {
  let strictest: Verdict | undefined;
  for (const guard of registry.hooks("guard")) {
    let verdict: Verdict | undefined;
    try {
      verdict = await guard(action, turn);
    } catch (error) {
      // A denial would fail the turn. This way the guards are asked again once the store is back.
      if (action.type === "model" && error instanceof StoreUnavailableError) throw error;
      verdict = { type: "deny", reason: `A safety check failed: ${errorMessage(error)}` };
    }
    if (verdict?.type === "deny") return verdict;
    if (verdict && (!strictest || STRICTNESS[verdict.type] > STRICTNESS[strictest.type])) strictest = verdict;
  }
  return strictest;
}

export async function witness(registry: Registry, event: ToolEvent, turn: Turn, tx: Tx): Promise<void> {
  const tool = oneLine(event.tool, MAX_STEP_TEXT);
  if (event.type === "started") await recordStep(tx, turn.id, { type: "tool", tool });
  else {
    const error = event.failed ? oneLine(event.text, MAX_STEP_TEXT) : undefined;
    await recordStep(tx, turn.id, { type: "result", tool, ran: event.ran, error });
  }
  for (const tell of registry.hooks("witness")) await tell(event, turn, tx);
}

/** Runs a program between the two halves of every feature's `watch`. */
export async function watched<T>(registry: Registry, bus: MessageBus, turn: Turn, run: () => Promise<T>): Promise<T> {
  const report = (error: unknown): undefined => {
    bus.emit({ type: "error", ...where(turn), message: `A program ran unwatched: ${errorMessage(error)}` });
  };
  const endings = await Promise.all(registry.hooks("watch").map((watch) => watch(turn).catch(report)));
  try {
    return await run();
  } finally {
    for (const end of endings) await end?.().catch(report);
  }
}
