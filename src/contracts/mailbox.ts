import * as z from "zod";
import { type Attachment, MAX_TEXT_LENGTH, type Outcome, type Sender } from "./message.ts";

const NAME_RULE = "must be 1 to 200 characters, none of them a control character";

/** A whole number will do too. */
export const chatName = z.preprocess(
  (name) => (Number.isSafeInteger(name) ? String(name) : name),
  z
    .string()
    .min(1, NAME_RULE)
    .max(200, NAME_RULE)
    .refine((name) => !/\p{Cc}/u.test(name), NAME_RULE),
);

export const Post = z.object({
  chat: chatName.describe("The conversation's name"),
  text: z.string().max(MAX_TEXT_LENGTH).regex(/\S/, "must not be empty"),
  key: chatName.optional().describe("A repeat in the same chat starts no second turn"),
  wait: z.boolean().optional().describe("Wait for the reply"),
});
export type Post = z.infer<typeof Post>;

/** A channel's side of the store, for clients that fetch their replies from paw instead of from a platform. */
export interface Mailbox {
  /** Resolves after the commit to the turn's id, which for a repeated key is the first one's. */
  submit(post: Post, sender: Sender, attachments?: Attachment[]): Promise<string>;
  /** `undefined` while the turn is unfinished. */
  result(chat: string, turn: string): Promise<TurnResult | undefined>;
  /** One chat's updates, starting with a snapshot. Returns the function that stops them. */
  watch(chat: string, watcher: Watcher): () => void;
  /**
   * Answers a request whose JSON body is `{chat, text, key?, wait?}`: 202 `{id}` after the commit, or with `wait`
   * 200 `{id, outcome, reply, attachments?}`. `senderIn` says who is writing in that chat.
   */
  post(request: Request, senderIn: (chat: string) => Sender): Promise<Response>;
  /** Server-sent `ChatUpdate`s for one chat, starting with a snapshot. */
  follow(chat: string): Response;
}

export interface TurnResult {
  outcome: Outcome["outcome"];
  reason?: string;
  /** All that the turn said in its chat, as Markdown. */
  reply: string;
  attachments?: Attachment[];
}

export interface Watcher {
  send(update: ChatUpdate): void;
  /** The store could not be read, and the watch is over. */
  failed(error: unknown): void;
}

export interface ChatLine {
  /** Unique. For a user's line it is the id of its turn. */
  id: string;
  author: "user" | "agent";
  /** Plain text from the user, Markdown from the agent. */
  text: string;
  at: number;
  /** On a user's line: the `InboundMessage.key` it came with. */
  key?: string;
  /** On an agent's line: the turn it answers, whose draft it replaces. */
  turn?: string;
  /** On a line that has any. */
  attachments?: Attachment[];
}

export type ChatUpdate =
  /** The newest 100 lines, oldest first, and the turns that are still to be answered. Replaces all that came before. */
  | { type: "snapshot"; lines: ChatLine[]; pending: string[] }
  /** A user's line starts a pending turn. */
  | { type: "line"; line: ChatLine }
  | { type: "draft"; turn: string; text: string }
  /** The turn is over, with or without a reply. */
  | { type: "done"; turn: string };
