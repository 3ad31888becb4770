import { createHash } from "node:crypto";
import { basename } from "node:path";
import { SendError } from "../../contracts/errors.ts";
import { domainOf } from "../../contracts/mail/account.ts";
import { compose, MAX_ATTACHED_BYTES, type Outgoing, replySubject } from "../../contracts/mail/compose.ts";
import { openFolder, searchUids, withImap } from "../../contracts/mail/imap.ts";
import type { Mail } from "../../contracts/mail/read.ts";
import { submit } from "../../contracts/mail/smtp.ts";
import type { ToolOutput, ToolResult } from "../../contracts/tool.ts";
import { errorMessage } from "../../kit/errors.ts";
import { newId } from "../../kit/id.ts";
import { MINUTE, withDeadline } from "../../kit/time.ts";
import { during, record } from "../audit/api.ts";
import { atEntry, Reach, readEntry, reasonFor } from "../files/api.ts";
import { type Job, pickAccount } from "./accounts.ts";
import type { LetterInput } from "./inputs.ts";
import { findMail, foldersOf, specialFolder } from "./mailbox.ts";

const SEND_WITHIN_MS = 3 * MINUTE;
const MAX_REPLY_ADDRESSES = 20;

/** All that the call's input leaves open. A file that changes after the approval changes this, and stops the call. */
export async function preview(job: Job, input: LetterInput): Promise<string> {
  const mail = await letterOf(job, input);
  // What cannot be composed fails before anyone is asked.
  await compose(job.account, mail);
  const { to, cc = [], bcc = [], subject, files } = mail;
  const digest = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex").slice(0, 32);
  return [
    `From: ${job.account.address}`,
    ...Object.entries({ To: to, Cc: cc, Bcc: bcc }).flatMap(([name, list]) =>
      list.length > 0 ? `${name}: ${list.join(", ")}` : [],
    ),
    `Subject: ${subject}`,
    ...files.map(({ name, bytes }) => `File: ${name}, ${bytes.length} bytes, SHA-256 ${digest(bytes)}…`),
  ].join("\n");
}

export async function draft(job: Job, input: LetterInput): Promise<ToolOutput> {
  const raw = await compose(job.account, await letterOf(job, input), "draft");
  return withImap(job.account, job.line, async (client) => {
    const folder = specialFolder(await foldersOf(client), "Drafts");
    if (!folder) throw new Error("This mailbox has no folder for drafts. The owner can create one named Drafts.");
    if (!(await client.append(folder, raw, ["\\Draft", "\\Seen"])))
      throw new Error("The server did not take the draft.");
    return { text: `Saved in ${folder}. Nothing was sent.` };
  });
}

export async function send(job: Job, input: LetterInput): Promise<ToolResult> {
  const { account, line } = job;
  const mail = await letterOf(job, input);
  const raw = await compose(account, mail);
  const recipients = [...new Set([mail.to, mail.cc ?? [], mail.bcc ?? []].flat())];
  let refused: string[];
  try {
    refused = await withDeadline(SEND_WITHIN_MS, line.signal, (signal) =>
      submit(account, { ...line, signal }, recipients, raw),
    );
  } catch (error) {
    if (error instanceof SendError) return { text: `Nothing was sent: ${error.message}.`, failed: true };
    const text = `The server did not confirm it (${errorMessage(error)}), so it may have been sent. Do not send it again: tell the owner.`;
    return { text, failed: true, inDoubt: true };
  }
  // It has gone, so nothing from here on may look like a failure to send.
  const filed = await fileAsSent(job, mail.id, raw).then(
    () => "",
    (error) => ` No copy was kept: ${errorMessage(error)}.`,
  );
  const reached = recipients.filter((address) => !refused.includes(address));
  const lost = refused.length > 0 ? ` The server refused ${refused.join(", ")}.` : "";
  const text = `Sent to ${reached.join(", ")}.${lost}${filed}`;
  const detail = job.host.redact(`${text} <${mail.id}> ${mail.subject}`);
  const entry = { kind: "mail", action: "sent", subject: account.key, detail, ...during(job.turn) } as const;
  return { text, commit: (tx) => record(tx, entry) };
}

const fileAsSent = ({ account, line }: Job, id: string, raw: Buffer): Promise<void> =>
  withImap(account, line, async (client) => {
    const folder = specialFolder(await foldersOf(client), "Sent");
    if (!folder || !(await openFolder(client, folder, false)))
      throw new Error("the mailbox has no folder for sent mail");
    // Some providers file it themselves.
    if ((await searchUids(client, { header: { "message-id": id } })).length > 0) return;
    if (!(await client.append(folder, raw, ["\\Seen"]))) throw new Error("the server did not take it");
  });

async function letterOf(job: Job, input: LetterInput): Promise<Outgoing> {
  const { host, account } = job;
  const parent = input.reply_to === undefined ? undefined : await parentOf(job, input.reply_to);
  const author = parent && (parent.replyTo.length > 0 ? parent.replyTo : parent.from);
  const to = input.to ?? author?.slice(0, MAX_REPLY_ADDRESSES).map(({ address }) => address) ?? [];
  const subject = input.subject ?? (parent && replySubject(parent.subject));
  if (to.length === 0 || subject === undefined) throw new Error("Give `to` and `subject`, or `reply_to`.");
  const { cc, bcc, body } = input;
  const files = await filesOf(job, input.attachments ?? []);
  const texts = [[to, cc, bcc].join(), subject, body, ...files.map(({ name, bytes }) => name + bytes.toString())];
  if (texts.some((text) => host.redact(text) !== text))
    throw new Error("That holds one of paw's secrets, which no mail may.");
  const follows = parent ? [...parent.follows, ...(parent.id ? [parent.id] : [])] : [];
  return {
    id: `${newId()}@${domainOf(account.address)}`,
    date: new Date(),
    to,
    cc,
    bcc,
    subject,
    follows,
    text: body,
    files,
  };
}

/** An answer shows a mail's sender and subject, so it takes the permission to read. */
const parentOf = ({ host, turn, account, line }: Job, id: string): Promise<Mail> =>
  withImap(pickAccount(host, turn, "read", account.key), line, (client) => findMail(client, id));

async function filesOf({ host, turn }: Job, paths: string[]): Promise<{ name: string; bytes: Buffer }[]> {
  const files = [];
  for (const path of paths) {
    try {
      const real = await (await Reach.of(host, turn.agent)).locate(path);
      files.push({ name: basename(real), bytes: await atEntry(real, (entry) => readEntry(entry, MAX_ATTACHED_BYTES)) });
    } catch (error) {
      throw new Error(`${path}: ${reasonFor(error)}`);
    }
  }
  return files;
}
