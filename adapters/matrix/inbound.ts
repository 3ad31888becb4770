import { type InboundMessage, type Sender, secondHand } from "../../src/contracts/message.ts";
import { errorMessage } from "../../src/kit/errors.ts";
import { SECOND, withDeadline } from "../../src/kit/time.ts";
import type { Account } from "./account.ts";
import { AUTOMATED, Content, type Placed, RoomEvent } from "./events.ts";
import { isRejected, path } from "./homeserver.ts";
import { attachmentsOf } from "./media.ts";
import { readMention } from "./mention.ts";
import type { Room } from "./rooms.ts";

const PARENT_DEADLINE_MS = 10 * SECOND;

interface Parent {
  sender: string;
  content: Content;
}

/** `undefined` for what is not to be answered: notices, which are what bots send, edits and the like. */
export async function toInbound(account: Account, user: string, placed: Placed): Promise<InboundMessage | undefined> {
  const { event } = placed;
  const content = Content.parse(event.content);
  const relation = content["m.relates_to"];
  if (event.type !== "m.room.message" || content.msgtype === "m.notice" || relation?.rel_type === "m.replace") return;
  const [words, files] = [wordsOf(content), attachmentsOf(content)];
  const room = (words || files.length > 0) && (await roomOf(account, placed.room));
  if (!room) return undefined;

  const thread = relation?.rel_type === "m.thread" ? relation.event_id : undefined;
  const target = relation?.["m.in_reply_to"]?.event_id;
  // For old clients, each message in a thread "replies" to the one before. Only the first, to the root, means it.
  const replies = target !== undefined && (!relation?.is_falling_back || target === thread);
  const parent = replies ? await parentOf(account, room.id, target) : undefined;
  const repliesToPaw = parent?.sender === user;
  const quote = parent && wordsOf(parent.content);
  const { text, mentioned } = readMention(words, content, user, room.nameOf(user));
  return {
    key: event.event_id,
    from: { channel: account.context.channel, chat: room.id, ...(thread && { thread }) },
    ref: room.direct ? undefined : event.event_id,
    sender: senderOf(event, room),
    direct: room.direct,
    mentioned: mentioned || repliesToPaw,
    text,
    // "What is this?" in reply to a picture is about that picture.
    attachments: files.length === 0 && parent && !repliesToPaw ? secondHand(attachmentsOf(parent.content)) : files,
    quoted: quote ? { author: room.nameOf(parent.sender), text: quote } : undefined,
  };
}

export const senderOf = ({ sender, content }: RoomEvent, room: Room): Sender => ({
  id: sender,
  name: room.nameOf(sender),
  isBot: content[AUTOMATED] === true,
});

/** `undefined` when paw has since been shut out of the room. */
export const roomOf = ({ rooms, context }: Account, id: string): Promise<Room | undefined> =>
  rooms.get(id, context.signal).catch((error) => {
    if (!isRejected(error)) throw error;
    context.log.warn(`skipped a message in ${id}, which cannot be read: ${error.message}`);
    return undefined;
  });

function wordsOf(content: Content): string {
  const { msgtype, body = "", filename, geo_uri } = content;
  // A file's body is its name, unless that is given apart.
  if (attachmentsOf(content).length > 0) return filename && filename !== body ? body : "";
  if (msgtype === "m.location") return `[location: ${geo_uri ?? body}]`;
  // Older clients begin a reply with a copy of what it answers.
  return content["m.relates_to"]?.["m.in_reply_to"] ? body.replace(/^> (\* )?<@.*\n(>.*\n)*\n/, "") : body;
}

/** The message as it now reads. Without it the reply is still answered. */
async function parentOf(account: Account, room: string, id: string): Promise<Parent | undefined> {
  const { context, server, encryption } = account;
  const contentOf = async (event: RoomEvent): Promise<Content> => {
    const result = await encryption.decrypt({ room, event });
    return Content.parse("why" in result ? {} : result.event.content);
  };
  try {
    const event = await withDeadline(PARENT_DEADLINE_MS, context.signal, (signal) =>
      server.get(RoomEvent, path`/rooms/${room}/event/${id}`, {}, signal),
    );
    const edit = RoomEvent.safeParse(event.unsigned?.["m.relations"]?.["m.replace"]).data;
    const edited = edit?.sender === event.sender ? (await contentOf(edit))["m.new_content"] : undefined;
    return { sender: event.sender, content: edited ? Content.parse(edited) : await contentOf(event) };
  } catch (error) {
    context.signal.throwIfAborted();
    context.log.debug(`the message that was replied to cannot be read: ${errorMessage(error)}`);
    return undefined;
  }
}
