import { createReadStream, statSync } from "node:fs";
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import { bytesFor, decodeStart } from "../../kit/decode.ts";
import { errorMessage } from "../../kit/errors.ts";
import { clip, storable } from "../../kit/text.ts";
import { MAX_CHARACTERS } from "./api.ts";

/** Files as sections of a prompt. Each is read again only once it has changed, and each problem is reported once. */
export class Sections {
  readonly #read = new Map<string, { version: string; section: string }>();
  readonly #problems = new Map<string, string>();

  constructor(private readonly report: (problem: string) => void) {}

  /** Empty for a file that is missing, blank or unreadable. */
  async of(path: string): Promise<string> {
    try {
      // Microseconds, where the thread pool would cost each turn far more.
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats) return "";
      if (!stats.isFile()) throw new Error("it is not a file");
      const version = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
      const known = this.#read.get(path);
      if (known?.version === version) return known.section;
      const section = await this.#load(path);
      this.#read.set(path, { version, section });
      return section;
    } catch (error) {
      this.#note(path, `is left out of the prompt: ${errorMessage(error)}`);
      return "";
    }
  }

  async #load(path: string): Promise<string> {
    const bytes = await buffer(createReadStream(path, { end: bytesFor(MAX_CHARACTERS) }));
    const whole = decodeStart(bytes, MAX_CHARACTERS).replace(/\n$/, "");
    const text = storable(clip(whole, MAX_CHARACTERS)).trim();
    const cut = whole.length > MAX_CHARACTERS;
    if (cut) this.#note(path, `is cut at ${MAX_CHARACTERS} characters. Shorten it`);
    else this.#problems.delete(path);
    return text && `[${basename(path)}]\n${text}${cut ? `\n[Truncated at ${MAX_CHARACTERS} characters.]` : ""}`;
  }

  #note(path: string, problem: string): void {
    if (this.#problems.get(path) !== problem) this.report(`${path} ${problem}.`);
    this.#problems.set(path, problem);
  }
}
