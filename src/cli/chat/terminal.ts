import type { Approval, Decision } from "../../contracts/approval.ts";
import type { ChatLine, ChatUpdate } from "../../contracts/mailbox.ts";
import { errorMessage } from "../../kit/errors.ts";
import { deferred } from "../../kit/time.ts";
import { Link, type Progress } from "./link.ts";
import { bold, brief, cyan, dim, eventLine, fileLines, harmless, red, rendered, troubleWith, yellow } from "./looks.ts";
import { Screen } from "./screen.ts";

const EARLIER_LINES = 4;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const SPIN_MS = 120;
const ANSWERS: [RegExp, Decision][] = [
  [/^y(?:es)?$/i, "approve"],
  [/^a(?:lways)?$/i, "always"],
  [/^no?(?:[,:]\s*(.+))?$/is, "deny"],
];

interface Turn {
  draft: string;
  /** What it is busy with. Empty while it waits for someone. */
  doing: string;
}

/** `paw chat` for a person: one can always type, also while an answer is coming. */
export class TerminalChat {
  readonly #link: Link;
  readonly #screen: Screen;
  readonly #left = deferred();
  /** Those sent from here and not yet over, oldest first. */
  readonly #turns = new Set<Turn>();
  /** The lines that ask for an approval, and whether each has been shown in full. */
  readonly #requests = new Map<ChatLine, boolean>();
  #approval: Approval | undefined;
  #connected = true;
  #greeted = false;
  #stopping = false;

  constructor(home: string, chat: string) {
    this.#link = new Link(home, chat, (connected) => {
      this.#connected = connected;
      this.#redraw();
    });
    this.#screen = new Screen({
      entered: (text) => this.#attempt(this.#enter(text)),
      interrupted: () => this.#attempt(this.#interrupt()),
      left: this.#left.resolve,
    });
  }

  /** With a `message`, it ends once that is answered. */
  async run(message: string): Promise<void> {
    const spinning = setInterval(() => this.#turns.size > 0 && this.#redraw(), SPIN_MS);
    if (message) void this.#send(message).then(() => this.#screen.close());
    else {
      this.#screen.print(dim("/help lists the commands. Ctrl-C stops an answer, and Ctrl-D leaves.\n"));
      const request = { type: "follow", chat: this.#link.chat } as const;
      this.#link.protocol.follow<"follow">({ request: () => request, hear: (update) => this.#overhear(update) });
    }
    await this.#left.promise;
    clearInterval(spinning);
    this.#link.close();
  }

  async #enter(text: string): Promise<void> {
    if (text === "") return;
    if (text === "/exit" || text === "/quit") return this.#screen.close();
    const [pattern, decision] = ANSWERS.find(([pattern]) => pattern.test(text)) ?? [];
    if (!this.#approval || !pattern || !decision) return this.#send(text);
    const deciding = this.#link.decide(this.#approval.code, decision, text.match(pattern)?.[1]);
    this.#screen.print(dim(await deciding.finally(() => this.#lookForApproval())));
  }

  /** With nothing to stop, or while a stop is still under way, it leaves. */
  async #interrupt(): Promise<void> {
    const busy = this.#turns.size > 0 || this.#approval;
    if (!busy || this.#stopping || !this.#connected) return this.#screen.close();
    this.#stopping = true;
    await this.#link.abort().finally(() => (this.#stopping = false));
    await this.#lookForApproval();
  }

  async #send(text: string): Promise<void> {
    const turn: Turn = { draft: "", doing: "Thinking" };
    this.#turns.add(turn);
    this.#screen.print("");
    const ending = await this.#link.prompt(text, (progress) => this.#advance(turn, progress));
    this.#turns.delete(turn);
    const trouble = troubleWith(ending);
    const explained = ending.type === "done" && ending.outcome === "failed" && ending.reply !== "";
    if (trouble && turn.draft) this.#screen.print(dim(rendered(turn.draft)));
    if (trouble && !explained) this.#screen.print(`${yellow(harmless(trouble))}\n`);
    if (this.#approval) this.#attempt(this.#lookForApproval());
    this.#redraw();
  }

  #advance(turn: Turn, progress: Progress): void {
    if (progress.type === "draft") turn.draft = turn.doing === "Thinking" ? progress.text : "";
    if (progress.type === "line") {
      turn.draft = "";
      this.#say(progress.line);
    }
    if (progress.type !== "event") return;
    const { event } = progress;
    if (event.type === "thinking" || event.type === "tool_result") turn.doing = "Thinking";
    if (event.type === "waiting") turn.doing = "";
    if (event.type === "tool_start") [turn.doing, turn.draft] = [`Running ${harmless(event.tool)}`, ""];
    if (event.type === "approval") this.#attempt(this.#lookForApproval());
    const line = eventLine(event);
    if (line) this.#screen.print(line);
  }

  /** What the chat gets besides the answers: a reminder, or the reply to a message from before. */
  #overhear(update: ChatUpdate): void {
    if (update.type === "line") this.#say(update.line);
    if (update.type !== "snapshot") return;
    if (!this.#greeted) this.#recall(update.lines.filter((line) => this.#turns.size === 0 && this.#link.isNew(line)));
    else for (const line of update.lines) this.#say(line);
    this.#greeted = true;
    this.#attempt(this.#lookForApproval());
  }

  #recall(lines: ChatLine[]): void {
    for (const line of lines.filter(asksForApproval)) this.#requests.set(line, false);
    if (lines.length > 0) this.#screen.print(`${lines.slice(-EARLIER_LINES).map(brief).join("\n")}\n`);
  }

  #say(line: ChatLine): void {
    if (line.author !== "agent" || !this.#link.isNew(line)) return;
    this.#show(line);
    if (asksForApproval(line)) this.#attempt(this.#lookForApproval());
  }

  #show(line: ChatLine): void {
    if (asksForApproval(line)) this.#requests.set(line, true);
    this.#screen.print(`${[rendered(line.text), ...fileLines(line).map(harmless)].join("\n")}\n`);
  }

  /** A "y" only ever answers a request that was put to this chat, and that the person has had before their eyes. */
  async #lookForApproval(): Promise<void> {
    const requestFor = ({ code }: Approval): ChatLine | undefined =>
      [...this.#requests.keys()].find(({ text }) => text.includes(`/approve ${code}`));
    this.#approval = (await this.#link.approvals()).find(requestFor);
    const request = this.#approval && requestFor(this.#approval);
    if (request && !this.#requests.get(request)) this.#show(request);
    this.#redraw();
  }

  #attempt(work: Promise<void>): void {
    work.catch((error: unknown) => this.#screen.print(red(harmless(errorMessage(error)))));
  }

  #redraw(): void {
    const [turn] = this.#turns;
    const spinner = SPINNER[Math.floor(Date.now() / SPIN_MS) % SPINNER.length];
    const status = !this.#connected
      ? yellow("paw is not answering. Reconnecting…")
      : turn?.doing && !this.#approval && dim(`${spinner} ${turn.doing}`);
    const live = [turn?.draft && rendered(turn.draft), status].filter(Boolean).join("\n");
    this.#screen.show(live, this.#approval ? question(this.#approval) : bold(cyan("› ")));
  }
}

const asksForApproval = ({ author, text }: ChatLine): boolean => author === "agent" && text.includes("/approve ");

const question = ({ code, tool, scope }: Approval): string =>
  yellow(`Allow ${harmless(tool)} (${code})? [y]es, [n]o${scope === null ? "" : ", [a]lways"} › `);
