import { decodeBody, readStart } from "./body.ts";
import type { Arrival } from "./follow.ts";

const MAX_BODY_MIB = 5;
const NEVER_TEXT = /^(image|audio|video|font)\/(?!svg)|^application\/(pdf|zip|gzip)/;

/** An answer as text: a page made readable, other text as it is, and a note in place of anything else. */
export async function readDocument({ url, response }: Arrival, signal: AbortSignal): Promise<string> {
  const type = response.headers["content-type"]?.toLowerCase() ?? "";
  const notText = `[This is ${type.split(";")[0] || "a file"}, which is not text.]`;
  if (NEVER_TEXT.test(type)) {
    response.body.destroy();
    return notText;
  }
  const { bytes, cut } = await readStart(response, MAX_BODY_MIB * 1024 * 1024);
  const source = decodeBody(bytes, type);
  const start = source.slice(0, 1024);
  if (start.includes("\0")) return notText;
  const isPage = type ? /^(text\/html|application\/xhtml)/.test(type) : /^\s*<(!doctype html|html)/i.test(start);
  // A link such as "#top" or "?page=2" would inherit the address's password.
  const base = Object.assign(new URL(url), { username: "", password: "" }).href;
  const text = isPage ? await (await import("../../kit/html.ts")).readableText(source, base, signal) : source;
  return cut ? `${text}\n\n[Only the first ${MAX_BODY_MIB} MiB were read.]` : text;
}
