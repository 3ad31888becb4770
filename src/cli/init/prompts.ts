// @clack/prompts, with Ctrl-C turned into an error.
import * as clack from "@clack/prompts";
import { CommandError, EXIT } from "../../contracts/errors.ts";

export class Cancelled extends CommandError {
  constructor() {
    super("Cancelled. Nothing was saved.");
  }
}

export async function answered<T>(prompt: Promise<T>): Promise<Exclude<T, symbol>> {
  const answer = await prompt;
  if (!isAnswer(answer)) throw new Cancelled();
  return answer;
}

const isAnswer = <T>(value: T): value is Exclude<T, symbol> => typeof value !== "symbol";

export interface Option {
  value: string;
  label: string;
  hint?: string;
}

export const choose = (message: string, options: Option[], initialValue?: string): Promise<string> =>
  answered(clack.select<string>({ message, options, initialValue }));

export const confirm = (message: string): Promise<boolean> => answered(clack.confirm({ message }));

/** Shows a spinner or a bar during `work`. Ctrl-C under one ends the process at once, and would call that a success. */
export async function showing<T>(shown: clack.SpinnerResult, message: string, work: () => Promise<T>): Promise<T> {
  const fail = (): void => {
    process.exitCode = EXIT.failed;
  };
  const end = (): never => process.exit(EXIT.failed);
  process.on("exit", fail).on("SIGINT", end).on("SIGTERM", end);
  shown.start(message);
  try {
    return await work();
  } finally {
    shown.clear();
    process.off("exit", fail).off("SIGINT", end).off("SIGTERM", end);
  }
}
