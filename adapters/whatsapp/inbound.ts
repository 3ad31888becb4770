import { type Attachment, forwardedContent, type InboundMessage, secondHand } from "../../src/contracts/message.ts";
import { MINUTE, SECOND } from "../../src/kit/time.ts";
import type { Memory } from "./memory.ts";
import type { Contact, Message } from "./notification.ts";

/** The answer to a message that is this old quotes it. */
const LATE_MS = 5 * MINUTE;
const SILENT_TYPES = ["reaction", "system", "request_welcome"];
const FORGOTTEN = { author: "someone", text: "[an earlier message, whose text is not available]", attachments: [] };

/** `undefined` for what asks for no answer. */
export function fromMessage(
  message: Message,
  contacts: Contact[],
  channel: string,
  memory: Memory,
): InboundMessage | undefined {
  const { id, type, group_id, timestamp, context, interactive } = message;
  // Someone with a username may hide their number.
  const chat = message.from || message.from_user_id;
  if (!chat || group_id || SILENT_TYPES.includes(type)) return undefined;

  const name = contacts.find(({ wa_id, user_id }) => wa_id === chat || user_id === chat)?.profile?.name ?? chat;
  const choice = (interactive?.button_reply ?? interactive?.list_reply)?.id;
  const files = attachments(message);
  const text = choice ?? wordsOf(message) ?? (files.length > 0 ? "" : `[${type} message]`);
  const recalled = context?.id ? memory.recall(context.id) : undefined;
  const parent = context?.id && choice === undefined ? (recalled?.chat === chat ? recalled : FORGOTTEN) : undefined;
  memory.remember(id, { chat, author: name, text, attachments: files });
  const inbound = {
    key: id,
    from: { channel, chat },
    ref: timestamp && Date.now() - timestamp * SECOND > LATE_MS ? id : undefined,
    sender: { id: chat, name, isBot: false },
    direct: true,
    mentioned: false,
    text,
    // "What is this?" in reply to a picture is about that picture.
    attachments: files.length === 0 && parent ? secondHand(parent.attachments) : files,
    // An album arrives as separate messages that nothing links.
    album: type === "image" || type === "video" ? "pictures" : undefined,
    quoted: parent?.text ? { author: parent.author, text: parent.text } : undefined,
    choice,
  };
  return context?.forwarded || context?.frequently_forwarded
    ? { ...inbound, ...forwardedContent(text, inbound.attachments) }
    : inbound;
}

function wordsOf({ text, button, location, contacts, image, video, document }: Message): string | undefined {
  if (location) return `[location: ${location.latitude}, ${location.longitude}]`;
  const cards = contacts?.map(({ name, phones = [] }) => [name.formatted_name, ...phones.map(({ phone }) => phone)]);
  if (cards) return cards.map((card) => `[contact: ${card.join(", ")}]`).join("\n");
  return text?.body ?? button?.text ?? (image ?? video ?? document)?.caption;
}

function attachments({ image, video, audio, document }: Message): Attachment[] {
  const file = image ?? video ?? audio ?? document;
  if (!file) return [];
  // A voice message is "audio/ogg; codecs=opus".
  const mime = file.mime_type?.split(";")[0] || "application/octet-stream";
  return [{ ref: file.id, name: file.filename ?? mime.replace("/", "."), mime, voice: file.voice || undefined }];
}
