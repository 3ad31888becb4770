// A mail in the folder that is open. The server takes it apart, so its files are never fetched just to read its text.
import type { FetchMessageObject, ImapFlow, MessageAddressObject, MessageStructureObject } from "imapflow";
import { oneLine, storable } from "../../kit/text.ts";
import { MAX_SUBJECT_LENGTH, messageIds } from "./compose.ts";

const MAX_TEXT_BYTES = 2 ** 20;
const MAX_TEXT_PARTS = 10;
const MAX_FILES = 100;
const MAX_PEOPLE = 100;

export interface Person {
  name: string;
  address: string;
}

export interface Mail {
  uid: number;
  /** Its Message-ID, and those of the mails before it, oldest first. */
  id?: string;
  follows: string[];
  subject: string;
  from: Person[];
  to: Person[];
  cc: Person[];
  replyTo: Person[];
  /** When the server got it. */
  at: number;
  unread: boolean;
  type: string;
  /** Every value of a header, by its name in lower case, from the top down. */
  header(name: string): string[];
  texts: MessageStructureObject[];
  files: { part: string; name: string; mime: string; size: number }[];
}

/** Those that are still there, in the order of their UIDs. */
export async function fetchMails(client: ImapFlow, uids: number[]): Promise<Mail[]> {
  if (uids.length === 0) return [];
  const query = { envelope: true, bodyStructure: true, internalDate: true, flags: true, headers: true };
  const fetched = await client.fetchAll(uids, query, { uid: true });
  // The server may add news of other mails' flags to its answer.
  const asked = fetched.filter(({ uid, envelope }) => envelope && uids.includes(uid));
  return asked.map(toMail).sort((a, b) => a.uid - b.uid);
}

/** Of HTML, only what a reader would see. Nothing that it refers to is loaded. */
export async function textOf(client: ImapFlow, { uid, texts }: Mail, signal: AbortSignal): Promise<string> {
  const pieces: string[] = [];
  let room = MAX_TEXT_BYTES;
  for (const { part = "1", type } of texts) {
    const { content } = await client.download(String(uid), part, { uid: true, maxBytes: room });
    const bytes = Buffer.concat((await content?.toArray()) ?? []);
    const source = bytes.toString();
    const isHtml = type === "text/html";
    pieces.push(
      isHtml ? await (await import("../../kit/html.ts")).readableText(source, "about:blank", signal) : source,
    );
    room -= bytes.length;
    if (room > 0) continue;
    pieces.push("[The rest of this mail is too long to read.]");
    break;
  }
  return storable(pieces.join("\n\n")).replace(/\r\n?/g, "\n").trim();
}

function toMail({ uid, envelope = {}, bodyStructure, internalDate, flags, headers }: FetchMessageObject): Mail {
  const lines = (headers?.toString() ?? "").replace(/\r?\n[ \t]+/g, " ").split(/\r?\n/);
  const header = (name: string): string[] =>
    lines.flatMap((line) => {
      const colon = line.indexOf(":");
      return colon > 0 && line.slice(0, colon).trim().toLowerCase() === name ? line.slice(colon + 1).trim() : [];
    });
  const ids = (name: string): string[] => messageIds(header(name)[0]);
  const parts = bodyStructure ? leavesOf(bodyStructure) : [];
  return {
    uid,
    id: ids("message-id")[0],
    follows: [...new Set([...ids("references"), ...ids("in-reply-to").slice(0, 1)])],
    subject: oneLine(envelope.subject ?? "", MAX_SUBJECT_LENGTH),
    from: people(envelope.from),
    to: people(envelope.to),
    cc: people(envelope.cc),
    replyTo: people(envelope.replyTo),
    at: new Date(internalDate ?? 0).getTime() || 0,
    unread: !flags?.has("\\Seen"),
    type: bodyStructure?.type ?? "",
    header,
    texts: parts.filter(isText).slice(0, MAX_TEXT_PARTS),
    files: parts
      .filter((part) => !isText(part) && !/^application\/(x-)?(pgp|pkcs7)-signature$/.test(part.type))
      .slice(0, MAX_FILES)
      .map(toFile),
  };
}

const people = (list: MessageAddressObject[] = []): Person[] =>
  list
    .slice(0, MAX_PEOPLE)
    .map(({ name = "", address = "" }) => ({ name: oneLine(name, 100), address: oneLine(address, 320) }));

const nameOf = ({ dispositionParameters, parameters }: MessageStructureObject): string | undefined =>
  dispositionParameters?.filename ?? parameters?.name;

const isText = (part: MessageStructureObject): boolean =>
  /^text\/(plain|html)$/.test(part.type) && part.disposition !== "attachment" && !nameOf(part);

/** Of alternatives, the plain text is read if it says anything, and the files of all are kept. */
function leavesOf(node: MessageStructureObject): MessageStructureObject[] {
  if (!node.type.startsWith("multipart/")) return [node];
  const leaves = (node.childNodes ?? []).flatMap(leavesOf);
  if (node.type !== "multipart/alternative") return leaves;
  const hasPlain = leaves.some((leaf) => isText(leaf) && leaf.type === "text/plain" && (leaf.size ?? 0) > 4);
  return hasPlain ? leaves.filter((leaf) => !isText(leaf) || leaf.type === "text/plain") : leaves;
}

function toFile(node: MessageStructureObject): Mail["files"][number] {
  const { part = "1", type, encoding, size = 0 } = node;
  const name = oneLine(nameOf(node) ?? (type === "message/rfc822" ? "mail.eml" : `part-${part}`), 200);
  // A line of base64 spends 78 bytes on 57.
  return { part, name, mime: oneLine(type, 100), size: encoding === "base64" ? Math.floor((size * 57) / 78) : size };
}
