// A model's Markdown as a platform's markup, in parts that each fit one message.
import { storable } from "../text.ts";
import { bestCut, fullLength } from "./cut.ts";
import { type Dialect, plainText } from "./dialects.ts";
import { literalParagraph, parse } from "./parse.ts";
import { type Layout, layOut } from "./tree.ts";
import { write } from "./write.ts";

export {
  basicHtml,
  commonMark,
  type Dialect,
  escapeHtml,
  fullHtml,
  marker,
  pipeTable,
  plainText,
} from "./dialects.ts";

export interface Fit<Part = string> {
  limit: number;
  size(part: Part): number;
}

/** UTF-16 units, which is safe for a limit in code points too. */
export const characters = (limit: number): Fit => ({ limit, size: (part) => part.length });
export const bytes = (limit: number): Fit => ({ limit, size: (part) => Buffer.byteLength(part) });

/** Makes one part. `written` gives its content in any dialect. */
export type Compose<Part> = (written: (dialect: Dialect) => string) => Part;

/** Blank Markdown has no parts. */
export const renderMarkdown = (markdown: string, dialect: Dialect, fit: Fit): string[] =>
  renderParts(markdown, dialect, fit, (written) => written(dialect));

/** For a message that holds its text more than once, as HTML beside a plain body. `dialect` decides about tables. */
export function renderParts<Part>(markdown: string, dialect: Dialect, fit: Fit<Part>, compose: Compose<Part>): Part[] {
  const options = { native: Boolean(dialect.table), gridWidth: dialect.gridWidth ?? 0, maxMarkup: fit.limit / 4 };
  return split(layOut(parse(storable(markdown), options)), fit, compose);
}

/** Splits text that is not Markdown. */
export const splitText = (text: string, fit: Fit): string[] =>
  split(layOut([literalParagraph(text)]), fit, (written) => written(plainText));

function split<Part>(layout: Layout, { limit, size }: Fit<Part>, compose: Compose<Part>): Part[] {
  const { text, root } = layout;
  const marked = (from: number, to: number): Part => compose((dialect) => write(root, from, to, dialect));
  const bare = (from: number, to: number): Part => compose((dialect) => dialect.text(text.slice(from, to)));
  if (!text.trim()) return [];
  if (text.length <= limit) {
    const whole = marked(0, text.length);
    if (size(whole) <= limit) return [whole];
  }

  // A part is likely to hold as much text as the one before it.
  let room = limit;
  const longest = (from: number, make: typeof marked): { to: number; part: Part } | undefined => {
    for (let most = Math.min(text.length - from, limit); ; ) {
      room = fullLength(room, most, (length) => size(make(from, from + length)) / limit);
      if (room === 0) return undefined;
      const to = from + room === text.length ? text.length : bestCut(layout, from, from + room);
      const part = make(from, to);
      if (size(part) <= limit) return { to, part };
      most = Math.min(to - from, room) - 1;
    }
  };

  const parts: Part[] = [];
  for (let from = 0; from < text.length; ) {
    // Where the markup alone fills a part, the text goes without it.
    const next = longest(from, marked) ?? longest(from, bare);
    if (!next) throw new RangeError(`a limit of ${limit} leaves no room for text`);
    if (text.slice(from, next.to).trim()) parts.push(next.part);
    from = text[next.to] === "\n" ? next.to + 1 : next.to;
  }
  return parts;
}
