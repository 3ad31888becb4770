import type { Tx } from "../../contracts/store.ts";

/** With retries and fallbacks. A model that keeps calling for tools must not use up the calls of the other steps. */
const CALLS_PER_STEP = 5;
const KEPT_FOR_WRITING = 2;

export type Kind = "plan" | "search" | "fetch" | "read" | "check" | "write";

/** One errand's work. `at` is the index of its question or page, or else the round. */
export interface Step {
  kind: Kind;
  at: number;
}

export interface Attempt extends Step {
  run: string;
  again: boolean;
}

export const refOf = ({ run, kind, at, again }: Attempt): string => `${run}/${kind}/${at}${again ? "/again" : ""}`;

export function attemptOf(ref: string): Attempt {
  const [run = "", kind, at, again] = ref.split("/");
  return { run, kind: kind as Kind, at: Number(at), again: again !== undefined };
}

/** Counts a model call before it is made, so one that a crash repeats counts twice. Resolves to why it may not be. */
export async function spendCall(tx: Tx, ref: string): Promise<string | undefined> {
  const { run, kind } = attemptOf(ref);
  const step = await tx.get<{ model_calls: number }>("SELECT model_calls FROM research_steps WHERE ref = ?", ref);
  if (!step || step.model_calls >= CALLS_PER_STEP) return `The model gave no answer in ${CALLS_PER_STEP} calls.`;
  const spent = await tx.run(
    "UPDATE research_runs SET model_calls = model_calls + 1 WHERE id = ? AND model_calls + ? < max_model_calls",
    run,
    kind === "write" ? 0 : KEPT_FOR_WRITING,
  );
  if (spent === 0) return "The run reached its limit of model calls.";
  await tx.run("UPDATE research_steps SET model_calls = model_calls + 1 WHERE ref = ?", ref);
  return undefined;
}
