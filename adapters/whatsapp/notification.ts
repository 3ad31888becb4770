// The parts of Meta's webhook that paw reads.
import * as z from "zod";
import { detail } from "../../src/kit/parse.ts";
import { Failure } from "./graph.ts";

const word = detail(z.string());
const list = z.array(z.unknown()).catch([]);
const media = detail(
  z.object({ id: z.string(), mime_type: word, filename: word, caption: word, voice: detail(z.boolean()) }),
);
const pressed = detail(z.object({ id: z.string() }));

export const Message = z.object({
  id: z.string(),
  type: z.string(),
  from: word,
  from_user_id: word,
  group_id: word,
  timestamp: detail(z.coerce.number()),
  context: detail(
    z.object({ id: word, forwarded: z.unknown().optional(), frequently_forwarded: z.unknown().optional() }),
  ),
  text: detail(z.object({ body: z.string() })),
  image: media,
  video: media,
  audio: media,
  document: media,
  location: detail(z.object({ latitude: z.number(), longitude: z.number() })),
  contacts: detail(
    z.array(z.object({ name: z.object({ formatted_name: word }), phones: detail(z.array(z.object({ phone: word }))) })),
  ),
  interactive: detail(z.object({ button_reply: pressed, list_reply: pressed })),
  /** A template's button. */
  button: detail(z.object({ text: z.string() })),
});

export const Status = z.object({
  id: z.string(),
  status: z.string(),
  biz_opaque_callback_data: word,
  errors: detail(z.array(Failure)),
});

const Contact = z.object({ wa_id: word, user_id: word, profile: detail(z.object({ name: word })) });

const Change = z.object({
  metadata: z.object({ phone_number_id: z.string() }),
  contacts: z.array(Contact).catch([]),
  messages: list,
  statuses: list,
  errors: z.array(Failure).catch([]),
});

/** An app's webhook also carries other kinds of change, which read as `undefined`. */
export const Notification = z.object({
  entry: z.array(z.object({ changes: z.array(z.object({ value: detail(Change) })).default([]) })),
});

export type Change = z.output<typeof Change>;
export type Contact = z.output<typeof Contact>;
export type Message = z.output<typeof Message>;
export type Status = z.output<typeof Status>;
