// The parts of Discord's objects that paw reads.
import * as z from "zod";
import { detail } from "../../src/kit/parse.ts";

const list = <T extends z.ZodType>(item: T): z.ZodCatch<z.ZodArray<T>> => z.array(item).catch([]);
const word = detail(z.string());
const number = detail(z.number());

/** Ids exceed 2^53, so they stay text. They grow with time. */
export const Id = z.string().regex(/^\d{1,20}$/);
export const NO_MESSAGE = "0";
export const Identified = z.object({ id: Id });
export const byAge = (a: string, b: string): number => Number(BigInt(a) - BigInt(b));
export const newer = (a: string, b: string): string => (byAge(a, b) > 0 ? a : b);

const User = z.object({ id: Id, username: word, global_name: word, bot: detail(z.boolean()) });

const Embed = z.object({
  type: word,
  author: detail(z.object({ name: word })),
  title: word,
  url: word,
  description: word,
  fields: list(z.object({ name: z.string(), value: z.string() })),
  footer: detail(z.object({ text: word })),
});

const Content = z.object({
  author: detail(User),
  content: word,
  mentions: list(User),
  embeds: list(Embed),
  attachments: list(z.object({ url: z.string(), filename: word, content_type: word, size: number, waveform: word })),
  sticker_items: list(z.object({ name: z.string() })),
  poll: detail(
    z.object({ question: z.object({ text: word }), answers: list(z.object({ poll_media: z.object({ text: word }) })) }),
  ),
});

export const Message = z.object({
  ...Content.shape,
  id: Id,
  channel_id: Id,
  guild_id: Id.nullish(),
  type: number,
  author: User,
  member: detail(z.object({ nick: word })),
  webhook_id: word,
  mention_roles: list(Id),
  referenced_message: detail(Content),
  message_snapshots: list(z.object({ message: Content })),
});

/** Each message is parsed by itself, so that a malformed one does not cost the others. */
export const Page = z.array(z.looseObject({ id: Id }));

export const Channel = z.object({
  id: Id,
  type: z.number(),
  parent_id: detail(Id),
  last_message_id: detail(Id.nullable()),
});

export const Guild = z.object({
  id: Id,
  unavailable: detail(z.boolean()),
  channels: list(Channel),
  threads: list(Channel),
  roles: list(z.object({ id: Id, tags: detail(z.object({ bot_id: word })) })),
});

export const Interaction = z.object({
  id: Id,
  token: z.string(),
  type: z.number(),
  channel_id: Id,
  channel: detail(Channel),
  guild_id: Id.nullish(),
  member: detail(z.object({ nick: word, user: User })),
  user: detail(User),
  data: z.object({ name: word, custom_id: word, options: list(z.object({ value: z.coerce.string() })) }),
});

export const Ready = z.object({
  session_id: z.string(),
  resume_gateway_url: detail(z.url()),
  user: User,
  application: detail(Identified),
  guilds: list(Identified),
});

export const Frame = z.object({ op: z.number(), d: z.unknown().optional(), s: number, t: word });
export const Hello = z.object({ heartbeat_interval: z.number().positive() });

export const Gateway = z.object({
  url: z.url(),
  session_start_limit: z.object({ remaining: z.number(), reset_after: z.number() }),
});

export type Channel = z.output<typeof Channel>;
export type Content = z.output<typeof Content>;
export type Embed = z.output<typeof Embed>;
export type Frame = z.output<typeof Frame>;
export type Gateway = z.output<typeof Gateway>;
export type Guild = z.output<typeof Guild>;
export type Interaction = z.output<typeof Interaction>;
export type Message = z.output<typeof Message>;
export type Ready = z.output<typeof Ready>;
export type User = z.output<typeof User>;
