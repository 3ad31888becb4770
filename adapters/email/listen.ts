import type { ImapFlow, MailboxObject } from "imapflow";
import * as z from "zod";
import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { SetupError } from "../../src/contracts/errors.ts";
import { imapMessage, openFolder, openImap, searchUids } from "../../src/contracts/mail/imap.ts";
import { fetchMails, type Mail, textOf } from "../../src/contracts/mail/read.ts";
import type { InboundMessage } from "../../src/contracts/message.ts";
import { parseJson } from "../../src/kit/parse.ts";
import { atMost, DAY, deferred, MINUTE, SECOND, sleep, withDeadline } from "../../src/kit/time.ts";
import { arrivalOf, withContent } from "./inbound.ts";
import type { Outbound } from "./outbound.ts";
import type { Settings } from "./settings.ts";

/** A silent link looks like a quiet one, so IDLE is left this often to hear the server answer. */
const CHECK_EVERY_MS = MINUTE;
const ANSWER_WITHIN_MS = 30 * SECOND;
const READ_ATTEMPTS = 3;
const BATCH = 20;

/** All up to `uid` is stored. `at` is when the latest of it arrived, which is what outlives a change of `validity`. */
const cursorSchema = z.object({ mailbox: z.string(), validity: z.string(), uid: z.number(), at: z.number() });
type Cursor = z.output<typeof cursorSchema>;

export async function openInbox(client: ImapFlow, { folder }: Settings): Promise<MailboxObject> {
  const opened = await openFolder(client, folder);
  if (!opened) throw new SetupError(`the mailbox has no folder "${folder}". Create it, or correct folder`);
  return opened;
}

export async function listen(settings: Settings, context: AdapterContext, outbound: Outbound): Promise<void> {
  const { signal } = context;
  const client = await openImap(settings, context);
  let news = deferred();
  for (const event of ["exists", "close"]) client.on(event, () => news.resolve());
  outbound.onChange = () => news.resolve();
  try {
    const reader = new Reader(client, settings, context, () => outbound.report());
    let cursor = await reader.resume();
    while (!signal.aborted) {
      news = deferred();
      await outbound.check();
      cursor = await reader.catchUp(cursor);
      outbound.report();
      // The next command ends it. On a server without IDLE the library polls.
      client.idle().catch(() => {});
      await atMost(CHECK_EVERY_MS, news.promise);
      if (!client.usable) throw new Error("the IMAP server closed the connection. Reconnecting");
      await withDeadline(ANSWER_WITHIN_MS, signal, () => client.noop());
    }
  } finally {
    client.close();
  }
}

class Reader {
  constructor(
    private readonly client: ImapFlow,
    private readonly settings: Settings,
    private readonly context: AdapterContext,
    private readonly onProgress: () => void,
  ) {}

  /** What the folder holds at the first start is never answered. */
  async resume(): Promise<Cursor> {
    const { client, settings, context } = this;
    const { uidValidity, uidNext } = await openInbox(client, settings);
    const mailbox = `${settings.address.toLowerCase()}/${settings.folder}`;
    const validity = String(uidValidity);
    const stored = cursorSchema.safeParse(parseJson(context.cursor ?? "")).data;
    if (stored?.mailbox === mailbox && stored.validity === validity) return stored;

    const uid = uidNext ? uidNext - 1 : ((await searchUids(client, { all: true })).at(-1) ?? 0);
    const cursor = { mailbox, validity, uid, at: Date.now() };
    if (stored?.mailbox === mailbox) await this.#recover(stored.at, cursor);
    await context.publish([], JSON.stringify(cursor));
    return cursor;
  }

  async catchUp(from: Cursor): Promise<Cursor> {
    let cursor = from;
    // `N:*` includes the last mail even when that is below N.
    const uids = (await searchUids(this.client, { uid: `${from.uid + 1}:*` })).filter((uid) => uid > from.uid);
    for await (const mail of this.#each(uids)) {
      cursor = { ...cursor, uid: mail.uid, at: Math.max(cursor.at, Math.min(mail.at, Date.now())) };
      await this.context.publish(await this.#messagesOf(mail, cursor), JSON.stringify(cursor));
    }
    return cursor;
  }

  /** The server has numbered its mails anew, so what was missed is found by its time. Keys drop what is read twice. */
  async #recover(since: number, cursor: Cursor): Promise<void> {
    this.context.log.warn("the mail server has rebuilt the folder. Mail since the last that was read is read again");
    const uids = await searchUids(this.client, { since: new Date(since - DAY) });
    for await (const mail of this.#each(uids.filter((uid) => uid <= cursor.uid))) {
      // A move to another server can make every old mail arrive today.
      const isOld = mail.at < since || Date.parse(mail.header("date")[0] ?? "") < since - DAY;
      if (!isOld) await this.context.publish(await this.#messagesOf(mail, cursor));
    }
  }

  async *#each(uids: number[]): AsyncIterable<Mail> {
    for (let at = 0; at < uids.length; at += BATCH) {
      for (const mail of await fetchMails(this.client, uids.slice(at, at + BATCH))) {
        yield mail;
        this.onProgress();
      }
    }
  }

  async #messagesOf(mail: Mail, { validity }: Cursor): Promise<InboundMessage[]> {
    const { channel, signal } = this.context;
    const arrival = arrivalOf(mail, this.settings, channel);
    if (!arrival) return [];
    if (arrival.ignore) return [arrival];
    for (let attempt = 1; ; attempt++) {
      try {
        const message = withContent(arrival, mail, await textOf(this.client, mail, signal), validity, this.settings);
        const isEmpty = !message.text && !message.quoted && message.attachments.length === 0;
        return [isEmpty ? { ...message, ignore: "an empty mail" } : message];
      } catch (error) {
        if (!this.client.usable || signal.aborted) throw error;
        // One mail that the server cannot serve must not hold up all that follow.
        if (attempt === READ_ATTEMPTS) return [{ ...arrival, ignore: `it could not be read: ${imapMessage(error)}` }];
        await sleep(attempt * SECOND, signal);
      }
    }
  }
}
