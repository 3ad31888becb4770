import { createReadStream } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { errorCode } from "../../kit/errors.ts";
import { Program } from "../../kit/program.ts";
import { readAtMost } from "../../kit/response.ts";
import { inheritedBy } from "../../kit/sandbox/environment.ts";
import { abortable } from "../../kit/time.ts";
import { MAX_SOUND_BYTES } from "./limits.ts";

export interface Filter {
  command: string[];
  cwd: string;
  input: Uint8Array | string;
  /** The extensions of the two files, by which some programs tell their formats. */
  from: string;
  to: string;
}

/**
 * Passes data through a program. `{input}` and `{output}` in its words stand for files, and without them it has standard
 * input and output. The data is never one of its words, so it cannot be taken for an option.
 */
export async function filter({ command, cwd, input, from, to }: Filter, signal: AbortSignal): Promise<Buffer> {
  const names = (file: string): boolean => command.some((word) => word.includes(`{${file}}`));
  const folder = await mkdtemp(join(tmpdir(), "paw-voice-"));
  const [inputFile, outputFile] = [join(folder, `input.${from}`), join(folder, `output.${to}`)];
  let program: Program | undefined;
  try {
    if (names("input")) await writeFile(inputFile, input);
    signal.throwIfAborted();
    const words = command.map((word) => word.replaceAll("{input}", inputFile).replaceAll("{output}", outputFile));
    program = new Program({ command: words, cwd, env: inheritedBy(process.env, "account", "locale") });
    const { stdin, stdout } = program.child;
    stdin.end(names("input") ? "" : input);
    const [printed, ending] = await abortable(
      Promise.all([readAtMost(stdout, MAX_SOUND_BYTES), program.ended]),
      signal,
    );
    if (ending.missing) throw new Error(`${command[0]} is not installed`);
    if (ending.code !== 0) throw new Error(`${command[0]} ${ending.how}${ending.stderr && `: ${ending.stderr}`}`);
    if (!names("output")) return printed;
    return await readAtMost(createReadStream(outputFile), MAX_SOUND_BYTES).catch((error: unknown) => {
      throw errorCode(error) === "ENOENT" ? new Error(`${command[0]} wrote nothing to {output}`) : error;
    });
  } finally {
    await program?.stop();
    await rm(folder, { recursive: true, force: true });
  }
}
