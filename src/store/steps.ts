import type { Tx } from "../contracts/store.ts";
import type { SendStep, Timed, TurnStep } from "../contracts/trace.ts";

export const MAX_STEP_TEXT = 300;
/** Room for some 2,000 steps. A turn that has more shows only its outcome after them. */
const MAX_STEPS_LENGTH = 200_000;
/** A day of retries would be over a thousand attempts, of which the first and the last tell the story. */
const KEPT = { first: 10, last: 30 };

/** A turn's steps are lines of JSON, so that adding one needs no read. */
export async function recordStep(tx: Tx, turn: string, step: TurnStep, at = Date.now()): Promise<void> {
  const sql = `UPDATE inbox SET steps = steps || ? WHERE id = ? AND LENGTH(steps) < ${MAX_STEPS_LENGTH}`;
  await tx.run(sql, `${JSON.stringify({ ...step, at })}\n`, turn);
}

export const parseSteps = (lines: string): Timed<TurnStep>[] =>
  lines.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));

export function withStep<T extends { steps: Timed<SendStep>[] }>(item: T, step: SendStep, at = Date.now()): T {
  const steps = [...item.steps, { ...step, at }];
  const [gap] = steps.slice(KEPT.first);
  if (gap && steps.length > KEPT.first + 1 + KEPT.last) {
    steps.splice(KEPT.first, 2, { type: "omitted", at: gap.at, count: (gap.type === "omitted" ? gap.count : 1) + 1 });
  }
  return { ...item, steps };
}
