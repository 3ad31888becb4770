import type { Attachment, Choice, OutboundMessage } from "../../src/contracts/message.ts";
import { type Dialect, type Fit, fullHtml, pipeTable, plainText, renderParts } from "../../src/kit/markdown/index.ts";
import { escapeMarkdown } from "../../src/kit/text.ts";

export type TextPart = { body: string; html: string };
export type Part = TextPart | { file: Attachment };

/** An event holds 65,536 bytes. Encryption adds a third, and an edit and the server's signatures need room too. */
export const MAX_PART_BYTES = 40_000;

const plain: Dialect = { ...plainText, table: pipeTable };

const fit: Fit<TextPart> = { limit: MAX_PART_BYTES, size: (part) => Buffer.byteLength(JSON.stringify(part)) };

export function render({ markdown, choices, attachments }: OutboundMessage): Part[] {
  const whole = [markdown, ...choices.filter(({ value }) => !markdown.includes(value)).map(spelledOut)].join("\n\n");
  const texts = renderParts(whole, fullHtml, fit, (written) => ({ body: written(plain), html: written(fullHtml) }));
  return [...texts, ...attachments.map((file) => ({ file }))];
}

/** Matrix has no buttons. */
const spelledOut = ({ label, value }: Choice): string => escapeMarkdown(label === value ? value : `${label}: ${value}`);
