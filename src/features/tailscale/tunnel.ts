// Without --bg, Tailscale serves only while its command runs. So a share ends with paw, however paw ends, and paw
// never edits or resets what the user has set up.
import type { Host } from "../../contracts/host.ts";
import { errorMessage } from "../../kit/errors.ts";
import { Program } from "../../kit/program.ts";
import { atMost, backoff, deferred, MINUTE, onAbort, SECOND } from "../../kit/time.ts";
import { launch, publicUrl, quoted, requireFreePort, TailscaleError } from "./client.ts";
import type { Share } from "./settings.ts";

const MAX_KEPT_OUTPUT = 8192;

/** Keeps one share up until it is stopped. */
export class Tunnel {
  /** Set while the share is up. */
  url: string | undefined;
  readonly #stopping = new AbortController();
  readonly #firstNews = deferred<string>();
  readonly #ended: Promise<void>;
  #woken = deferred();
  #news = "";
  #failures = 0;

  constructor(
    readonly share: Share,
    private readonly host: Pick<Host, "log" | "emit">,
  ) {
    this.#ended = this.#keepUp(this.#stopping.signal);
  }

  /** Where paw is, or why it is not there, once that is known. */
  get firstNews(): Promise<string> {
    return this.#firstNews.promise;
  }

  /** Looks at Tailscale now instead of at the next interval. */
  wake(): void {
    this.#woken.resolve();
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    this.wake();
    return this.#ended;
  }

  async #keepUp(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        await this.#serve(signal);
      } catch (error) {
        if (signal.aborted) return;
        this.#complain(errorMessage(error));
        await this.#pause(backoff(++this.#failures, SECOND, MINUTE));
      }
    }
  }

  /** Returns when the machine's name has changed. */
  async #serve(signal: AbortSignal): Promise<void> {
    const { mode, port, target } = this.share;
    const url = await publicUrl(this.share, signal);
    await requireFreePort(this.share, signal);
    const program = new Program(launch(mode, `--https=${port}`, target));
    const stopListening = onAbort(signal, () => void program.stop());
    let printed = "";
    program.child.stdout.setEncoding("utf8").on("data", (text: string) => {
      if (this.url || !program.running) return;
      printed = (printed + text).slice(-MAX_KEPT_OUTPUT);
      if (printed.includes(url)) this.#announce(url);
      // It prints a link to the admin console, and goes on once the feature has been enabled there.
      else if (/https:\S+\n/.test(printed)) this.#complain(`Tailscale waits for you. ${quoted(printed)}`);
    });
    void program.ended.then(() => this.wake());
    try {
      // The command outlives a logout and a renaming, and mentions neither.
      while (program.running) {
        await this.#pause(MINUTE);
        if (program.running && (await publicUrl(this.share, signal)) !== url) return;
      }
      const { how, stderr } = await program.ended;
      throw new TailscaleError(`tailscale ${mode} ${how}`, quoted(stderr || (this.url ? "" : printed)));
    } finally {
      stopListening();
      this.url = undefined;
      await program.stop();
    }
  }

  async #pause(ms: number): Promise<void> {
    await atMost(ms, this.#woken.promise);
    this.#woken = deferred();
  }

  #announce(url: string): void {
    this.url = url;
    this.#failures = 0;
    const who = this.share.mode === "funnel" ? "The whole internet" : "Your tailnet";
    if (this.#isNews(`${who} reaches paw at ${url}. Sign a phone in with: paw device pair`)) {
      this.host.log.info(this.#news);
    }
  }

  #complain(problem: string): void {
    if (this.#isNews(`paw is not on Tailscale: ${problem}`)) this.host.emit({ type: "error", message: this.#news });
  }

  #isNews(news: string): boolean {
    const differs = news !== this.#news;
    this.#news = news;
    this.#firstNews.resolve(news);
    return differs;
  }
}
