import { fork } from "node:child_process";
import { packagePath } from "../../kit/package.ts";
import { Slots } from "../../kit/slots.ts";
import { type Conversion, type Converted, UnreadableError } from "./conversion.ts";
import { CONVERSIONS_AT_ONCE } from "./limits.ts";

/** Gives each conversion a process with no environment, so that a bad file can neither stall nor bloat the daemon. */
export class Converter {
  readonly #slots = new Slots(CONVERSIONS_AT_ONCE);

  async convert(conversion: Conversion, signal: AbortSignal): Promise<Uint8Array> {
    const converted = await this.#slots.run(() => runProgram(conversion, signal));
    if ("problem" in converted) throw new UnreadableError(converted.problem, { cause: converted.detail });
    return converted.bytes;
  }
}

function runProgram(conversion: Conversion, signal: AbortSignal): Promise<Converted> {
  signal.throwIfAborted();
  return new Promise<Converted>((resolve, reject) => {
    const program = packagePath("dist/programs/convert.program.js");
    fork(program, { env: {}, execArgv: [], stdio: "ignore", serialization: "advanced", signal })
      .once("message", resolve)
      .on("error", reject)
      .once("close", (code, killedBy) => reject(new Error(`the converter ended with ${killedBy ?? code}`)))
      .send(conversion);
  });
}
