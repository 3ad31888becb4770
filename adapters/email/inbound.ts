import { ADDRESS } from "../../src/contracts/mail/account.ts";
import { lineage } from "../../src/contracts/mail/compose.ts";
import type { Mail } from "../../src/contracts/mail/read.ts";
import type { InboundMessage } from "../../src/contracts/message.ts";
import { fingerprint } from "../../src/kit/secret.ts";
import { isFromAnother, splitQuoted } from "./quoting.ts";
import { robotKind } from "./robots.ts";
import type { Settings } from "./settings.ts";
import { answersPaw, threadOf } from "./thread.ts";
import { isVouchedFor } from "./vouch.ts";

/** Ahead of an address that only a From header claims. No address has a colon, so it never meets its owner's chat. */
export const UNVERIFIED = "unverified:";

/** What an answer needs of the mail that it answers. It is a message's `ref`, as JSON. */
export interface Parent {
  subject: string;
  follows: string[];
}

export const asParent = ({ subject, follows, id }: Mail): Parent => ({
  subject,
  follows: lineage([...follows, ...(id ? [id] : [])]),
});

/** All that the headers say. `undefined` for paw's own mail. */
export function arrivalOf(mail: Mail, settings: Settings, channel: string): InboundMessage | undefined {
  const [author] = mail.from;
  const address = author?.address.toLowerCase() ?? "";
  if (address === settings.address.toLowerCase()) return undefined;
  const isOne = mail.from.length === 1 && mail.header("from").length === 1 && ADDRESS.test(address);
  const ignore =
    robotKind(mail, address) ?? (isOne ? misdirected(mail, settings) : "it has no single sender to answer");
  const vouched = isOne && isVouchedFor(address, mail.header("authentication-results"), settings.trusted_server);
  const id = vouched ? address : UNVERIFIED + address;
  // Not the UID, which a rebuilt folder changes. With the sender in it, nobody can use up another's key.
  const key = fingerprint(JSON.stringify([id, mail.id ?? [mail.at, mail.subject, mail.header("date"), mail.texts]]));
  return {
    key,
    from: { channel, chat: id, thread: threadOf(mail, key) },
    ref: JSON.stringify(asParent(mail)),
    sender: { id, name: author?.name || address, isBot: false, maxRole: vouched ? "owner" : "guest" },
    direct: true,
    mentioned: false,
    text: "",
    attachments: [],
    ignore,
    quiet: true,
  };
}

/** A signed mail stays signed when its recipient passes it on, so one that names others proves no wish to write to paw. */
function misdirected({ to, cc, header }: Mail, settings: Settings): string | undefined {
  const plain = (address: string): string => address.toLowerCase().replace(/\+[^@]*@/, "@");
  const named = [...to, ...cc].some(({ address }) => plain(address) === plain(settings.address));
  return named && header("to").length < 2 && header("cc").length < 2
    ? undefined
    : `${settings.address} is not in its To or Cc`;
}

export function withContent(
  arrival: InboundMessage,
  mail: Mail,
  body: string,
  validity: string,
  { address }: Settings,
): InboundMessage {
  const isHtml = mail.texts[0]?.type === "text/html";
  const { own, earlier } = splitQuoted(body, isHtml);
  const text = wordsOf(own, mail);
  // The conversation holds paw's own words already. But in HTML, an answer below them cannot be told from them.
  const isKnown = answersPaw(mail) && !isFromAnother(earlier, address) && !(isHtml && own === "");
  return {
    ...arrival,
    text,
    quoted: earlier && !isKnown ? { author: "an earlier mail", text: earlier } : undefined,
    attachments: mail.files.map(({ part, ...file }) => ({ ...file, ref: `${validity}/${mail.uid}/${part}` })),
    quiet: arrival.sender.maxRole === "owner" && text.startsWith("/pair") ? undefined : true,
  };
}

function wordsOf(own: string, { subject, follows }: Mail): string {
  // What follows a command is a greeting or a signature.
  if (/^\/[a-z]+(\s|$)/i.test(own)) return own.split(/\n\s*\n/)[0] ?? own;
  if (follows.length > 0 || !subject) return own;
  return own ? `Subject: ${subject}\n\n${own}` : subject;
}
