/** Where a conversation takes place. Two addresses that differ in any field never share history. */
export interface Address {
  channel: string;
  chat: string;
  thread?: string;
  /** `chat` is a user's id, and stands for the private chat with them. */
  person?: true;
}

export const ROLES = ["guest", "member", "owner"] as const;
export type Role = (typeof ROLES)[number];

export interface Sender {
  id: string;
  name: string;
  isBot: boolean;
  /** The highest role that the platform's proof of this identity supports. A bare IRC nick supports "guest". */
  maxRole?: Role;
}

/** A reference to a file. Inbound, only the adapter understands `ref`; outbound, it names a file in `Files`. */
export interface Attachment {
  ref: string;
  name: string;
  mime: string;
  size?: number;
  /** A voice note. Inbound, the sender recorded it for this message. Outbound, an Ogg Opus file to be shown as one. */
  voice?: true;
  /** How long an outbound recording plays. */
  seconds?: number;
  /** An inbound file that was uploaded to paw itself, so `ref` names a file in `Files`. */
  stored?: true;
}

/** The files of a message that was forwarded or replied to. What is said in them is not the sender's own word. */
export const secondHand = (files: Attachment[]): Attachment[] => files.map(({ voice: _, ...file }) => file);

/** The message that a sender replied to. */
export interface Quote {
  author: string;
  text: string;
}

/** Someone else's words must not pass for the sender's, which could be a command or an owner's instruction. */
export const forwardedContent = (
  text: string,
  files: Attachment[],
  author = "someone",
): Pick<InboundMessage, "text" | "attachments" | "quoted"> => ({
  text: text && "[forwarded]",
  attachments: secondHand(files),
  quoted: text ? { author, text } : undefined,
});

/** A button. Pressing it sends `value`, which holds at most 64 bytes, as `InboundMessage.choice`. */
export interface Choice {
  label: string;
  value: string;
}

export interface InboundMessage {
  /** The same on redelivery, and unique within the channel. */
  key: string;
  from: Address;
  /** The platform's id for this message, where an answer should point at it. It comes back as `replyTo`. */
  ref?: string;
  sender: Sender;
  direct: boolean;
  /** Mentions paw or replies to it. The adapter takes the mention itself out of `text`. */
  mentioned: boolean;
  text: string;
  /** Downloaded later, off the acknowledge path. */
  attachments: Attachment[];
  /** Messages that share an album id and arrive together make one turn. */
  album?: string;
  quoted?: Quote;
  choice?: string;
  /** Why the adapter already knows that it must get no answer. It is recorded as ignored, for that reason. */
  ignore?: string;
  /** If it is not admitted, the sender is not told: the notice could reach someone who never wrote. */
  quiet?: true;
}

/** Someone who wants paw in a chat, before anything is said there. */
export type Approach = Pick<InboundMessage, "from" | "sender" | "direct">;

export interface OutboundMessage {
  /** A draft is the whole text so far, and may be lost. */
  kind: "draft" | "final";
  to: Address;
  /** The turn this answers. A final message takes the place of its turn's drafts. */
  turn?: string;
  replyTo?: string;
  markdown: string;
  attachments: Attachment[];
  choices: Choice[];
}

/** Who asked. `id` is `CHANNEL:USER`. */
export interface Caller {
  id: string;
  name: string;
  role: Role;
}

export type Outcome = { outcome: "answered" } | { outcome: "ignored" | "failed"; reason: string };

/** Longer inbound text is refused with a notice. */
export const MAX_TEXT_LENGTH = 100_000;

export const hasRole = (role: Role, needed: Role): boolean => ROLES.indexOf(role) >= ROLES.indexOf(needed);

/** `CHANNEL:CHAT` or `CHANNEL:CHAT/THREAD`, escaped so that no two addresses get the same id. */
export function conversationId({ channel, chat, thread }: Address): string {
  const base = `${channel}:${chat.replaceAll("%", "%25").replaceAll("/", "%2F")}`;
  return thread === undefined ? base : `${base}/${thread}`;
}

/** The reverse of `conversationId`, or `undefined` for a text of another form. */
export function parseAddress(id: string): Address | undefined {
  const [, channel, chat, thread] = id.trim().match(/^([\w-]+):([^/\p{Cc}]+)(?:\/(\P{Cc}+))?$/u) ?? [];
  if (!channel || !chat) return undefined;
  return { channel, chat: chat.replaceAll("%2F", "/").replaceAll("%25", "%"), thread };
}

export function finalMessage(to: Address, markdown: string, rest: Partial<OutboundMessage> = {}): OutboundMessage {
  return { kind: "final", to, markdown, attachments: [], choices: [], ...rest };
}
