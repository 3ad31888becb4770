import { createHmac } from "node:crypto";
import type { AdapterContext, HookCall } from "../../src/contracts/adapter.ts";
import { HttpError } from "../../src/contracts/errors.ts";
import { parseEach, parseJson } from "../../src/kit/parse.ts";
import { Secret } from "../../src/kit/secret.ts";
import { type Account, reasonOf } from "./graph.ts";
import type { Health } from "./health.ts";
import { fromMessage } from "./inbound.ts";
import type { Memory } from "./memory.ts";
import { type Change, Message, Notification, Status } from "./notification.ts";

/** What Meta calls. It repeats a notification for seven days, until it gets a 200. */
export class Webhook {
  constructor(
    private readonly account: Account,
    private readonly context: AdapterContext,
    private readonly memory: Memory,
    private readonly health: Health,
  ) {}

  async handle({ request, path }: HookCall): Promise<Response> {
    if (path !== "" && path !== "/") throw new HttpError(404, "Not found.");
    if (request.method === "GET") return this.#handshake(new URL(request.url).searchParams);
    if (request.method !== "POST") throw new HttpError(405, "Only GET and POST are answered here.");

    const notification = Notification.safeParse(parseJson(await this.#signedBody(request)));
    if (!notification.success) throw new HttpError(400, "The body is not a WhatsApp notification.");
    if (this.context.signal.aborted) throw new HttpError(503, "This channel is not running. Try again later.");
    for (const { value } of notification.data.entry.flatMap(({ changes }) => changes)) {
      // One app can serve many numbers, and sends all their notifications to one address.
      if (value?.metadata.phone_number_id === this.account.phone_number_id) await this.#commit(value);
    }
    return new Response();
  }

  #handshake(query: URLSearchParams): Response {
    if (query.get("hub.mode") !== "subscribe" || !this.account.verify_token.matches(query.get("hub.verify_token"))) {
      throw new HttpError(403, "That is not this channel's verify_token.");
    }
    return new Response(query.get("hub.challenge") ?? "");
  }

  async #signedBody(request: Request): Promise<string> {
    const body = Buffer.from(await request.arrayBuffer());
    const signature = request.headers.get("x-hub-signature-256");
    const digest = createHmac("sha256", this.account.app_secret.reveal()).update(body).digest("hex");
    if (!new Secret(`sha256=${digest}`).matches(signature)) {
      if (signature) this.health.note("the last webhook had a wrong signature. If Meta sent it, correct app_secret");
      throw new HttpError(403, "The signature does not match this channel's app_secret.");
    }
    this.health.note(undefined);
    return body.toString();
  }

  async #commit({ messages, contacts, statuses, errors }: Change): Promise<void> {
    const { context, memory } = this;
    const skipped = (issues: string): void => context.log.warn(`skipped a malformed notification: ${issues}`);
    const read = parseEach(Message, messages, skipped);
    await context.publish(read.flatMap((message) => fromMessage(message, contacts, context.channel, memory) ?? []));
    for (const status of parseEach(Status, statuses, skipped)) await this.#settle(status);
    for (const error of errors) this.#report(`WhatsApp reports: ${reasonOf(error)}`);
  }

  /** A send that was answered with 200 can still fail, as one outside the 24-hour window usually does. */
  async #settle({ id, status, errors, biz_opaque_callback_data }: Status): Promise<void> {
    const delivery = biz_opaque_callback_data ?? this.memory.recall(id)?.delivery;
    if (delivery) this.memory.accept(delivery, id);
    if (status !== "failed") return;
    const why = `WhatsApp did not deliver a message: ${errors?.map(reasonOf).join("; ") || "it gave no reason"}`;
    if (!delivery || !(await this.context.undelivered(delivery, why))) this.#report(why);
  }

  #report(problem: string): void {
    this.context.log.warn(problem);
    this.health.note(problem);
  }
}
