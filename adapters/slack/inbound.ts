import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { type Address, type InboundMessage, type Quote, type Sender, secondHand } from "../../src/contracts/message.ts";
import { RateLimit } from "../../src/kit/rate.ts";
import { DAY } from "../../src/kit/time.ts";
import type { Directory } from "./directory.ts";
import { toAttachment } from "./files.ts";
import { readable, usersIn } from "./mrkdwn.ts";
import type { Message, Press, Slash } from "./payloads.ts";

export interface Bot {
  user_id: string;
  bot_id?: string;
  /** Its handle. */
  user?: string;
}

/** The other subtypes are edits, deletions and notices such as "Ann joined". */
const SPOKEN = [undefined, "file_share", "thread_broadcast", "me_message", "bot_message"];
const MAX_NAMED_USERS = 10;

const isDirect = (chat: string): boolean => chat.startsWith("D");
/** A message that has replies names itself as its thread. */
const threadOf = ({ ts, thread_ts }: Partial<Message>): string | undefined =>
  thread_ts === ts ? undefined : thread_ts;

/** Makes `InboundMessage`s of what Slack delivers, live or from history. */
export class Reader {
  readonly #rootsQuoted = new RateLimit(1, DAY);

  constructor(
    private readonly bot: Bot,
    private readonly directory: Directory,
    private readonly context: Pick<AdapterContext, "channel" | "commands">,
  ) {}

  /**
   * `undefined` unless it is meant for paw. A mention comes as `message` and as `app_mention` under one key, so if the
   * first were stored as chatter, the second would be dropped as a repeat. `summoned` is Slack's word that it is one.
   */
  async message(chat: string, message: Message, summoned = false): Promise<InboundMessage | undefined> {
    const { ts, subtype, user, bot_id, text = "", files = [] } = message;
    const author = user ?? bot_id;
    if (!author || this.#isOwn(message) || !SPOKEN.includes(subtype)) return undefined;
    const direct = isDirect(chat);
    const mentioned = summoned || this.#mentionsPaw(message) || message.parent_user_id === this.bot.user_id;
    if (!direct && !mentioned && !this.#isCommand(text)) return undefined;

    const thread = threadOf(message);
    const [sender, words, root] = await Promise.all([
      this.#sender(author, message),
      this.#words(this.#withoutMention(text)),
      thread && !this.#isCommand(this.#withoutMention(text)) ? this.#unseenRoot(chat, thread) : undefined,
    ]);
    const quoted = sharedIn(message) ?? (root && (await this.#quote(root)));
    // "What is this?" under a picture is about that picture.
    const attachments =
      files.length === 0 && root && !this.#isOwn(root)
        ? secondHand((root.files ?? []).map(toAttachment))
        : files.map(toAttachment);
    if (!words && !quoted && attachments.length === 0) return undefined;
    // In a channel, the answer to a new question opens a thread under it.
    const from = this.#address(chat, thread ?? (direct ? undefined : ts));
    return { key: `${chat}:${ts}`, from, sender, direct, mentioned, text: words, attachments, quoted };
  }

  async press({ user, channel, message = {}, actions: [action] }: Press): Promise<InboundMessage> {
    const key = `press:${user.id}:${action.action_ts}`;
    const pressed = await this.#action(key, user.id, this.#address(channel.id, threadOf(message)), action.value);
    return { ...pressed, choice: action.value };
  }

  /**
   * `/paw new` is `/new`. Resolves to a hint instead where that has no conversation to act on: Slack offers a slash
   * command in every chat, other people's too, but in no thread.
   */
  async slash({ command, text = "", user_id, channel_id, trigger_id }: Slash): Promise<InboundMessage | string> {
    const argument = readable(text).trim();
    const meant = this.#isCommand(command)
      ? `${command} ${argument}`.trim()
      : `/${argument.replace(/^\//, "") || "help"}`;
    if (isDirect(channel_id) && ((await this.directory.chatWith(user_id)) ?? channel_id) === channel_id) {
      return this.#action(`slash:${trigger_id}`, user_id, this.#address(channel_id, undefined), meant);
    }
    const paw = `<@${this.bot.user_id}>`;
    return `That works in your direct messages with ${paw}. In a channel or a thread, mention it first: ${paw} /help`;
  }

  async #action(key: string, user: string, from: Address, text: string): Promise<InboundMessage> {
    const sender = await this.#sender(user, { user });
    return { key, from, sender, direct: isDirect(from.chat), mentioned: true, text, attachments: [] };
  }

  #address(chat: string, thread: string | undefined): Address {
    return { channel: this.context.channel, chat, thread };
  }

  #isOwn({ user, bot_id }: Message): boolean {
    return user === this.bot.user_id || (bot_id !== undefined && bot_id === this.bot.bot_id);
  }

  #mentionsPaw({ text = "" }: Message): boolean {
    return usersIn(text).includes(this.bot.user_id);
  }

  #isCommand(text: string): boolean {
    const [, name] = text.match(/^\s*\/(\w+)(?!\S)/) ?? [];
    return name === "pair" || this.context.commands.some((command) => command.name === name);
  }

  /** A bare mention stays, so that there is something to answer. */
  #withoutMention(text: string): string {
    return text.replace(new RegExp(`<@${this.bot.user_id}(?:\\|[^<>]*)?>[,:]?[ \u00a0]?`, "g"), "").trim() || text;
  }

  async #words(text: string): Promise<string> {
    const users = [...new Set(usersIn(text))].slice(0, MAX_NAMED_USERS);
    const names = users.map(async (user) => [user, (await this.directory.nameOf(user)) ?? ""] as const);
    return readable(text, new Map(await Promise.all(names)));
  }

  async #sender(id: string, { user, bot_id, username }: Partial<Message>): Promise<Sender> {
    const name = (user ? await this.directory.nameOf(user) : username) ?? id;
    return { id, name, isBot: bot_id !== undefined || user === "USLACKBOT" };
  }

  /** What a thread is about, for the first message to paw in it. A root that was itself the question is known. */
  async #unseenRoot(chat: string, thread: string): Promise<Message | undefined> {
    if (!this.#rootsQuoted.take(`${chat}:${thread}`)) return undefined;
    const root = await this.directory.rootOf(chat, thread);
    return root && (isDirect(chat) || !this.#mentionsPaw(root)) ? root : undefined;
  }

  async #quote(root: Message): Promise<Quote | undefined> {
    if (!root.text) return undefined;
    const [{ name }, text] = await Promise.all([this.#sender(root.user ?? "someone", root), this.#words(root.text)]);
    return { author: name, text };
  }
}

/** A message that was forwarded, or linked to. */
function sharedIn({ attachments = [] }: Message): Quote | undefined {
  const shared = attachments.find(({ is_share, is_msg_unfurl }) => is_share || is_msg_unfurl);
  return shared?.text ? { author: shared.author_name ?? "someone", text: readable(shared.text) } : undefined;
}
