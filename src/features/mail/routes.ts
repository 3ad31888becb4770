import type { ImapFlow } from "imapflow";
import type { ZodType } from "zod";
import { HttpError } from "../../contracts/errors.ts";
import type { HttpCall } from "../../contracts/http.ts";
import { withImap } from "../../contracts/mail/imap.ts";
import { errorMessage } from "../../kit/errors.ts";
import { describeIssues, parseJson } from "../../kit/parse.ts";
import { sentence } from "../../kit/text.ts";
import type { MailHost } from "./accounts.ts";
import { readInput, searchInput } from "./inputs.ts";
import { listMails, openMail } from "./mailbox.ts";

const NOT_TEXT = ["limit", "offset", "unread"];

export const folder = (host: MailHost, call: HttpCall): Promise<Response> =>
  respond(host, call, searchInput, listMails);

export const message = (host: MailHost, call: HttpCall): Promise<Response> =>
  respond(host, call, readInput, (client, { id }) => openMail(client, id, call.request.signal));

/** Permissions bind agents. The owner reads any account. */
async function respond<Query>(
  host: MailHost,
  { request, params }: HttpCall,
  schema: ZodType<Query>,
  work: (client: ImapFlow, query: Query) => Promise<object>,
): Promise<Response> {
  const account = Object.entries(host.config.mail).find(([name]) => name === params.account)?.[1];
  if (!account) throw new HttpError(404, "There is no such mail account.");
  const given = [...new URL(request.url).searchParams]
    .filter(([, value]) => value)
    .map(([name, value]) => [name, NOT_TEXT.includes(name) ? (parseJson(value) ?? value) : value]);
  const query = schema.safeParse(Object.fromEntries(given));
  if (!query.success) throw new HttpError(400, describeIssues(query.error));
  const line = { network: host.network, signal: request.signal };
  const found = await withImap(account, line, (client) => work(client, query.data)).catch((error) => {
    throw error instanceof HttpError ? error : new HttpError(502, host.redact(sentence(errorMessage(error))));
  });
  const body = JSON.stringify(found, (_key, value: unknown) =>
    typeof value === "string" ? host.redact(value) : value,
  );
  return new Response(body, { headers: { "content-type": "application/json" } });
}
