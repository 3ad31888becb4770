import { clearScreenDown, createInterface, cursorTo, type Interface, type Key, moveCursor } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { columns } from "./looks.ts";

/** Lines that arrive closer together than anyone types were pasted, and make one message. */
const PASTE_GAP_MS = 15;
const SPARE_ROWS = 4;

export interface Typist {
  entered(text: string): void;
  /** Ctrl-C, with nothing typed. */
  interrupted(): void;
  /** Ctrl-D. */
  left(): void;
}

/** A scrolling conversation above a line editor. What is still changing is part of the editor's prompt, which redraws it. */
export class Screen {
  readonly #editor: Interface;
  #live = "";
  #prompt = "";
  #pasted: string[] = [];
  #pasting: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(private readonly typist: Typist) {
    this.#editor = createInterface({ input: process.stdin, output: process.stdout, historySize: 200, prompt: "" });
    // Enter leaves the prompt in the scrollback, so the part that is still changing goes first.
    process.stdin.prependListener("keypress", (_text, key: Key) => {
      if (key.name === "return" || key.name === "enter") this.#draw(this.#prompt);
    });
    this.#editor.on("line", (line) => this.#gather(line));
    this.#editor.on("SIGINT", () => {
      if (this.#editor.line === "") return typist.interrupted();
      for (const name of ["e", "u"]) this.#editor.write(null, { ctrl: true, name });
    });
    this.#editor.on("close", () => {
      this.#wipe();
      this.#closed = true;
      typist.left();
    });
  }

  /** Adds to the conversation for good. */
  print(text: string): void {
    if (this.#closed) return;
    // The editor redraws from as many rows up as it had drawn.
    process.stdout.write(`${text}\n${"\n".repeat(this.#wipe())}`);
    this.show(this.#live, this.#prompt);
  }

  /** Replaces what is still changing, of which the end is shown. */
  show(live: string, prompt: string): void {
    [this.#live, this.#prompt] = [live, prompt];
    this.#draw(live === "" ? prompt : `${lastRows(live, (process.stdout.rows || 24) - SPARE_ROWS)}\n${prompt}`);
  }

  close(): void {
    this.#editor.close();
  }

  #draw(prompt: string): void {
    if (this.#closed) return;
    this.#editor.setPrompt(prompt);
    this.#editor.prompt(true);
  }

  /** Returns how many rows the cursor went up. */
  #wipe(): number {
    const { rows } = this.#editor.getCursorPos();
    moveCursor(process.stdout, 0, -rows);
    cursorTo(process.stdout, 0);
    clearScreenDown(process.stdout);
    return rows;
  }

  #gather(line: string): void {
    this.#pasted.push(line.replace(/\\$/, ""));
    clearTimeout(this.#pasting);
    this.show(this.#live, this.#prompt);
    if (!line.endsWith("\\")) this.#pasting = setTimeout(() => this.#submit(), PASTE_GAP_MS);
  }

  #submit(): void {
    // A paste that ends in the middle of a line waits for its Enter.
    if (this.#editor.line === "") this.typist.entered(this.#pasted.splice(0).join("\n").trim());
  }
}

/** The cursor cannot go above the screen, so no more may be drawn than fits. A character takes at most two cells. */
function lastRows(text: string, rows: number): string {
  const kept: string[] = [];
  let left = rows;
  for (const line of text.replaceAll("\t", "  ").split("\n").reverse()) {
    const plain = stripVTControlCharacters(line);
    const cells = plain.replace(/[^ -\u10ff]/g, "  ").length;
    const needed = Math.max(1, Math.ceil(cells / (columns() - 1)));
    if (needed > left) {
      if (left > 0) kept.push(plain.slice(-Math.floor((left * (columns() - 1)) / 2)));
      break;
    }
    kept.push(line);
    left -= needed;
  }
  return kept.reverse().join("\n");
}
