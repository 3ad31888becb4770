// What the tools do to a file's text. Everything here is pure.
import { isUtf8 } from "node:buffer";
import { decodeText } from "../../kit/decode.ts";
import { onlyMatch } from "../../kit/passage.ts";
import { plural } from "../../kit/text.ts";

const isUtf16 = (bytes: Buffer): boolean => ["fffe", "feff"].includes(bytes.subarray(0, 2).toString("hex"));

/** Without a BOM, and with `\n` for CRLF. A stray byte of another encoding shows as U+FFFD. */
export function textOf(bytes: Buffer): string {
  if (isUtf16(bytes)) return decodeText(bytes);
  const text = new TextDecoder().decode(bytes);
  const start = text.slice(0, 8192);
  // A control character before "[" is a terminal's colour, as in a log.
  const odd = start.match(/\uFFFD|(?!\s)\p{Cc}(?!\[)/gu)?.length ?? 0;
  if (bytes.includes(0) || start.startsWith("%PDF-") || odd > 2 + start.length / 10)
    throw new Error(`That is a binary file of ${plural(bytes.length, "byte")}, not text.`);
  return text.replaceAll("\r\n", "\n");
}

/** Replaces the one place where `before` stands. Every other byte stays, and new lines end as their neighbours do. */
export function edit(bytes: Buffer, before: string, after: string): Buffer {
  const plain = textOf(bytes);
  if (!isUtf8(bytes)) throw new Error("It is not UTF-8, so an edit could damage it.");
  const [wanted = "", replacement = ""] = [before, after].map((part) => part.replaceAll("\r\n", "\n"));
  if (wanted === replacement) throw new Error("old_text and new_text are the same.");
  const at = onlyMatch(plain, wanted);

  const raw = bytes.toString();
  const start = skip(raw, raw.startsWith("\uFEFF") ? 1 : 0, at);
  const end = skip(raw, start, wanted.length);
  const nextBreak = raw.indexOf("\n", start);
  const crlf = raw[(nextBreak < 0 ? raw.lastIndexOf("\n") : nextBreak) - 1] === "\r";
  return Buffer.from(
    raw.slice(0, start) + (crlf ? replacement.replaceAll("\n", "\r\n") : replacement) + raw.slice(end),
  );
}

/** The index that lies `count` characters after `from`, where CRLF is one. */
function skip(raw: string, from: number, count: number): number {
  let at = from;
  for (let left = count; left > 0; left--) at += raw.startsWith("\r\n", at) ? 2 : 1;
  return at;
}
