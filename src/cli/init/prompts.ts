// @clack/prompts, with Ctrl-C turned into an error.
import * as clack from "@clack/prompts";
import { CommandError, EXIT } from "../../contracts/errors.ts";
import { deferred } from "../../kit/time.ts";

const SHOW_CURSOR = "\x1b[?25h";

class Cancelled extends CommandError {
  constructor() {
    super("Cancelled. Nothing was saved.");
  }
}

export async function answered<T>(prompt: Promise<T>): Promise<Exclude<T, symbol>> {
  // Ctrl-D closes the input without settling the prompt, which leaves the process with nothing to do.
  const ended = deferred<symbol>();
  const end = (): void => void process.stdout.write(SHOW_CURSOR, () => ended.resolve(Symbol()));
  process.once("beforeExit", end);
  const answer = await Promise.race([prompt, ended.promise]).finally(() => process.off("beforeExit", end));
  if (!isAnswer<T>(answer)) throw new Cancelled();
  return answer;
}

const isAnswer = <T>(value: T | symbol): value is Exclude<T, symbol> => typeof value !== "symbol";

/** Wrapped here, since the terminal would break words and the rule in the margin. An address is never broken. */
export function say(tone: "message" | "info" | "success" | "warn" | "error", text: string): void {
  const width = Math.max(20, (process.stdout.columns || 80) - 4);
  clack.log[tone](text.replace(new RegExp(`(?=.{${width + 1}})(.{1,${width}}|\\S+) `, "g"), "$1\n"));
}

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
