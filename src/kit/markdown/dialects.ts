/** How one platform writes each kind of node. `inner`, `label`, items and cells are markup already; the rest is raw. */
export interface Dialect {
  /** Makes text, line breaks included, show as itself. */
  text(text: string): string;
  /** An address that is written out. Default: as `text`. */
  url?(url: string): string;
  bold(inner: string): string;
  italic(inner: string): string;
  strike(inner: string): string;
  code(code: string): string;
  /** `language` is empty, or letters, digits and `_+#.-`. */
  fence(code: string, language: string): string;
  /** `href` is http, https or mailto, and has no white space. */
  link(label: string, href: string): string;
  /** Quotes are never nested. */
  quote(inner: string): string;
  /** Default: bold. */
  heading?(inner: string, depth: number): string;
  paragraph?(inner: string): string;
  /** `start` is set for a numbered list. Default: a line for each item, behind `bullet` or its number. */
  list?(items: string[], start: number | undefined): string;
  /** Default: "•". */
  bullet?: string;
  /** Default: a few dashes. */
  rule?: string;
  /** Only where the platform shows tables. */
  table?(header: string[], rows: string[][]): string;
  /** Without `table`: the widest one to show as columns in a fence. Any other becomes a list with an item a row. */
  gridWidth?: number;
}

/** What fits a phone's screen without wrapping. */
const PHONE_COLUMNS = 40;

const same = (text: string): string => text;

/** Puts a marker round each line, inside its white space: `** a **` is not bold anywhere. */
export const marker =
  (mark: string) =>
  (inner: string): string =>
    inner.replace(/\S(?:.*\S)?/g, (line) => mark + line + mark);

export const plainText: Dialect = {
  text: same,
  bold: same,
  italic: same,
  strike: marker("~"),
  code: same,
  fence: same,
  link: (label, href) => `${label} (${href})`,
  quote: (inner) => inner.replace(/^/gm, "> "),
  bullet: "-",
};

/** More backticks than any run in the code. */
const backticks = (code: string, least: number): string =>
  "`".repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

// Only what could be read as markup is escaped, since notifications and previews show the backslashes.
const INLINE_MARKUP = /[\\`*~[\]|]|(?<![a-z\d])_|_(?![a-z\d])|<(?!\s)|&(?=#?\w+;)/gi;
const BLOCK_MARKUP = /^( *)([>#=]|[+-](?![\w.]))|^( *\d+)([.)])(?!\S)/gm;

/** CommonMark with strikethrough. Add `table: pipeTable` where the platform shows tables. */
export const commonMark: Dialect = {
  text: (text) => text.replace(INLINE_MARKUP, "\\$&").replace(BLOCK_MARKUP, "$1$3\\$2$4"),
  url: same,
  bold: marker("**"),
  italic: marker("*"),
  strike: marker("~~"),
  code(code) {
    const ticks = backticks(code, 1);
    return ticks.length > 1 ? `${ticks} ${code} ${ticks}` : ticks + code + ticks;
  },
  fence(code, language) {
    const ticks = backticks(code, 3);
    return `${ticks}${language}\n${code}\n${ticks}`;
  },
  link: (label, href) => `[${label}](${/[()\\<>]/.test(href) ? `<${href.replace(/[\\<>]/g, encodeURI)}>` : href})`,
  quote: plainText.quote,
  heading: (inner, depth) => `${"#".repeat(depth)} ${inner}`,
  bullet: "-",
  gridWidth: PHONE_COLUMNS,
};

export function pipeTable(header: string[], rows: string[][]): string {
  // A pipe ends a cell even inside code.
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replace(/\\?\|/g, "\\|")).join(" | ")} |`;
  return [header, header.map(() => "---"), ...rows].map(line).join("\n");
}

export const escapeHtml = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const tag =
  (name: string) =>
  (inner: string): string =>
    `<${name}>${inner}</${name}>`;

/** The HTML that chat platforms share. Line breaks stay as they are, and lists and headings are laid out as text. */
export const basicHtml: Dialect = {
  text: escapeHtml,
  bold: tag("b"),
  italic: tag("i"),
  strike: tag("s"),
  code: (code) => `<code>${escapeHtml(code)}</code>`,
  fence: (code, language) =>
    `<pre><code${language && ` class="language-${language}"`}>${escapeHtml(code)}</code></pre>`,
  link: (label, href) => `<a href="${escapeHtml(href).replaceAll('"', "&quot;")}">${label}</a>`,
  quote: tag("blockquote"),
  gridWidth: PHONE_COLUMNS,
};

const row = (cells: string[], kind: string): string => tag("tr")(cells.map(tag(kind)).join(""));

/** With paragraphs, headings, lists and tables, for what a browser engine shows. */
export const fullHtml: Dialect = {
  ...basicHtml,
  text: (text) => escapeHtml(text).replaceAll("\n", "<br>"),
  bold: tag("strong"),
  italic: tag("em"),
  strike: tag("del"),
  paragraph: tag("p"),
  heading: (inner, depth) => tag(`h${depth}`)(inner),
  list(items, start) {
    // A paragraph around a whole item would only add margins.
    const inner = items.map((item) => tag("li")(item.replace(/^<p>((?:(?!<\/p>).)*)<\/p>(?!\n<p>)/s, "$1"))).join("");
    return start === undefined ? tag("ul")(inner) : `<ol start="${start}">${inner}</ol>`;
  },
  rule: "<hr>",
  table: (header, rows) =>
    tag("table")(tag("thead")(row(header, "th")) + tag("tbody")(rows.map((cells) => row(cells, "td")).join(""))),
};
