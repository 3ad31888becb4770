import type { MessageBus } from "../bus/message-bus.ts";
import type { TimedEvent } from "../contracts/events.ts";
import type { ChatLine, ChatUpdate, Watcher } from "../contracts/mailbox.ts";
import type { Store } from "../contracts/store.ts";
import { idAt } from "../kit/id.ts";
import { unlessEmpty } from "../kit/parse.ts";
import { MINUTE, SECOND } from "../kit/time.ts";
import { newestReceived, type Received, unfinished } from "../store/inbox.ts";
import { newestPosted, type Posted } from "../store/outbox.ts";

const HISTORY_LINES = 100;
const POLL_MS = 3 * SECOND;
/** For a chat with no turn under way, of which a thousand may be open. */
const IDLE_POLL_MS = 10 * SECOND;
/** A line's id is made before its commit, and by another machine's clock, so each look reaches back this far. */
const OVERLAP_MS = MINUTE;

/** Follows one chat. The bus makes that quick, and the store complete: it alone has what other processes wrote. */
export class ChatWatch {
  readonly #sent = new Set<string>();
  #pending = new Set<string>();
  #lookedAt = 0;
  /** Updates wait behind a read, so that none is missed or overtaken. */
  #queue = Promise.resolve();
  #lookQueued = false;
  #stopped = false;
  readonly #undos: (() => void)[];

  constructor(
    private readonly store: Store,
    private readonly bus: MessageBus,
    private readonly conversation: string,
    private readonly watcher: Watcher,
  ) {
    this.#inOrder(() => this.#snapshot());
    const poll = setInterval(() => {
      if (this.#pending.size > 0 || Date.now() - this.#lookedAt >= IDLE_POLL_MS) this.#lookSoon();
    }, POLL_MS).unref();
    const draft = (turn: string, text: string): void => {
      if (this.#pending.has(turn)) this.#tell({ type: "draft", turn, text });
    };
    const happened = (event: TimedEvent): void => {
      if (event.node) this.#lookSoon();
      else if (event.type === "turn_complete") this.#inOrder(() => this.#done(event.turn));
    };
    this.#undos = [
      () => clearInterval(poll),
      bus.on("inbound", (got) => this.#inOrder(() => this.#line(userLine(got))), conversation),
      bus.on("outbound", (sent) => this.#inOrder(() => this.#line(agentLine(sent))), conversation),
      bus.on("draft", ({ turn, markdown }) => this.#inOrder(() => draft(turn, markdown)), conversation),
      bus.on("event", happened, conversation),
    ];
  }

  stop(): void {
    this.#stopped = true;
    for (const undo of this.#undos.splice(0)) undo();
  }

  #inOrder(step: () => void | Promise<void>): void {
    this.#queue = this.#queue.then(step).catch((error: unknown) => {
      if (!this.#stopped) this.watcher.failed(error);
      this.stop();
    });
  }

  #tell(update: ChatUpdate): void {
    if (!this.#stopped) this.watcher.send(update);
  }

  #line(line: ChatLine): void {
    if (this.#sent.has(line.id)) return;
    this.#sent.add(line.id);
    if (line.author === "user") this.#pending.add(line.id);
    this.#tell({ type: "line", line });
  }

  #done(turn: string): void {
    this.#pending.delete(turn);
    this.#tell({ type: "done", turn });
  }

  async #snapshot(): Promise<void> {
    const { lines, pending } = await this.#read("");
    for (const { id } of lines) this.#sent.add(id);
    this.#pending = new Set(pending);
    // A value may have become a secret since its line was stored.
    const shown = lines.slice(-HISTORY_LINES).map((line) => ({ ...line, text: this.bus.redactor.redact(line.text) }));
    this.#tell({ type: "snapshot", lines: shown, pending });
  }

  #lookSoon(): void {
    if (this.#lookQueued) return;
    this.#lookQueued = true;
    this.#inOrder(() => {
      this.#lookQueued = false;
      return this.#look();
    });
  }

  async #look(): Promise<void> {
    const since = idAt(this.#lookedAt - OVERLAP_MS);
    const { lines, pending } = await this.#read(since);
    for (const id of this.#sent) if (id < since) this.#sent.delete(id);
    const fresh = lines.filter(({ id }) => !this.#sent.has(id));
    if (fresh.length >= HISTORY_LINES) return this.#snapshot();
    for (const line of fresh) this.#line(line);
    for (const turn of this.#pending) if (!pending.includes(turn)) this.#done(turn);
  }

  /** The replies are read last, so a turn that counts as finished has all of its own among them. */
  async #read(since: string): Promise<{ lines: ChatLine[]; pending: string[] }> {
    const { store, conversation } = this;
    this.#lookedAt = Date.now();
    const received = await newestReceived(store, conversation, HISTORY_LINES, since);
    const open = await unfinished(store, conversation);
    const posted = await newestPosted(store, conversation, HISTORY_LINES, since);
    const lines = [...received.map(userLine).filter((line) => line.text || line.attachments), ...posted.map(agentLine)];
    return { lines: lines.sort((a, b) => (a.id < b.id ? -1 : 1)), pending: open.map(({ turn }) => turn) };
  }
}

const userLine = ({ id, message, receivedAt }: Received): ChatLine => ({
  id,
  author: "user",
  text: message.text,
  at: receivedAt,
  key: message.key,
  attachments: unlessEmpty(message.attachments),
});

const agentLine = ({ id, message, queuedAt }: Posted): ChatLine => ({
  id,
  author: "agent",
  text: message.markdown,
  at: queuedAt,
  turn: message.turn,
  attachments: unlessEmpty(message.attachments),
});
