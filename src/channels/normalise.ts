import type { InboundMessage } from "../contracts/message.ts";
import type { Redactor } from "../kit/redactor.ts";
import { fingerprint } from "../kit/secret.ts";
import { clip, oneLine, storable } from "../kit/text.ts";

export const MAX_ATTACHMENTS = 20;
/** A key, a chat and a thread share one index entry, of which PostgreSQL allows 2,704 bytes. */
const MAX_ID_BYTES = 800;
const MAX_NAME_LENGTH = 100;
/** A forward arrives as a quote: room for a whole chat message, with the addresses behind its links. */
const MAX_QUOTE_LENGTH = 16_000;

/** An id that cannot be stored as it is becomes its hash, so that it stays apart from every other. */
const indexable = (id: string): string =>
  Buffer.byteLength(id) > MAX_ID_BYTES || id !== storable(id) ? fingerprint(id) : id;

/** The message as it is stored: bounded, valid for both databases, and without any secret that was pasted into it. */
export function normalise(message: InboundMessage, redactor: Redactor): InboundMessage {
  const clean = (text: string): string => redactor.redact(storable(text));
  const name = (text: string): string => oneLine(clean(text), MAX_NAME_LENGTH);
  const { key, from, sender, quoted } = message;
  return {
    ...message,
    key: indexable(key),
    from: { ...from, chat: indexable(from.chat), thread: from.thread && indexable(from.thread) },
    sender: { ...sender, id: storable(sender.id), name: name(sender.name) || name(sender.id) },
    text: clean(message.choice ?? message.text),
    attachments: message.attachments.slice(0, MAX_ATTACHMENTS).map((file) => ({ ...file, name: name(file.name) })),
    quoted: quoted && { author: name(quoted.author), text: clip(clean(quoted.text), MAX_QUOTE_LENGTH) },
  };
}
