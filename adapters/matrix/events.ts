// The parts of Matrix's events that paw reads. Anyone in a room can write anything into an event's content.
import * as z from "zod";
import { detail, listOf } from "../../src/kit/parse.ts";

/** A homeserver leaves out a list that would be empty. */
const listOrNone = <T>(item: z.ZodType<T>): z.ZodType<T[]> => listOf(item).catch([]);

const word = detail(z.string());
const number = detail(z.number());
const flag = detail(z.boolean());
const EventId = z.string().startsWith("$").max(255);
const fields = z.record(z.string(), z.unknown());

/** All that an invitation shows of an event. */
export const StateEvent = z.object({ type: z.string(), sender: z.string(), state_key: word, content: fields });
export const StateEvents = listOf(StateEvent);

export const RoomEvent = StateEvent.extend({
  event_id: EventId,
  origin_server_ts: z.number().catch(0),
  unsigned: detail(
    z.object({
      prev_content: detail(z.object({ membership: word })),
      "m.relations": detail(z.object({ "m.replace": z.unknown().optional() })),
    }),
  ),
});

export const EncryptedFile = z.object({
  url: z.string(),
  key: z.object({ k: z.string().max(64) }),
  iv: z.string().max(64),
  hashes: z.object({ sha256: z.string().max(64) }),
});

/** Marks a message from a bot that cannot be a notice, as a file cannot (MSC3955). */
export const AUTOMATED = "org.matrix.msc1767.automated";

/** Marks a sound file as a voice message. */
export const VOICE = "org.matrix.msc3245.voice";

export const Content = z.object({
  msgtype: word,
  body: word,
  formatted_body: word,
  filename: word,
  url: word,
  file: detail(EncryptedFile),
  info: detail(z.object({ mimetype: word, size: number })),
  [VOICE]: z.unknown().optional(),
  geo_uri: word,
  [AUTOMATED]: flag,
  "m.mentions": detail(z.object({ user_ids: detail(z.array(z.unknown())) })),
  "m.new_content": detail(fields),
  "m.relates_to": detail(
    z.object({
      rel_type: word,
      event_id: detail(EventId),
      is_falling_back: flag,
      "m.in_reply_to": detail(z.object({ event_id: EventId })),
    }),
  ),
});

const section = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z
    .object({ events: listOrNone(item) })
    .transform(({ events }) => events)
    .catch([]);

const Timeline = z.object({ events: listOrNone(RoomEvent), limited: flag, prev_batch: word });
const JoinedRoom = z.object({ state: section(StateEvent), timeline: Timeline.catch({ events: [] }) });

export const Sync = z.object({
  next_batch: z.string(),
  rooms: z
    .object({
      join: z.record(z.string(), JoinedRoom).default({}),
      invite: z.record(z.string(), z.object({ invite_state: section(StateEvent) })).default({}),
      leave: fields.default({}),
    })
    .prefault({}),
  to_device: section(fields),
  device_lists: detail(z.object({ changed: listOrNone(z.string()), left: listOrNone(z.string()) })),
  device_one_time_keys_count: detail(z.record(z.string(), z.number())),
  device_unused_fallback_key_types: detail(z.array(z.string())),
});

export const Page = z.object({ chunk: listOrNone(RoomEvent), end: word });

export type Content = z.output<typeof Content>;
export type EncryptedFile = z.output<typeof EncryptedFile>;
export type RoomEvent = z.output<typeof RoomEvent>;
export type StateEvent = z.output<typeof StateEvent>;
export type Sync = z.output<typeof Sync>;
export type Timeline = z.output<typeof Timeline>;

/** An event with the room that it is in. */
export interface Placed {
  room: string;
  event: RoomEvent;
}

export const startsEncryption = ({ type, state_key }: StateEvent): boolean =>
  type === "m.room.encryption" && state_key === "";

export const membershipOf = (user: string, { type, state_key, content }: StateEvent): unknown =>
  type === "m.room.member" && state_key === user ? content.membership : undefined;
