import {
  type Address,
  type Attachment,
  forwardedContent,
  type InboundMessage,
  type Sender,
  secondHand,
} from "../../src/contracts/message.ts";
import type { Content, Message, Origin, Place, Press } from "./update.ts";

export interface Bot {
  channel: string;
  id: number;
  username: string;
}

type Said = Pick<InboundMessage, "mentioned" | "text" | "attachments" | "quoted">;

/** `undefined` for paw's own messages and for those with nothing to read, such as "Ann joined". */
export function fromMessage(message: Message, bot: Bot): InboundMessage | undefined {
  const sender = senderOf(message);
  const isEmpty = !wordsOf(message) && attachments(message).length === 0;
  if (!sender || sender.id === String(bot.id) || isEmpty) return undefined;

  const direct = message.chat.type === "private";
  return {
    // Update ids can start again; a chat's message ids cannot. Another bot has other ids in the same private chat.
    key: `${bot.id}:${message.chat.id}:${message.message_id}`,
    from: addressOf(message, bot),
    ref: direct ? undefined : String(message.message_id),
    sender,
    direct,
    album: message.media_group_id,
    ...(message.forward_origin ? forwarded(message, message.forward_origin, bot) : written(message, bot)),
  };
}

function written(message: Message, bot: Bot): Said {
  const { text, addressed } = asCommand(read(message, bot), bot);
  const files = attachments(message);
  const parent = repliedTo(message);
  const repliesToBot = parent?.from?.id === bot.id;
  const quote = message.quote?.text ?? (parent && wordsOf(parent));
  return {
    mentioned: addressed ?? repliesToBot,
    text,
    // "What is this?" in reply to a picture is about that picture.
    attachments: files.length === 0 && parent && !repliesToBot ? secondHand(attachments(parent)) : files,
    quoted: quote ? { author: (parent && senderOf(parent)?.name) ?? "someone", text: quote } : undefined,
  };
}

function forwarded(message: Message, origin: Origin, bot: Bot): Said {
  const { text } = read(message, bot);
  const author = senderOf({ from: origin.sender_user, sender_chat: origin.sender_chat ?? origin.chat })?.name;
  return { mentioned: false, ...forwardedContent(text, attachments(message), author ?? origin.sender_user_name) };
}

export function fromPress({ id, from, message, data }: Press, bot: Bot): InboundMessage | undefined {
  const sender = senderOf({ from });
  if (!sender || !message || !data) return undefined;
  return {
    key: `${bot.id}:press:${id}`,
    from: addressOf(message, bot),
    sender,
    direct: message.chat.type === "private",
    mentioned: true,
    text: data,
    attachments: [],
    choice: data,
  };
}

/** A chain of replies in an ordinary group has a thread id too, but only a topic is a place to send to. */
function addressOf({ chat, message_thread_id, is_topic_message }: Place, { channel }: Bot): Address {
  const address = { channel, chat: String(chat.id) };
  return is_topic_message && message_thread_id ? { ...address, thread: String(message_thread_id) } : address;
}

function senderOf({ from, sender_chat }: Pick<Content, "from" | "sender_chat">): Sender | undefined {
  // `from` is then a placeholder that all such senders share, and any of the chat's admins may be writing.
  if (sender_chat) {
    return { id: String(sender_chat.id), name: sender_chat.title ?? "a chat", isBot: false, maxRole: "member" };
  }
  if (!from) return undefined;
  const name = [from.first_name, from.last_name].filter(Boolean).join(" ");
  return { id: String(from.id), name: name || String(from.id), isBot: from.is_bot ?? false };
}

/** Every message in a topic "replies" to the notice that opened it. */
function repliedTo({ reply_to_message: parent, is_topic_message, message_thread_id }: Message): Content | undefined {
  const opensTopic = parent?.forum_topic_created || (is_topic_message && parent?.message_id === message_thread_id);
  return opensTopic ? undefined : parent;
}

interface Reading {
  text: string;
  /** False for another bot's command, and absent when no bot is named. */
  addressed?: boolean;
}

const isNamed = ({ username }: Bot, name: string): boolean => name.toLowerCase() === `@${username.toLowerCase()}`;

/** The text without paw's name, and with the addresses behind its links. */
function read(message: Message, bot: Bot): Reading {
  const whole = wordsOf(message);
  let text = whole;
  let addressed: boolean | undefined;
  // From the last to the first, so that the offsets stay true.
  const entities = (message.entities ?? message.caption_entities ?? []).toSorted(
    (a, b) => b.offset + b.length - (a.offset + a.length),
  );
  for (const { type, offset, length, url, user } of entities) {
    const end = offset + length;
    if (type === "text_link" && url) text = `${text.slice(0, end)} (${url})${text.slice(end)}`;
    if (type === "mention" ? isNamed(bot, whole.slice(offset, end)) : type === "text_mention" && user?.id === bot.id) {
      text = text.slice(0, offset) + text.slice(end).replace(offset === 0 ? /^[,:]? */ : /^ /, "");
      addressed = true;
    }
  }
  return { text: addressed ? text.trim() || whole : text, addressed };
}

/** A command may name the bot that it is for, as in `/new@paw_bot`. */
function asCommand({ text, addressed }: Reading, bot: Bot): Reading {
  const [, command, target, rest] = text.match(/^(\/\w+)(@\w+)(.*)$/s) ?? [];
  if (target && !isNamed(bot, target)) return { text, addressed: false };
  return target
    ? { text: translateStart(`${command}${rest}`), addressed: true }
    : { text: translateStart(text), addressed };
}

/** Telegram's Start button sends `/start`, and a t.me/BOT?start=CODE link sends `/start CODE`. */
const translateStart = (text: string): string =>
  text.trim() === "/start" ? "/help" : text.replace(/^\/start(?=\s)/, "/pair");

function wordsOf({ text, caption, sticker, location, contact, poll }: Content): string {
  if (sticker) return sticker.emoji ?? "[sticker]";
  if (location) return `[location: ${location.latitude}, ${location.longitude}]`;
  if (contact) return `[contact: ${contact.first_name}, ${contact.phone_number}]`;
  if (poll) return `[poll: ${poll.question} ${poll.options.map((option) => option.text).join(" / ")}]`;
  return text ?? caption ?? "";
}

function attachments({ photo, document, voice, audio, video, video_note }: Content): Attachment[] {
  const kinds = [
    // A photo comes in several sizes, the largest last.
    [photo?.at(-1), "photo.jpg", "image/jpeg"],
    [document, "file", "application/octet-stream"],
    [voice, "voice.ogg", "audio/ogg"],
    [audio, "audio.mp3", "audio/mpeg"],
    [video ?? video_note, "video.mp4", "video/mp4"],
  ] as const;
  return kinds.flatMap(([file, name, mime]) =>
    file
      ? {
          ref: file.file_id,
          name: file.file_name ?? name,
          mime: file.mime_type ?? mime,
          size: file.file_size,
          voice: file === voice || undefined,
        }
      : [],
  );
}
