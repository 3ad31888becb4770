import type { ImapFlow, ListResponse, MailboxObject } from "imapflow";
import { HttpError } from "../../contracts/errors.ts";
import { openFolder, searchUids } from "../../contracts/mail/imap.ts";
import { fetchMails, type Mail, type Person, textOf } from "../../contracts/mail/read.ts";
import type { Search } from "./inputs.ts";
import type { Listing, Opened, Summary } from "./types.ts";

const MAX_FOLDERS = 200;

/** A UID means nothing without its folder's UIDVALIDITY, so an id from before a rebuild finds no other mail. */
const idOf = ({ path, uidValidity }: MailboxObject, uid: number): string => `${path}:${uidValidity}:${uid}`;

export const spelled = (people: Person[]): string =>
  people.map(({ name, address }) => (name ? `${JSON.stringify(name)} <${address}>` : address)).join(", ");

export const foldersOf = async (client: ImapFlow): Promise<ListResponse[]> =>
  (await client.list()).filter(({ flags }) => !flags.has("\\Noselect"));

const namesOf = (folders: ListResponse[]): string[] => folders.slice(0, MAX_FOLDERS).map(({ path }) => path);

export const noFolder = (folders: ListResponse[]): HttpError =>
  new HttpError(404, `There is no such folder. There are: ${namesOf(folders).join(", ")}.`);

export const specialFolder = (folders: ListResponse[], use: "Drafts" | "Sent" | "Trash"): string | undefined =>
  folders.find(({ specialUse }) => specialUse === `\\${use}`)?.path;

export async function listMails(client: ImapFlow, search: Search): Promise<Listing> {
  const { account: _account, folder, limit, offset, unread, ...terms } = search;
  const folders = await foldersOf(client);
  const opened = await openFolder(client, folder);
  if (!opened) throw noFolder(folders);
  const uids = await searchUids(client, { ...terms, deleted: false, ...(unread && { seen: false }) });
  const mails = await fetchMails(client, uids.toReversed().slice(offset, offset + limit));
  const summaries = mails.toReversed().map((mail) => summaryOf(idOf(opened, mail.uid), mail));
  return { folders: namesOf(folders), mails: summaries, total: uids.length };
}

/** Leaves its folder open. */
export async function findMail(client: ImapFlow, id: string, readOnly = true): Promise<Mail & { folder: string }> {
  const [, folder, validity, uid] = id.match(/^(.+):(\d+):([1-9]\d{0,9})$/) ?? [];
  const opened = folder ? await openFolder(client, folder, readOnly) : undefined;
  const [mail] = opened && String(opened.uidValidity) === validity ? await fetchMails(client, [Number(uid)]) : [];
  if (!opened || !mail)
    throw new HttpError(404, `There is no mail ${id}. One that was moved has a new id, so list again.`);
  return { ...mail, folder: opened.path };
}

export async function openMail(client: ImapFlow, id: string, signal: AbortSignal): Promise<Opened> {
  const mail = await findMail(client, id);
  return {
    ...summaryOf(id, mail),
    to: spelled(mail.to),
    cc: spelled(mail.cc),
    text: await textOf(client, mail, signal),
  };
}

const summaryOf = (id: string, { from, subject, at, unread, files }: Mail): Summary => ({
  id,
  from: spelled(from.slice(0, 3)),
  subject,
  at,
  unread,
  files: files.map(({ name, size }) => ({ name, size })),
});
