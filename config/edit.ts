import { existsSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { ConfigEdit } from "../src/contracts/config.ts";
import { CommandError, ConflictError } from "../src/contracts/errors.ts";
import { errorMessage } from "../src/kit/errors.ts";
import { createHome } from "./locate.ts";
import { readConfigText, Source } from "./source.ts";

export interface ConfigTarget {
  /** The config in use. */
  file: string;
  /** The same, unless that is the one that ships with paw, or there is none yet. */
  fileToEdit: string;
  /** Throws `CommandError` if paw could not run on this text. */
  check(text: string): Promise<unknown>;
}

export const configText = ({ file }: ConfigTarget): string => (existsSync(file) ? readConfigText(file) : "");

/** Changes keys, and keeps comments and `${NAME}` references. Nothing is written unless the result is valid. */
export async function editConfig(target: ConfigTarget, edits: ConfigEdit[]): Promise<void> {
  const { withEdits } = await import("./patch.ts");
  const { text } = new Source(target.file, configText(target));
  await replaceConfig(target, withEdits(text, edits), text);
}

/** Throws `ConflictError` when the file no longer reads `expected`. */
export async function replaceConfig(target: ConfigTarget, text: string, expected: string): Promise<void> {
  await target.check(text);
  if (configText(target) !== expected) {
    throw new ConflictError(`${target.file} was changed meanwhile. Load it again, and repeat the edit.`);
  }
  write(target.fileToEdit, text);
}

/** A crash leaves the old text or the new. A link stays a link, and the file keeps its mode. */
function write(named: string, text: string): void {
  const exists = existsSync(named);
  if (!exists) createHome(dirname(named));
  const file = exists ? realpathSync(named) : named;
  const draft = `${file}.${process.pid}.new`;
  try {
    writeFileSync(draft, text, { mode: exists ? statSync(file).mode : 0o600, flush: true });
    renameSync(draft, file);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw new CommandError(`Cannot write ${file}: ${errorMessage(error)}. Edit it by hand, then run: paw reload`);
  }
}
