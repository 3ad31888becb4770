// How a chat looks in a terminal.
import { stripVTControlCharacters } from "node:util";
import type { TimedEvent } from "../../contracts/events.ts";
import type { ChatLine } from "../../contracts/mailbox.ts";
import { characters, type Dialect, marker, plainText, renderMarkdown } from "../../kit/markdown/index.ts";
import { isRecord, parseJson } from "../../kit/parse.ts";
import { oneLine } from "../../kit/text.ts";
import type { Ending } from "./link.ts";

/** A model's text must not move the cursor, retitle the window or write to the clipboard. */
export const harmless = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "");

const style =
  (on: number, off: number) =>
  (text: string): string =>
    process.stdout.hasColors?.() ? text.replace(/.+/g, (line) => `\x1b[${on}m${line}\x1b[${off}m`) : text;

export const bold = style(1, 22);
export const dim = style(2, 22);
export const red = style(31, 39);
export const yellow = style(33, 39);
export const cyan = style(36, 39);

/** Room for a list's bullets and a quote's bar. */
const INDENT = 4;

export const columns = (): number => process.stdout.columns || 80;

const dialect = (): Dialect => ({
  ...plainText,
  // Again, because Markdown can spell a control character as an entity.
  text: harmless,
  bold,
  italic: style(3, 23),
  strike: marker("~"),
  code: cyan,
  fence: (code) => cyan(code),
  link: (label, href) => `${label} ${dim(`(${harmless(href)})`)}`,
  quote: (inner) => inner.replace(/^/gm, dim("│ ")),
  paragraph: wrapped,
  bullet: "•",
  gridWidth: columns(),
});

const written = (markdown: string, how: Dialect): string =>
  renderMarkdown(harmless(markdown), how, characters(Number.MAX_SAFE_INTEGER)).join("\n");

export const rendered = (markdown: string): string => written(markdown, dialect());

/** One row that calls an earlier line to mind. */
export const brief = ({ author, text }: ChatLine): string =>
  dim(harmless(oneLine(author === "user" ? `› ${text}` : written(text, plainText), columns() - 1)));

/** Breaks prose between words, where the terminal would break inside them. */
function wrapped(text: string): string {
  return text.replace(/.+/g, (line) => {
    let used = 0;
    return line.replace(/( ?)([^ ]*)/g, (whole, space: string, word: string) => {
      const { length } = stripVTControlCharacters(word);
      const fits = space === "" || used + space.length + length <= columns() - INDENT;
      used = fits ? used + space.length + length : length;
      return fits ? whole : `\n${word}`;
    });
  });
}

export const fileLines = ({ attachments = [] }: ChatLine): string[] =>
  attachments.map(({ name, ref }) => `File: ${oneLine(name, 200)} (/api/v1/attachments/${ref})`);

export function troubleWith(ending: Ending): string | undefined {
  if (ending.type === "error") return `Not sent: ${ending.message}`;
  if (ending.reason === "stopped") return "Stopped.";
  return ending.outcome === "answered" ? undefined : `Not answered: ${ending.reason}`;
}

/** The line that an event leaves in the conversation, if it leaves one. */
export function eventLine(event: TimedEvent): string | undefined {
  const fitted = (text: string): string => harmless(oneLine(text, columns() - 1));
  if (event.type === "tool_start") return dim(fitted(`• ${event.tool} ${gist(event.input)}`));
  if (event.type === "tool_result" && event.failed) return red(fitted(`✗ ${event.tool}: ${event.text}`));
  if (event.type === "fallback") return yellow(fitted(`${event.from} failed, so ${event.to} answers: ${event.reason}`));
  if (event.type === "flagged") return yellow(fitted(`${event.source} looks like an attack: ${event.reason}`));
  return undefined;
}

function gist(input: string): string {
  const parsed = parseJson(input);
  return isRecord(parsed) ? (Object.values(parsed).find((value) => typeof value === "string") ?? "") : input;
}
