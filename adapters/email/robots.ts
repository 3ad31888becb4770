import type { Mail } from "../../src/contracts/mail/read.ts";

const BOUNCER = /^(mailer-daemon|postmaster|bounces?)[@+-]/;
const UNATTENDED = /^(no[-_.]?reply|do[-_.]?not[-_.]?reply)\b|[-_.]no-?reply@/;
const LIST_HEADERS = ["list-id", "list-unsubscribe", "list-post", "mailing-list"];
const AUTO_HEADERS = ["x-autoreply", "x-autorespond", "x-autoresponder"];

/** What a mail is, if no person would read an answer to it (RFC 3834). `from` is in lower case. */
export function robotKind({ header, type }: Mail, from: string): string | undefined {
  const says = (name: string, pattern: RegExp): boolean => header(name).some((value) => pattern.test(value));
  const has = (name: string): boolean => header(name).length > 0;
  if (type === "multipart/report" || says("return-path", /^<\s*>$/) || has("x-failed-recipients") || BOUNCER.test(from))
    return "a bounce or a receipt";
  if (LIST_HEADERS.some(has) || says("precedence", /^(bulk|list|junk)/i)) return "mail from a list";
  const automatic =
    says("auto-submitted", /^(?!no\b)/i) ||
    says("precedence", /^auto/i) ||
    says("x-auto-response-suppress", /\b(all|autoreply)\b/i) ||
    AUTO_HEADERS.some(has) ||
    UNATTENDED.test(from);
  return automatic ? "an automatic mail" : undefined;
}
