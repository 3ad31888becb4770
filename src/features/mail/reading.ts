import { withImap } from "../../contracts/mail/imap.ts";
import type { ToolOutput } from "../../contracts/tool.ts";
import { plural } from "../../kit/text.ts";
import type { Job } from "./accounts.ts";
import type { ReadInput, Search } from "./inputs.ts";
import { listMails, openMail } from "./mailbox.ts";
import type { Summary } from "./types.ts";

const PAGE_LENGTH = 12_000;

const timeOf = ({ host }: Job, at: number): string =>
  new Date(at).toLocaleString("sv", { timeZone: host.config.timezone, dateStyle: "short", timeStyle: "short" });

export async function list(job: Job, search: Search): Promise<ToolOutput> {
  const { folders, mails, total } = await withImap(job.account, job.line, (client) => listMails(client, search));
  const entry = ({ id, at, from, subject, unread, files }: Summary): string => {
    const marks = [unread && "unread", files.length > 0 && plural(files.length, "file")].filter(Boolean);
    return [`id: ${id}`, timeOf(job, at), ...marks, from, subject || "(no subject)"].join(" | ");
  };
  const next = search.offset + mails.length;
  const lines = [
    `${plural(total, "mail")} found in ${search.folder} of ${job.account.key}, newest first.`,
    ...mails.map(entry),
    ...(next < total ? [`For more, pass offset ${next}.`] : []),
    `Folders: ${folders.join(", ")}`,
  ];
  return { text: lines.join("\n"), distrust: "outside" };
}

export async function read(job: Job, { id, offset }: ReadInput): Promise<ToolOutput> {
  const mail = await withImap(job.account, job.line, (client) => openMail(client, id, job.line.signal));
  // Before it is cut, or a secret could lie across two pages.
  const text = job.host.redact(mail.text);
  const files = mail.files.map(({ name, size }) => `${name} (${size} bytes)`).join(", ");
  const fields = {
    From: mail.from,
    To: mail.to,
    Cc: mail.cc,
    Date: timeOf(job, mail.at),
    Subject: mail.subject,
    Files: files,
  };
  const head = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  const next = offset + PAGE_LENGTH;
  const more = next < text.length ? `\n\n[For the other ${text.length - next} characters, pass offset ${next}.]` : "";
  return { text: `${head.join("\n")}\n\n${text.slice(offset, next).toWellFormed()}${more}`, distrust: "outside" };
}
