// The tabs of one person in one conversation.
import type { Page, Request } from "playwright-core";
import { oneLine } from "../../kit/text.ts";
import { atMost, SECOND, sleep, TimeoutError } from "../../kit/time.ts";
import type { Profile } from "./profile.ts";
import { part, render, type View } from "./view.ts";

export type Redact = (text: string) => string;

const MAX_TABS = 4;
const MAX_NOTES = 5;
const PART_LENGTH = 12_000;
const QUIET_MS = 400;
const READ_MS = 15 * SECOND;
const HASTY_READ_MS = 2 * SECOND;
const SETTLE_MS = 5 * SECOND;
/** What a page can lead to by itself. Chromium refuses it file: and chrome:, and this is the second lock. */
const SHOWABLE = /^(https?:|blob:|about:blank|chrome-error:|$)/;

export class Tabs {
  /** A question that the page asks now follows from a click or a key that was allowed. */
  acting = false;
  /** By number. The last is the current one. */
  readonly #pages = new Map<number, Page>();
  readonly #loading = new Set<Request>();
  readonly #notes = new Set<string>();
  /** What the model was last shown. */
  #shown: { page: Page; controls: View["controls"] } | undefined;
  #opened = 0;
  #stirredAt = 0;
  #closed = false;

  /** `hasRoom` says whether the browser can take another tab. */
  constructor(
    readonly profile: Profile,
    private readonly hasRoom: () => boolean,
  ) {}

  get size(): number {
    return this.#pages.size;
  }

  get current(): Page | undefined {
    return [...this.#pages.values()].at(-1);
  }

  get page(): Page {
    const page = this.current;
    if (!page) throw new NoPageError();
    return page;
  }

  async add(): Promise<void> {
    this.#adopt(await this.profile.context.newPage());
  }

  select(number: number): void {
    const page = this.#pages.get(number);
    if (!page) throw new Error(`There is no tab ${number}. These are open: ${[...this.#pages.keys()].join(", ")}.`);
    this.#pages.delete(number);
    this.#pages.set(number, page);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#pages.values()].map((page) => this.drop(page)));
  }

  async drop(page: Page): Promise<void> {
    this.#forget(page);
    await atMost(SETTLE_MS, page.close()).catch(() => {});
  }

  /** Waits for what an action set off, but not for a page that never rests. */
  async settle(): Promise<void> {
    this.#stirredAt = Date.now();
    const end = Date.now() + SETTLE_MS;
    while (Date.now() < end && (this.#loading.size > 0 || Date.now() < this.#stirredAt + QUIET_MS)) await sleep(50);
    // A page that is still on its way is worth the rest of the call's time.
    while ([...this.#loading].some((request) => this.#isMain(request))) await sleep(50);
    this.#loading.clear();
  }

  async view(redact: Redact): Promise<View> {
    const { page } = this;
    if (!SHOWABLE.test(page.url())) {
      await this.drop(page);
      throw new Error("The tab left the web, and was closed.");
    }
    if (page.url().startsWith("chrome-error:")) return render("[The page could not be loaded.]", "", redact);
    const tree = await treeOf(page);
    const base = await page.evaluate(() => document.baseURI).catch(() => page.url());
    return render(tree, String(base), redact);
  }

  /** The current tab as the model reads it, with what has happened since it last did. */
  async report(redact: Redact, offset = 0): Promise<string> {
    const { page } = this;
    const { text, controls } = await this.view(redact);
    this.#shown = { page, controls };
    const line = (words: string): string => oneLine(redact(words), 600);
    const [current = "", ...others] = [...this.#pages].reverse().map(([number, tab]) => `Tab ${number}: ${tab.url()}`);
    const heading = [current, await page.title(), ...others.map((tab) => `Also open: ${tab}`), ...this.#notes];
    this.#notes.clear();
    return `${heading.map(line).filter(Boolean).join("\n")}\n\n${part(text, offset, PART_LENGTH)}`;
  }

  /** The label of what a reference names, if that is still what the model was shown. */
  async labelOf(ref: string, redact: Redact): Promise<string> {
    const now = (await this.view(redact)).controls.get(ref);
    const then = this.#shown?.page === this.page ? this.#shown.controls.get(ref) : undefined;
    if (now && now === then) return now;
    throw new Error(`${ref} is not on the page, or has changed. Call browser_read for the current references.`);
  }

  #isMain(request: Request): boolean {
    try {
      return request.isNavigationRequest() && request.frame() === this.current?.mainFrame();
    } catch {
      // A popup's first request has no frame yet.
      return false;
    }
  }

  #note(text: string): void {
    if (this.#notes.size < MAX_NOTES) this.#notes.add(text);
  }

  #forget(page: Page): void {
    for (const [number, each] of this.#pages) if (each === page) this.#pages.delete(number);
  }

  #adopt(page: Page): void {
    if (this.#closed) return void this.drop(page);
    const [oldest] = this.#pages.values();
    if (oldest && (this.size >= MAX_TABS || !this.hasRoom())) {
      this.#note("The oldest tab was closed to make room.");
      void this.drop(oldest);
    }
    this.#pages.set(++this.#opened, page);
    this.#stirredAt = Date.now();
    this.#watch(page);
  }

  #watch(page: Page): void {
    const ended = (request: Request): void => {
      if (this.#loading.delete(request)) this.#stirredAt = Date.now();
    };
    page.on("request", (request) => this.#loading.add(request));
    page.on("requestfinished", ended);
    page.on("requestfailed", (request) => {
      ended(request);
      const fault = this.profile.gate.faultAt(request.url());
      if (fault) this.#note(`Not loaded: ${fault}`);
    });
    page.on("close", () => this.#forget(page));
    page.on("crash", () => void this.drop(page));
    page.on("popup", (popup) => this.#adopt(popup));
    page.on("download", () => this.#note("A download was refused: the browser saves no files."));
    page.on("filechooser", () => this.#note("The page asked for a file: the browser uploads none."));
    page.on("dialog", (dialog) => {
      const agreed = dialog.type() === "beforeunload" || (this.acting && dialog.type() !== "prompt");
      this.#note(`A dialog was ${agreed ? "accepted" : "dismissed"}: ${dialog.message()}`);
      (agreed ? dialog.accept() : dialog.dismiss()).catch(() => {});
    });
  }
}

/** Playwright waits out its timeout for a frame that has not loaded, such as a lazy one, and then leaves it out. */
function treeOf(page: Page): Promise<unknown> {
  const within = (timeout: number): Promise<unknown> =>
    page.ariaSnapshotJSON({ mode: "ai", timeout }).catch((error) => {
      throw error?.name === "TimeoutError" ? new TimeoutError("the page does not answer") : error;
    });
  const stalled = page.frames().some((frame) => frame.url() === "");
  return stalled ? within(HASTY_READ_MS).catch(() => within(READ_MS)) : within(READ_MS);
}

export class NoPageError extends Error {
  constructor() {
    super("No page is open here. Tabs close when they are idle, and at a crash or a restart. Call browser_open.");
  }
}
