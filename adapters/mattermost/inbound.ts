import type { ZodType } from "zod";
import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { refusedWith } from "../../src/contracts/json-api.ts";
import type { Attachment, InboundMessage, Sender } from "../../src/contracts/message.ts";
import { errorMessage } from "../../src/kit/errors.ts";
import { NetworkError } from "../../src/kit/network.ts";
import { Recent } from "../../src/kit/recent.ts";
import type { Client } from "./client.ts";
import { FileInfo, type Post, User } from "./wire.ts";

const USERS_KEPT = 1000;
/** Code is matched only to be passed over. A name may hold dots and dashes, but does not end in one. */
const CODE_OR_MENTION = /```.*?```|`[^`\n]*`|(?<![\w./@-])@([\w.-]*\w)(?:[,:]? +|[,:]?$)?/gs;

/** Another paw may be using a person's account. */
const isAutomated = ({ from_bot, from_webhook, paw_delivery }: Post["props"]): boolean =>
  Boolean(from_bot || from_webhook || paw_delivery);

/** Turns posts into messages, looking up what a post does not say itself. */
export class Reader {
  readonly #users = new Recent<User>(USERS_KEPT);

  constructor(
    private readonly client: Client,
    private readonly me: User,
    private readonly context: AdapterContext,
  ) {}

  /** `undefined` for paw's own posts and for those with nothing to read, such as "Ann joined". */
  async read(post: Post, channelType: string): Promise<InboundMessage | undefined> {
    const { id, channel_id, root_id } = post;
    const blank = !post.message.trim() && post.file_ids.length === 0;
    if (blank || post.user_id === this.me.id || post.delete_at || post.type.startsWith("system_")) return undefined;

    const direct = channelType === "D";
    const { text, named } = withoutMention(post.message, this.me.username);
    const earlier = (root_id && (await this.#optional(this.client.threadBefore(post, this.context.signal)))) || [];
    const isMine = ({ user_id }: Post): boolean => user_id === this.me.id;
    // A reply names only its thread, so one that follows paw's post and names nobody else is taken as a reply to paw.
    const mentioned = named.includes(this.me.username) || (named.length === 0 && earlier.slice(-1).some(isMine));
    // In a channel, the answer to a new question opens a thread under it.
    const thread = root_id || (direct ? undefined : id);
    const from = { channel: this.context.channel, chat: channel_id, thread };
    const sender = await this.#sender(post, direct || mentioned || text.trimStart().startsWith("/"));
    const message = { key: id, from, sender, direct, mentioned, text, attachments: [] };
    if (!direct && !mentioned) return message;

    // Once paw has replied in a thread, its history holds what the thread is about.
    const root = earlier.some((other) => other.root_id && isMine(other))
      ? undefined
      : earlier.find((other) => other.id === root_id);
    return {
      ...message,
      attachments: await this.#attachments(post.file_ids.length === 0 && root && !isMine(root) ? root : post),
      quoted: root?.message ? { author: (await this.#sender(root, true)).name, text: root.message } : undefined,
    };
  }

  async #sender({ user_id, props }: Post, needsName: boolean): Promise<Sender> {
    // A webhook's posts carry the id of whoever made the webhook, and anyone with its address can write them.
    if (props.from_webhook) return { id: `webhook/${user_id}`, name: "a webhook", isBot: true, maxRole: "member" };
    const user = this.#users.get(user_id) ?? (needsName ? await this.#lookUp(`/users/${user_id}`, User) : undefined);
    if (user) this.#users.set(user_id, user);
    return { id: user_id, name: user?.username ?? user_id, isBot: user?.is_bot || isAutomated(props) };
  }

  #attachments({ file_ids, metadata }: Post): Promise<Attachment[]> {
    return Promise.all(
      file_ids.map(async (ref) => {
        const file =
          metadata?.files.find(({ id }) => id === ref) ?? (await this.#lookUp(`/files/${ref}/info`, FileInfo));
        const mime = file?.mime_type?.split(";")[0] || "application/octet-stream";
        return { ref, name: file?.name ?? "file", mime, size: file?.size };
      }),
    );
  }

  #lookUp<T>(path: string, schema: ZodType<T>): Promise<T | undefined> {
    return this.#optional(this.client.get(path, schema, this.context.signal));
  }

  /** An outage ends the link, and the post is read again after it. Any other failure costs only the detail. */
  #optional<T>(lookUp: Promise<T>): Promise<T | undefined> {
    return lookUp.catch((error) => {
      if (error instanceof NetworkError || refusedWith(error, 401, 429, 502, 503, 504)) throw error;
      this.context.log.debug(`a look-up failed: ${errorMessage(error)}`);
      return undefined;
    });
  }
}

/** The text without paw's name, and all the names that it mentioned. */
function withoutMention(written: string, username: string): { text: string; named: string[] } {
  const named: string[] = [];
  const text = written.replace(CODE_OR_MENTION, (match, name: string | undefined) => {
    if (name) named.push(name.toLowerCase());
    return name?.toLowerCase() === username ? "" : match;
  });
  return { text: text === written ? written : text.trim() || written, named };
}
