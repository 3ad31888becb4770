import MailComposer from "nodemailer/lib/mail-composer";
import { oneLine } from "../../kit/text.ts";
import { SendError } from "../errors.ts";
import { type Account, ADDRESS } from "./account.ts";

/** Encoded, that stays under the 25 MB which most providers take. */
export const MAX_ATTACHED_BYTES = 18 * 2 ** 20;
export const MAX_SUBJECT_LENGTH = 300;
const MAX_REFERENCES = 20;

export interface Outgoing {
  /** Every id here is without its angle brackets. */
  id: string;
  date: Date;
  to: string[];
  cc?: string[];
  bcc?: string[];
  subject: string;
  /** The mails that it follows, from the thread's first to the one that it answers. */
  follows: string[];
  text: string;
  html?: string;
  files: { name: string; mime?: string; bytes: Uint8Array }[];
  headers?: Record<string, string>;
}

/** The ids in a header's value. What it returns is safe to put in a header again. */
export const messageIds = (value = ""): string[] =>
  Array.from(value.matchAll(/<([!-;=?-~]{1,250})>/g), ([, id = ""]) => id);

/** A long thread keeps its first mail and its latest. */
export const lineage = (ids: string[]): string[] =>
  [...new Set(ids)].filter((_, at, all) => at === 0 || at > all.length - MAX_REFERENCES);

export const replySubject = (subject: string): string => (/^re:/i.test(subject) ? subject : `Re: ${subject}`.trim());

/** The mail as it goes over the wire. Only a draft names its blind copies. */
export function compose(account: Account, mail: Outgoing, purpose: "send" | "draft" = "send"): Promise<Buffer> {
  const { id, date, to, cc = [], bcc = [], text, html, files, headers } = mail;
  const odd = [...to, ...cc, ...bcc].find((address) => !ADDRESS.test(address));
  if (odd !== undefined) throw new SendError("rejected", `"${oneLine(odd, 100)}" is not a mail address`);
  if (files.reduce((sum, { bytes }) => sum + bytes.length, 0) > MAX_ATTACHED_BYTES)
    throw new SendError("rejected", `a mail holds at most ${MAX_ATTACHED_BYTES / 2 ** 20} MiB of files`);
  const references = lineage(mail.follows).map((each) => `<${each}>`);
  const message = new MailComposer({
    messageId: `<${id}>`,
    date,
    from: { name: account.name ?? "", address: account.address },
    to,
    cc,
    bcc,
    subject: oneLine(mail.subject, MAX_SUBJECT_LENGTH),
    inReplyTo: references.at(-1),
    references,
    text,
    html,
    headers,
    attachments: files.map(({ name, mime, bytes }) => ({
      filename: oneLine(name, 200),
      contentType: mime?.match(/^[\w.+-]+\/[\w.+-]+/)?.[0],
      content: Buffer.from(bytes),
    })),
    disableFileAccess: true,
    disableUrlAccess: true,
  }).compile();
  message.keepBcc = purpose === "draft";
  return message.build();
}
