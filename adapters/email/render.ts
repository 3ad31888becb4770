import type { Attachment, OutboundMessage } from "../../src/contracts/message.ts";
import { fullHtml, pipeTable, plainText, renderParts } from "../../src/kit/markdown/index.ts";
import { escapeMarkdown } from "../../src/kit/text.ts";

/** One mail: an answer is never split, and its files go with it. */
export interface Part {
  text: string;
  html?: string;
  files: Attachment[];
}

const plain = { ...plainText, table: pipeTable };

export function render({ markdown, choices, attachments }: OutboundMessage): Part[] {
  const unsaid = choices.filter(({ value }) => !markdown.includes(value));
  const whole = [markdown, ...unsaid.map(({ label, value }) => escapeMarkdown(`${label}: reply ${value}`))].join(
    "\n\n",
  );
  const unlimited = { limit: Number.POSITIVE_INFINITY, size: () => 0 };
  const [body] = renderParts(whole, fullHtml, unlimited, (written) => ({
    text: written(plain),
    html: written(fullHtml),
  }));
  return body || attachments.length > 0 ? [{ text: "", ...body, files: attachments }] : [];
}
