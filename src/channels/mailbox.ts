import type { MessageBus } from "../bus/message-bus.ts";
import { readBody } from "../contracts/http.ts";
import { type ChatUpdate, type Mailbox, Post, type TurnResult, type Watcher } from "../contracts/mailbox.ts";
import { type Attachment, conversationId, type Sender } from "../contracts/message.ts";
import type { Store } from "../contracts/store.ts";
import { newId } from "../kit/id.ts";
import { unlessEmpty } from "../kit/parse.ts";
import { eventStream } from "../kit/sse.ts";
import { atMost, deferred, MINUTE, SECOND } from "../kit/time.ts";
import { outcomeOf } from "../store/inbox.ts";
import { repliesTo } from "../store/outbox.ts";
import { ChatWatch } from "./chat-watch.ts";
import type { Intake } from "./intake.ts";

/** After this long, a request with `wait` is answered like one without. */
const MAX_WAIT_MS = 10 * MINUTE;

export class StoredMailbox implements Mailbox {
  constructor(
    private readonly channel: string,
    private readonly store: Store,
    private readonly bus: MessageBus,
    private readonly intake: Intake,
  ) {}

  async submit({ chat, text, key = newId() }: Post, sender: Sender, attachments: Attachment[] = []): Promise<string> {
    const from = { channel: this.channel, chat };
    const message = { key, from, sender, direct: true, mentioned: true, text, attachments };
    const [id = ""] = await this.intake.accept([message]);
    return id;
  }

  async result(chat: string, turn: string): Promise<TurnResult | undefined> {
    const ended = await outcomeOf(this.store, turn);
    if (!ended) return undefined;
    const replies = await repliesTo(this.store, conversationId({ channel: this.channel, chat }), turn);
    return {
      outcome: ended.outcome,
      reason: ended.reason ?? undefined,
      reply: replies.flatMap((posted) => posted.message.markdown || []).join("\n\n"),
      attachments: unlessEmpty(replies.flatMap((posted) => posted.message.attachments)),
    };
  }

  watch(chat: string, watcher: Watcher): () => void {
    const watch = new ChatWatch(this.store, this.bus, conversationId({ channel: this.channel, chat }), watcher);
    return () => watch.stop();
  }

  async post(request: Request, senderIn: (chat: string) => Sender): Promise<Response> {
    const post = await readBody(request, Post);
    const id = await this.submit(post, senderIn(post.chat));
    const result = post.wait ? await this.#waitFor(post.chat, id, request.signal) : undefined;
    return Response.json({ id, ...result }, { status: result ? 200 : 202 });
  }

  follow(chat: string): Response {
    return eventStream<ChatUpdate>((send, close) => this.watch(chat, { send, failed: close }));
  }

  async #waitFor(chat: string, turn: string, signal: AbortSignal): Promise<TurnResult | undefined> {
    const completed = deferred();
    const unsubscribe = this.bus.on(
      "event",
      (event) => {
        if (event.type === "turn_complete" && event.turn === turn) completed.resolve();
      },
      conversationId({ channel: this.channel, chat }),
    );
    try {
      for (const end = Date.now() + MAX_WAIT_MS; ; await atMost(SECOND, completed.promise)) {
        const result = await this.result(chat, turn);
        if (result || signal.aborted || Date.now() > end) return result;
      }
    } finally {
      unsubscribe();
    }
  }
}
