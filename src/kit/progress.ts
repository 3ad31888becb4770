const REDRAW_MS = 100;

/** One line on standard error that says how far a long command is. It shows only on a terminal. */
export class Progress {
  #drawnAt = 0;
  #step = "";

  /** `fraction` is from 0 to 1, where that is known. */
  show(step: string, fraction?: number): void {
    if (step === this.#step && Date.now() - this.#drawnAt < REDRAW_MS) return;
    [this.#step, this.#drawnAt] = [step, Date.now()];
    this.#draw(fraction === undefined ? `${step}…` : `${step}… ${Math.floor(Math.min(1, fraction) * 100)}%`);
  }

  clear(): void {
    this.#draw("");
  }

  #draw(line: string): void {
    if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${line}`);
  }
}
