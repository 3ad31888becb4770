// The parts of Slack's frames and answers that paw reads.
import * as z from "zod";
import { detail, listOf } from "../../src/kit/parse.ts";

export const word = detail(z.string());
const number = detail(z.number());
const flag = detail(z.boolean());

export const File = z.object({
  id: z.string(),
  name: word,
  mimetype: word,
  /** "slack_audio" for a recorded clip, whose `mimetype` may be a video's. */
  subtype: word,
  size: number,
  url_private: word,
  url_private_download: word,
});

export const Message = z.object({
  /** Seconds since 1970, and the message's id within its chat. */
  ts: z.string().regex(/^\d+\.\d+$/),
  thread_ts: word,
  subtype: word,
  user: word,
  bot_id: word,
  username: word,
  parent_user_id: word,
  text: word,
  files: detail(listOf(File)),
  attachments: detail(listOf(z.object({ is_share: flag, is_msg_unfurl: flag, author_name: word, text: word }))),
  reply_count: number,
  latest_reply: word,
  metadata: detail(z.object({ event_payload: z.object({ id: word }) })),
});

export const Messages = z.object({ messages: listOf(Message) });
export const Chats = z.object({ channels: listOf(z.object({ id: z.string(), is_member: flag })) });

export const Frame = z.object({
  type: z.string(),
  envelope_id: word,
  payload: z.unknown().optional(),
  reason: word,
  num_connections: number,
});

export const Kind = z.object({ type: word, event: detail(z.object({ type: word })) });
export const Event = z.object({ event: Message.extend({ type: z.string(), channel: z.string() }) });

export const Press = z.object({
  user: z.object({ id: z.string() }),
  channel: z.object({ id: z.string() }),
  message: detail(z.object({ ts: word, thread_ts: word })),
  actions: z.tuple([z.object({ value: z.string(), action_ts: z.string() })], z.unknown()),
});

export const Slash = z.object({
  command: z.string(),
  text: word,
  user_id: z.string(),
  channel_id: z.string(),
  trigger_id: z.string(),
});

export type File = z.output<typeof File>;
export type Frame = z.output<typeof Frame>;
export type Message = z.output<typeof Message>;
export type Press = z.output<typeof Press>;
export type Slash = z.output<typeof Slash>;
