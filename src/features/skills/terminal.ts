import { CommandError } from "../../contracts/errors.ts";
import type { CliContext } from "../../contracts/feature.ts";

export const onTerminal = ({ flags }: Pick<CliContext, "flags">): boolean =>
  Boolean(process.stdin.isTTY && process.stdout.isTTY && !flags.json);

/** A prompt's answer. Ctrl-C, which a prompt reports as a symbol, ends the command. */
export async function answered<T>(prompt: Promise<T>): Promise<Exclude<T, symbol>> {
  const answer = await prompt;
  if (!isAnswer(answer)) throw new CommandError("Cancelled. Nothing has changed.");
  return answer;
}

const isAnswer = <T>(value: T): value is Exclude<T, symbol> => typeof value !== "symbol";
