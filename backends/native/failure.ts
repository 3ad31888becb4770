// Turns a provider's many ways of saying no into a `BackendError`.
import * as z from "zod";
import { BackendError, type BackendFailure } from "../../src/contracts/errors.ts";
import { parseJson } from "../../src/kit/parse.ts";
import { oneLine } from "../../src/kit/text.ts";
import { SECOND } from "../../src/kit/time.ts";

const MAX_REASON_LENGTH = 300;

const OVERFLOW =
  /context.length.exceeded|exceeds? (the )?(model's )?(available |maximum )?context|maximum (context|prompt) length|(prompt|input) (is )?too long|request_too_large|input token count.*exceeds|too large for model|exceeded model token limit|(greater|longer) than the (model's )?context|reduce the length/i;
const QUOTA =
  /insufficient.(quota|balance|credits)|credit balance|exceeded_current_quota|billing_(error|hard_limit)|spending limit|API usage limits/i;
const BAD_KEY =
  /authentication_error|permission_error|(invalid|incorrect).api.key|api.key.(invalid|not valid|expired)/i;
const RATE_LIMIT = /rate.?limit|resource.exhausted|too many requests/i;

const Fault = z.object({
  message: z.string().optional().catch(undefined),
  code: z.int().min(400).max(599).optional().catch(undefined),
  // OpenRouter keeps the upstream provider's words here.
  metadata: z.object({ raw: z.string() }).optional().catch(undefined),
});
const Worded = z.string().transform((message): z.output<typeof Fault> => ({ message }));
const ErrorBody = z.union([
  z.object({ error: z.union([Worded, Fault]) }).transform(({ error }) => error),
  z.object({ detail: Worded }).transform(({ detail }) => detail),
  Fault,
]);

/** `body` is that of an error response or, with no `status`, an error inside a stream. */
export function refusal(body: string, status?: number, retryAfterMs?: number): BackendError {
  const parsed = parseJson(body);
  const fault = ErrorBody.safeParse(Array.isArray(parsed) ? parsed[0] : parsed).data;
  const isPage = body.trimStart().startsWith("<");
  const words = fault?.metadata?.raw ?? fault?.message ?? (isPage ? "" : body);
  // The cut takes a whole word, because half of an echoed key would not be recognised and redacted.
  const brief = oneLine(words, MAX_REASON_LENGTH).replace(/[^\s"',]*…$/, "…");
  const reason = [status && `HTTP ${status}`, brief].filter(Boolean).join(": ");
  // Gemini puts its wait in the body.
  const delay = body.match(/"retryDelay":\s*"([\d.]+)s"/)?.[1];
  const waitMs = retryAfterMs ?? (delay === undefined ? undefined : Math.ceil(Number(delay) * SECOND));
  return new BackendError(classify(status ?? fault?.code, body.slice(0, 4000)), reason || "an unnamed error", waitMs);
}

function classify(status: number | undefined, body: string): BackendFailure {
  if (status === 402 || QUOTA.test(body)) return "quota";
  if (status === 429) return "rate_limit";
  if (status === 413 || OVERFLOW.test(body)) return "overflow";
  if (status === 403 && /moderation|flagged/i.test(body)) return "invalid";
  if (status === 401 || status === 403 || BAD_KEY.test(body)) return "auth";
  if (status === undefined) {
    if (RATE_LIMIT.test(body)) return "rate_limit";
    return body.includes("invalid_request") ? "invalid" : "unavailable";
  }
  if (status === 408 || status === 409 || status >= 500) return "unavailable";
  return status < 400 || status === 404 || status === 405 ? "setup" : "invalid";
}

export const cutShort = (): BackendError => new BackendError("unavailable", "the answer broke off before its end");

export const filtered = (reason: string): BackendError =>
  new BackendError("invalid", `the provider withheld the answer (${oneLine(reason, 60)})`);

const MAX_CALLS = 128;

export function limitCalls(count: number): void {
  if (count > MAX_CALLS) throw new BackendError("invalid", `the answer holds more than ${MAX_CALLS} tool calls`);
}
