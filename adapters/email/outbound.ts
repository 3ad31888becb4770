import * as z from "zod";
import type { AdapterContext, Delivery } from "../../src/contracts/adapter.ts";
import { SendError } from "../../src/contracts/errors.ts";
import { compose, messageIds, type Outgoing, replySubject } from "../../src/contracts/mail/compose.ts";
import { openFolder, searchUids, withImap } from "../../src/contracts/mail/imap.ts";
import { fetchMails } from "../../src/contracts/mail/read.ts";
import { checkSmtp, submit } from "../../src/contracts/mail/smtp.ts";
import type { Attachment } from "../../src/contracts/message.ts";
import { errorMessage } from "../../src/kit/errors.ts";
import { parseJson } from "../../src/kit/parse.ts";
import { oneLine } from "../../src/kit/text.ts";
import { MINUTE, SECOND, withDeadline } from "../../src/kit/time.ts";
import { asParent, type Parent, UNVERIFIED } from "./inbound.ts";
import type { Part } from "./render.ts";
import type { Settings } from "./settings.ts";
import { ownId } from "./thread.ts";

const CHECK_WITHIN_MS = 20 * SECOND;
const LOOK_UP_WITHIN_MS = 10 * SECOND;
/** Providers lock an account after many wrong sign-ins. */
const RECHECK_PASSWORD_MS = 15 * MINUTE;
const NOBODY_VERIFIED = "trusted_server is not set, so no sender is more than a guest";

const parentSchema = z.object({ subject: z.string(), follows: z.array(z.string()) });

/** Sends, and remembers whether it can: a channel that hears but cannot answer is not healthy. */
export class Outbound {
  onChange = (): void => {};
  #trouble: string | undefined;
  #checkAt = 0;

  constructor(
    private readonly settings: Settings,
    private readonly context: AdapterContext,
  ) {}

  /** Signs in once at the start, and again while that fails. */
  async check(): Promise<void> {
    if (Date.now() < this.#checkAt) return;
    const { network, signal } = this.context;
    await withDeadline(CHECK_WITHIN_MS, signal, (signal) => checkSmtp(this.settings, { network, signal })).then(
      () => this.#note(undefined),
      (error) => this.#note(error),
    );
  }

  /** Only for when the IMAP server has just answered. */
  report(): void {
    if (this.#trouble) this.context.health("degraded", `cannot send: ${this.#trouble}`);
    else this.context.health("connected", this.settings.trusted_server ? "" : NOBODY_VERIFIED);
  }

  async send(delivery: Delivery<Part>, signal: AbortSignal): Promise<string> {
    const { settings, context } = this;
    const mail = await this.#mailFor(delivery, signal);
    try {
      await submit(settings, { network: context.network, signal }, mail.to, await compose(settings, mail));
      this.#note(undefined);
      return mail.id;
    } catch (error) {
      if (error instanceof SendError && error.kind !== "rejected") this.#note(error);
      throw error;
    }
  }

  #note(error: unknown): void {
    const before = this.#trouble;
    const pause = error instanceof SendError && error.kind === "auth" ? RECHECK_PASSWORD_MS : MINUTE / 2;
    this.#trouble = error === undefined ? undefined : errorMessage(error);
    this.#checkAt = error === undefined ? Number.POSITIVE_INFINITY : Date.now() + pause;
    if (this.#trouble !== before) this.onChange();
  }

  /** It goes to the From address alone. Nobody vouches for Reply-To, and the answer is not for those in Cc. */
  async #mailFor({ id, to, replyTo, at, part }: Delivery<Part>, signal: AbortSignal): Promise<Outgoing> {
    const address = to.chat.replace(UNVERIFIED, "");
    const [root] = messageIds(`<${to.thread ?? ""}>`);
    const parent =
      parentSchema.safeParse(parseJson(replyTo ?? "")).data ??
      (root ? await this.#latestIn(root, address, signal) : undefined);
    return {
      id: ownId(this.settings.address, id, root),
      date: new Date(at),
      to: [address],
      subject: parent
        ? replySubject(parent.subject)
        : oneLine(part.text.split("\n")[0] || part.files[0]?.name || "", 70),
      follows: parent?.follows ?? (root ? [root] : []),
      text: part.text,
      html: part.html,
      files: await Promise.all(part.files.map((file) => this.#read(file))),
      headers: { "Auto-Submitted": parent ? "auto-replied" : "auto-generated", "X-Auto-Response-Suppress": "All" },
    };
  }

  /** For a reminder or a file, which answers no mail. Clients keep it in its thread only under the same subject. */
  #latestIn(root: string, from: string, signal: AbortSignal): Promise<Parent | undefined> {
    const { settings, context } = this;
    const or = ["message-id", "references"].map((name) => ({ header: { [name]: `<${root}>` } }));
    return withDeadline(LOOK_UP_WITHIN_MS, signal, (signal) =>
      withImap(settings, { network: context.network, signal }, async (client) => {
        await openFolder(client, settings.folder);
        const [latest] = await fetchMails(client, (await searchUids(client, { from, or })).slice(-1));
        return latest && asParent(latest);
      }),
    ).catch(() => undefined);
  }

  async #read({ ref, name, mime }: Attachment): Promise<Outgoing["files"][number]> {
    const bytes = await this.context.files.read(ref);
    if (!bytes) throw new SendError("rejected", `${name} is no longer stored`);
    return { name, mime, bytes };
  }
}
