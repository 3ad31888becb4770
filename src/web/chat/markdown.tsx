// A model's Markdown becomes elements chosen here and text nodes. Nothing in it is ever parsed as HTML or fetched.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChildren, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";

const MAX_DEPTH = 24;
const SAFE_LINK = /^(https?:\/\/|mailto:|tel:)/i;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0" };

/** With `outline`, headings keep their levels, as a document needs. Otherwise they rank below the page's own. */
export const Markdown = ({ text, outline = false }: { text: string; outline?: boolean }): VNode =>
  useMemo(() => <div class="markdown">{fromMarkdown(text, outline)}</div>, [text, outline]);

function fromMarkdown(text: string, outline: boolean): ComponentChildren {
  try {
    return nodes(Lexer.lex(text, { gfm: true, breaks: true }), 0, outline);
  } catch {
    // Nested deeply enough to overflow the lexer's stack.
    return text;
  }
}

const nodes = (tokens: Token[], depth: number, outline: boolean): ComponentChildren =>
  tokens.map((token) => (depth > MAX_DEPTH ? token.raw : node(token as MarkedToken, depth + 1, outline)));

function node(token: MarkedToken, depth: number, outline: boolean): ComponentChildren {
  const inside = ({ tokens = [] }: { tokens?: Token[] }): ComponentChildren => nodes(tokens, depth, outline);
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "text":
      return token.tokens ? inside(token) : decode(token.text);
    case "escape":
      return token.text;
    case "paragraph":
      return <p dir="auto">{inside(token)}</p>;
    case "heading":
      return h(outline ? `h${token.depth}` : token.depth < 3 ? "h3" : "h4", { dir: "auto" }, inside(token));
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return h(token.type, null, inside(token));
    case "br":
    case "hr":
      return h(token.type, null);
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return scrolling("pre", <code>{token.text}</code>);
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "list": {
      const items = token.items.map((item) => h("li", item.task ? { class: "checkable" } : null, inside(item)));
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "link":
      return link(token.href, inside(token));
    case "image":
      // Loading it would tell its host who is reading, and could carry the conversation there in the address.
      return link(token.href, token.text || token.href);
    case "table": {
      const row = (tag: string, cells: Tokens.TableCell[]): VNode => (
        <tr>{cells.map((cell) => h(tag, { style: { textAlign: cell.align ?? "start" } }, inside(cell)))}</tr>
      );
      return scrolling("table", [row("th", token.header), token.rows.map((cells) => row("td", cells))]);
    }
    case "html":
      if (/^<br\s*\/?>$/i.test(token.raw)) return <br />;
      return token.block ? <p class="plain">{token.raw.trimEnd()}</p> : token.raw;
    default:
      return token.raw;
  }
}

/** Can be wider than its bubble, so the keyboard must be able to reach it. */
const scrolling = (tag: string, children: ComponentChildren): ComponentChildren => h(tag, { tabIndex: 0 }, children);

const link = (href: string, label: ComponentChildren): ComponentChildren =>
  SAFE_LINK.test(href) ? (
    <a href={decode(href)} target="_blank" rel="noopener noreferrer nofollow">
      {label}
    </a>
  ) : (
    label
  );

/** The lexer decodes numeric entities only. */
const decode = (text: string): string =>
  text.replace(/&(amp|lt|gt|quot|apos|nbsp);/g, (entity, name: string) => ENTITIES[name] ?? entity);
