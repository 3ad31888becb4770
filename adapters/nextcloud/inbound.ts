import { type Attachment, type InboundMessage, type Sender, secondHand } from "../../src/contracts/message.ts";
import { isFromPaw } from "./reference.ts";
import { type Content, type Message, ROOM_TYPE, type Room } from "./wire.ts";

export interface Bot {
  channel: string;
  id: string;
}

const UNSAID_TYPES = ["system", "command", "comment_deleted"];

const isSaid = ({ systemMessage, messageType = "" }: Content): boolean =>
  !systemMessage && !UNSAID_TYPES.includes(messageType);
const isOwn = ({ actorType, actorId }: Content, bot: Bot): boolean => actorType === "users" && actorId === bot.id;

/** The notice that paw was added to the room. */
export const invites = ({ systemMessage, messageParameters }: Message, bot: Bot): boolean =>
  systemMessage === "user_added" && messageParameters.user?.id === bot.id;

/** `undefined` for paw's own messages and for notices, which include edits and reactions. */
export function fromMessage(message: Message, room: Room, bot: Bot): InboundMessage | undefined {
  if (!isSaid(message) || isOwn(message, bot)) return undefined;
  const { id, isThread, threadId } = message;
  const direct = room.type === ROOM_TYPE.direct;
  const { text, named } = read(message, bot);
  const files = attachments(message);
  const parent = message.parent && isSaid(message.parent) ? message.parent : undefined;
  const repliesToBot = parent !== undefined && isOwn(parent, bot);
  const quote = parent && read(parent, bot).text;
  return {
    key: String(id),
    from: { channel: bot.channel, chat: room.token, thread: isThread && threadId ? String(threadId) : undefined },
    ref: direct ? undefined : String(id),
    sender: senderOf(message),
    direct,
    mentioned: named || repliesToBot,
    text,
    // "What is this?" in reply to a picture is about that picture.
    attachments: files.length === 0 && parent && !repliesToBot ? secondHand(attachments(parent)) : files,
    // Files that are shared together arrive as separate messages that nothing links.
    album: files.length > 0 ? "files" : undefined,
    quoted: parent && quote ? { author: senderOf(parent).name, text: quote } : undefined,
  };
}

function senderOf({ actorType, actorId, actorDisplayName, referenceId }: Content): Sender {
  const name = actorDisplayName || actorId;
  if (actorType === "users") return { id: actorId, name, isBot: isFromPaw(referenceId) };
  // A user's id never holds a slash. A guest's or a bridged person's is not proof of anyone.
  return { id: `${actorType}/${actorId}`, name, isBot: actorType === "bots", maxRole: "member" };
}

/** The text with its placeholders filled in, and without paw's name. */
function read({ message, messageParameters }: Content, bot: Bot): { text: string; named: boolean } {
  let named = false;
  const text = message.replace(/\{([\w-]+)\}([,:]? *)/g, (written, key: string, after: string) => {
    const parameter = Object.hasOwn(messageParameters, key) ? messageParameters[key] : undefined;
    if (!parameter) return written;
    const { type, id, name = id, server } = parameter;
    if (key === "file") return after;
    if (!key.startsWith("mention-")) return `[${type}: ${name}]${after}`;
    if (type !== "user" || id !== bot.id || server) return `@${name}${after}`;
    named = true;
    return "";
  });
  return { text: named ? text.trim() || `@${bot.id}` : text, named };
}

/** A shared file appears among the account's own, at `path`. */
function attachments({ messageParameters: { file }, messageType }: Content): Attachment[] {
  if (!file?.path) return [];
  return [
    {
      ref: file.path,
      name: file.name ?? "file",
      mime: file.mimetype ?? "application/octet-stream",
      size: file.size,
      voice: messageType === "voice-message" || undefined,
    },
  ];
}
