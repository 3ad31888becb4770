import type { APIEmbed } from "discord.js";
import type { Attachment, Choice, OutboundMessage } from "../../src/contracts/message.ts";
import { characters, commonMark, type Dialect, plainText, renderMarkdown } from "../../src/kit/markdown/index.ts";
import { lex } from "../../src/kit/markdown/lexer.ts";

/** With an `embed`, `content` says the same, for where embeds are not allowed. */
export type TextPart = { content: string; embed?: APIEmbed; choices?: Choice[] };
export type Part = TextPart | { file: Attachment };

export const BUTTONS_IN_A_ROW = 5;
const MAX_BUTTONS = 25;
const MAX_FIELDS = 25;
const MAX_FIELD_NAME = 256;
const MAX_FIELD_VALUE = 1024;
/** Each table costs up to two more messages. */
const MAX_EMBEDDED_TABLES = 3;
const INVISIBLE = "\u200b";
const MESSAGE = characters(2000);
const WHOLE = characters(Number.POSITIVE_INFINITY);

const dialect: Dialect = {
  ...commonMark,
  // Discord knows no longer fences, so backticks that would close one are held apart.
  code: (code) => commonMark.code(code.replace(/`(?=`)/g, `\`${INVISIBLE}`)),
  fence: (code, language) => commonMark.fence(code.replace(/``(?=`)/g, `\`\`${INVISIBLE}`), language),
  // It shows the raw markup of a link that is not to the web, or whose label holds an address.
  link: (label, href) => (/^https?:/i.test(href) && !label.includes("://") ? commonMark : plainText).link(label, href),
  heading: (inner, depth) => `${"#".repeat(Math.min(depth, 3))} ${inner}`,
};

export const inGroupsOf = <T>(size: number, items: T[]): T[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));

export function render({ markdown, choices, attachments }: OutboundMessage): Part[] {
  const texts = withTables(markdown);
  // Two buttons with one value would cost the whole message.
  const distinct = [...new Map(choices.map((choice) => [choice.value, choice])).values()];
  for (const [i, group] of inGroupsOf(MAX_BUTTONS, distinct).entries()) {
    texts.push({ content: "…", ...(i === 0 ? texts.pop() : undefined), choices: group });
  }
  return [...texts, ...attachments.map((file) => ({ file }))];
}

const asText = (markdown: string): TextPart[] =>
  renderMarkdown(markdown, dialect, MESSAGE).map((content) => ({ content }));

/** A table that is too wide for columns becomes a message of its own, as an embed with a field for each row. */
function withTables(markdown: string): TextPart[] {
  const tokens = (markdown.includes("|") && lex(markdown)) || [];
  const tables = tokens.filter(({ type }) => type === "table").length;
  // A link's definition would be cut off from its uses.
  if (tables === 0 || tables > MAX_EMBEDDED_TABLES || /^[ >]*\[.+\]:/m.test(markdown)) return asText(markdown);
  const parts: TextPart[] = [];
  let prose = "";
  for (const token of tokens) {
    const table = token.type === "table" && token.rows.length <= MAX_FIELDS ? asEmbed(token.raw) : undefined;
    if (table) parts.push(...asText(prose), table);
    prose = table ? "" : prose + token.raw;
  }
  return [...parts, ...asText(prose)];
}

function asEmbed(table: string): TextPart | undefined {
  const [text, ...more] = asText(table);
  if (!text || more.length > 0 || text.content.startsWith("```")) return undefined;
  let fields: NonNullable<APIEmbed["fields"]> = [];
  const collect = (header: string[], rows: string[][]): string => {
    fields = rows.map((row) => {
      const [name, ...rest] = row.map((cell, i) => (header[i] ? `${header[i]}: ${cell}` : cell).trim());
      return { name: name || INVISIBLE, value: rest.join("\n").trim() || INVISIBLE };
    });
    return "";
  };
  renderMarkdown(table, { ...dialect, table: collect }, WHOLE);
  // A field's name cannot show a link.
  const fits = fields.every(
    ({ name, value }) => name.length <= MAX_FIELD_NAME && !name.includes("://") && value.length <= MAX_FIELD_VALUE,
  );
  return fits && fields.length > 0 ? { ...text, embed: { fields } } : undefined;
}
