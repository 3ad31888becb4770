import { setImmediate } from "node:timers/promises";
import { type Handler, Parser } from "htmlparser2";

type Attributes = Record<string, string>;

/** Other chats get their turn after each piece of this length. */
const PIECE_LENGTH = 8192;
/** The parser's work for each tag grows with the depth. */
const MAX_DEPTH = 2000;
const MAX_LINK_LENGTH = 2000;
const MAX_TEXT_LENGTH = 5_000_000;

const words = (list: string): ReadonlySet<string> => new Set(list.split(" "));
const UNSEEN = words("script style template svg canvas iframe object select datalist");
const MARGINS = words("nav footer aside");
const PARAGRAPHS = words("p title h1 h2 h3 h4 h5 h6 pre blockquote table dl hr section article main figure");
const LINES = words("div br li tr dt dd ul ol header form details summary caption figcaption address nav footer aside");

/** A page as text close to Markdown, with absolute links. Menus and footers move to the end. */
export async function readableText(html: string, address: string, signal: AbortSignal): Promise<string> {
  const page = new Page(address);
  const parser = new Parser(page);
  for (let at = 0; at < html.length; at += PIECE_LENGTH) {
    if (page.overgrown) return `${page.text}\n\n[The rest of the page is too intricate to read.]`;
    parser.write(html.slice(at, at + PIECE_LENGTH));
    await setImmediate(undefined, { signal });
  }
  parser.end();
  return page.text;
}

/** Breaks and marks wait for the text that follows them, so an empty element leaves no trace. */
class Writer {
  readonly #parts: string[] = [];
  #breaks = 0;
  #space = false;
  marks = "";
  length = 0;

  get text(): string {
    return this.#parts.join("");
  }

  break(lines: number): void {
    this.#breaks = Math.max(this.#breaks, lines);
  }

  words(text: string): void {
    const collapsed = text.replace(/\s+/g, " ");
    this.#space ||= collapsed.startsWith(" ");
    if (collapsed.trim()) this.verbatim(collapsed.trim());
    this.#space ||= collapsed.endsWith(" ");
  }

  verbatim(text: string): void {
    const gap = this.length === 0 ? "" : "\n".repeat(this.#breaks) || (this.#space ? " " : "");
    this.attach(gap + this.marks + text);
    [this.#breaks, this.#space, this.marks] = [0, false, ""];
  }

  /** Joins the last text, ahead of any break that waits. */
  attach(text: string): void {
    this.#parts.push(text);
    this.length += text.length;
  }
}

interface Scope {
  /** Absent in what a reader would not see. */
  writer?: Writer;
  preformatted?: boolean;
  /** Cells or numbered items so far. */
  count?: number;
  close?(): void;
}

class Page implements Partial<Handler> {
  readonly #content = new Writer();
  readonly #margins = new Writer();
  readonly #open: Scope[] = [];

  constructor(private base: string) {}

  get text(): string {
    return [this.#content.text, this.#margins.text].filter(Boolean).join("\n\n---\n\n");
  }

  get overgrown(): boolean {
    return this.#open.length > MAX_DEPTH || this.#content.length + this.#margins.length > MAX_TEXT_LENGTH;
  }

  get #scope(): Scope {
    return this.#open.at(-1) ?? { writer: this.#content };
  }

  onopentag(name: string, attributes: Attributes): void {
    const parent = this.#scope;
    if (name === "base") this.base = this.#absolute(attributes.href) ?? this.base;
    if (!parent.writer || UNSEEN.has(name) || isHidden(attributes)) {
      this.#open.push({});
      return;
    }
    const writer = MARGINS.has(name) ? this.#margins : parent.writer;
    const lines = PARAGRAPHS.has(name) ? 2 : LINES.has(name) ? 1 : 0;
    writer.break(lines);
    const [before, after] = this.#marksOf(name, attributes, parent);
    const { marks, length } = writer;
    writer.marks += before;
    if (name === "td" || name === "th") writer.words(" ");
    if (name === "img" && attributes.alt?.trim()) writer.words(` (image: ${attributes.alt}) `);
    this.#open.push({
      writer,
      preformatted: parent.preformatted || name === "pre",
      count: name === "ol" || name === "tr" ? 0 : undefined,
      close() {
        if (writer.length > length) writer.attach(after);
        // An empty cell keeps its place, or the next would slide under the wrong heading.
        else if (name === "td" && before) writer.verbatim("-");
        else writer.marks = marks;
        writer.break(lines);
      },
    });
  }

  onclosetag(): void {
    this.#open.pop()?.close?.();
  }

  ontext(text: string): void {
    const { writer, preformatted } = this.#scope;
    if (preformatted) writer?.verbatim(text);
    else writer?.words(text);
  }

  #marksOf(name: string, { href }: Attributes, parent: Scope): [string, string] {
    if (parent.preformatted) return ["", ""];
    if (/^h[1-6]$/.test(name)) return [`${"#".repeat(Number(name[1]))} `, ""];
    if (name === "li") return [parent.count === undefined ? "- " : `${++parent.count}. `, ""];
    if (name === "td" || name === "th") return [parent.count !== undefined && parent.count++ > 0 ? "| " : "", ""];
    if (name === "pre") return ["```\n", "\n```"];
    if (name === "code") return ["`", "`"];
    if (name === "blockquote") return ["> ", ""];
    const link = name === "a" && !href?.startsWith("#") && this.#absolute(href);
    return link ? ["[", `](${link})`] : ["", ""];
  }

  #absolute(href: string | undefined): string | undefined {
    const link = href && URL.canParse(href, this.base) ? new URL(href, this.base).href : "";
    return /^(https?|mailto):/.test(link) && link.length <= MAX_LINK_LENGTH ? link : undefined;
  }
}

const isHidden = ({ hidden, style = "" }: Attributes): boolean =>
  (hidden !== undefined && hidden !== "until-found") || /display\s*:\s*none/i.test(style);
