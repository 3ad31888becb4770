// The parts of Telegram's updates that paw reads.
import * as z from "zod";
import { detail } from "../../src/kit/parse.ts";

const word = detail(z.string());
const number = detail(z.number());
const flag = detail(z.boolean());

const User = z.object({ id: z.number(), is_bot: flag, first_name: word, last_name: word });
const Chat = z.object({ id: z.number(), type: z.string(), title: word });
const File = z.object({ file_id: z.string(), file_name: word, mime_type: word, file_size: number });
const file = detail(File);
const entities = detail(
  z.array(z.object({ type: z.string(), offset: z.number(), length: z.number(), url: word, user: detail(User) })),
);

const Content = z.object({
  message_id: number,
  from: detail(User),
  sender_chat: detail(Chat),
  text: z.string().optional(),
  caption: word,
  entities,
  caption_entities: entities,
  photo: detail(z.array(File)),
  document: file,
  voice: file,
  audio: file,
  video: file,
  video_note: file,
  sticker: detail(z.object({ emoji: word })),
  location: detail(z.object({ latitude: z.number(), longitude: z.number() })),
  contact: detail(z.object({ first_name: z.string(), phone_number: z.string() })),
  poll: detail(z.object({ question: z.string(), options: z.array(z.object({ text: z.string() })) })),
  forum_topic_created: z.unknown().optional(),
});

/** One of these is set, according to who wrote the original. */
const Origin = z.object({
  sender_user: detail(User),
  sender_user_name: word,
  sender_chat: detail(Chat),
  chat: detail(Chat),
});

const Place = z.object({ chat: Chat, message_thread_id: z.number().optional(), is_topic_message: flag });

const Message = z.object({
  ...Content.shape,
  ...Place.shape,
  message_id: z.number(),
  media_group_id: word,
  forward_origin: Origin.catch({}).optional(),
  reply_to_message: detail(Content),
  quote: detail(z.object({ text: z.string() })),
});

const Press = z.object({ id: z.string(), from: User, message: Place.optional(), data: word });

export const Update = z.object({ message: Message.optional(), callback_query: Press.optional() });

/** Each update is parsed by itself, so that a malformed one does not cost the others. */
export const Batch = z.custom<({ update_id?: number } | null)[]>(Array.isArray);

export type Batch = z.output<typeof Batch>;
export type Content = z.output<typeof Content>;
export type Message = z.output<typeof Message>;
export type Origin = z.output<typeof Origin>;
export type Place = z.output<typeof Place>;
export type Press = z.output<typeof Press>;
