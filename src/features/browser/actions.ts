// What each tool does on the page.
import type { ElementHandle } from "playwright-core";
import type { Host } from "../../contracts/host.ts";
import { finalMessage } from "../../contracts/message.ts";
import type { Effects, ToolContext, ToolOutput, ToolResult } from "../../contracts/tool.ts";
import type { Turn } from "../../contracts/turn.ts";
import { errorMessage } from "../../kit/errors.ts";
import { codeSpan, oneLine } from "../../kit/text.ts";
import { MINUTE, SECOND, TimeoutError } from "../../kit/time.ts";
import { during, record } from "../audit/api.ts";
import { fillFor } from "../integrations/api.ts";
import { type Browser, reachOf } from "./browser.ts";
import { capture } from "./screenshot.ts";
import type { Redact, Tabs } from "./tabs.ts";

const ELEMENT_MS = 10 * SECOND;
/** Longer than an approval waits. */
const APPROVAL_MS = 16 * MINUTE;

interface Target {
  element: ElementHandle;
  /** Of the frame that holds it, which need not be the page's. */
  origin: string;
  label: string;
}

export class Actions {
  readonly #redact: Redact = (text) => this.host.redact(text);

  constructor(
    private readonly host: Host,
    private readonly browser: Browser,
  ) {}

  /** Throws for an address that is refused on its face. */
  address(url: string, turn: Turn): string {
    if (!URL.canParse(url)) throw new Error("`url` must be a full address that starts with https:// or http://.");
    this.browser.guard.check(new URL(url), reachOf(turn));
    return new URL(url).href;
  }

  open({ url, new_tab }: { url: string; new_tab?: boolean }, { turn, signal }: ToolContext): Promise<ToolOutput> {
    const address = this.address(url, turn);
    return this.browser.use(turn, signal, { opens: true }, async (tabs) => {
      if (new_tab || !tabs.current) await tabs.add();
      let status = 0;
      let problem: string | undefined;
      try {
        status = (await tabs.page.goto(address, { waitUntil: "domcontentloaded", timeout: 0 }))?.status() ?? 0;
      } catch (error) {
        problem = `It did not open: ${this.#reason(error)}`;
      }
      await tabs.settle();
      return this.#report(tabs, problem ?? (status >= 400 ? `HTTP ${status}` : undefined));
    });
  }

  read({ tab, offset }: { tab?: number; offset?: number }, { turn, signal }: ToolContext): Promise<ToolOutput> {
    return this.browser.use(turn, signal, {}, (tabs) => {
      if (tab) tabs.select(tab);
      return this.#report(tabs, undefined, offset);
    });
  }

  /** The owner is shown the element and its site, and the call does not run if either has changed by then. */
  assess({ ref, text }: { ref: string; text?: string }, { turn, signal }: ToolContext): Promise<Partial<Effects>> {
    return this.browser.use(turn, signal, { holdMs: APPROVAL_MS }, async (tabs) => {
      const { origin, label } = await this.#target(tabs, ref);
      const { names } = await this.#filled(text ?? "", origin, turn);
      const page = oneLine(this.#redact(tabs.page.url()), 300);
      const place = page.startsWith(`${origin}/`) ? page : `${origin}, in a frame of ${page}`;
      const scope = [origin, ...names.map((name) => `{${name}}`)].join(" ");
      return { outward: true, scope, details: `${label} on ${place}` };
    });
  }

  click({ ref }: { ref: string }, context: ToolContext): Promise<ToolOutput> {
    return this.#act(
      ref,
      context,
      async ({ element }) =>
        () =>
          element.click({ timeout: ELEMENT_MS, noWaitAfter: true }),
    );
  }

  type(input: { ref: string; text: string; submit?: boolean }, context: ToolContext): Promise<ToolOutput> {
    return this.#act(input.ref, context, async ({ element, origin }) => {
      const { body: text = "", names, secrets } = await this.#filled(input.text, origin, context.turn);
      if (names.length > 0) await this.#release(names, secrets, origin, context.turn);
      return async () => {
        const timeout = ELEMENT_MS;
        if (names.length > 0) await element.evaluate(setValue, text);
        else if (await element.evaluate((node) => node.nodeName === "SELECT"))
          await element.selectOption(text, { timeout });
        else await element.fill(text, { timeout });
        if (input.submit) await element.press("Enter", { timeout, noWaitAfter: true });
      };
    });
  }

  screenshot({ full_page, send }: { full_page?: boolean; send?: boolean }, context: ToolContext): Promise<ToolResult> {
    const { host } = this;
    const { turn, signal } = context;
    return this.browser.use(turn, signal, {}, async (tabs) => {
      const bytes = await capture(tabs, this.#redact, full_page ?? false);
      const file = { name: "screenshot.jpg", mime: "image/jpeg" };
      const address = oneLine(this.#redact(tabs.page.url()), 300);
      return {
        text: `A screenshot of ${address}${send ? " is queued for this chat" : ""}.`,
        distrust: "outside",
        pictures: [{ ...file, bytes }],
        sends: send,
        async commit(tx) {
          if (!send) return;
          const attachments = [{ ...file, size: bytes.length, ref: await host.files.save(tx, bytes) }];
          await host.send(tx, finalMessage(turn.message.from, codeSpan(address), { turn: turn.id, attachments }));
        },
      };
    });
  }

  /** `prepare` changes nothing on the page. Once what it returns has begun, a failure leaves the outcome open. */
  async #act(
    ref: string,
    { turn, signal }: ToolContext,
    prepare: (target: Target) => Promise<() => Promise<void>>,
  ): Promise<ToolOutput> {
    let begun = false;
    const work = async (tabs: Tabs): Promise<ToolOutput> => {
      const act = await prepare(await this.#target(tabs, ref));
      begun = tabs.acting = true;
      const problem = await act().catch((error) => `That may not have worked: ${this.#reason(error)}`);
      await tabs.settle();
      tabs.acting = false;
      if (!tabs.current && !problem) return { text: "Done, and the page has closed." };
      return { ...(await this.#report(tabs, problem ?? undefined)), inDoubt: Boolean(problem) };
    };
    return this.browser.use(turn, signal, {}, work).catch((error) => {
      if (!begun) throw error;
      const why = error instanceof TimeoutError ? error.message : this.#reason(error);
      return {
        text: `It was tried, and its outcome is unknown. ${why}`,
        failed: true,
        inDoubt: true,
        distrust: "outside",
      };
    });
  }

  async #target(tabs: Tabs, ref: string): Promise<Target> {
    const label = await tabs.labelOf(ref, this.#redact);
    // A handle is bound to its document, so nothing that loads later can take its place.
    const element = await tabs.page.locator(`aria-ref=${ref}`).elementHandle({ timeout: ELEMENT_MS });
    const address = (await element.ownerFrame())?.url() ?? "";
    return { element, label, origin: address.startsWith("http") ? new URL(address).origin : "about:blank" };
  }

  async #filled(body: string, url: string, turn: Turn): Promise<{ body?: string; names: string[]; secrets: string[] }> {
    if (turn.caller.role !== "owner") return { body, names: [], secrets: [] };
    return fillFor(this.host, turn.agent, { url, headers: {}, body });
  }

  async #release(names: string[], secrets: string[], origin: string, turn: Turn): Promise<void> {
    await this.browser.guard.admit(new URL(origin), { ...reachOf(turn), confidential: true });
    // A page's text is read with its white space folded.
    for (const secret of secrets) this.host.conceal(secret.replace(/\s+/g, " ").trim());
    const entry = {
      kind: "secret",
      action: "used",
      detail: `typed on ${this.#redact(origin)}`,
      ...during(turn),
    } as const;
    await this.host.store.write(async (tx) => {
      for (const subject of names) await record(tx, { ...entry, subject });
    });
  }

  async #report(tabs: Tabs, problem: string | undefined, offset = 0): Promise<ToolOutput> {
    const page = await tabs.report(this.#redact, offset);
    return { text: problem ? `${problem}\n${page}` : page, failed: problem !== undefined, distrust: "outside" };
  }

  /** Playwright's first line, without the name of its method. Its log below that may quote what was typed. */
  #reason(error: unknown): string {
    const [first = ""] = this.#redact(errorMessage(error)).split("\n");
    const why = first.replace(/^\w+\.\w+: (Error: )?/, "");
    return /^Timeout \d+ms/.test(why) ? "it is covered or disabled, or has no such option." : oneLine(why, 300);
  }
}

/** Runs in the page. Keystrokes would go to whichever frame has the focus by then, and another site's can take it. */
function setValue(node: Node, value: string): void {
  if (!(node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement)) {
    throw new Error("a secret goes only into a plain text or password field.");
  }
  node.focus();
  // React replaces the field's own setter, and would then see no change.
  Reflect.set(Object.getPrototypeOf(node), "value", value, node);
  for (const type of ["input", "change"]) node.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}
