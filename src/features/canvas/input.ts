// What may be asked of the board. A card is all text and numbers: its author chooses no markup, style or address.
import * as z from "zod";
import { RefusedError } from "../../contracts/errors.ts";
import { WIDGET_TYPES } from "../../contracts/widget.ts";
import { list, outputOf, parseData, text } from "../../contracts/widget-data.ts";
import { DATA_SHAPES, jsonObject } from "../../contracts/widget-input.ts";
import { type CardType, CHART_KINDS, type Content, MAX_LABEL_LENGTH, MAX_TITLE_LENGTH } from "./types.ts";

/** As JSON. A whole card fits in one tool result. */
const MAX_CARD_LENGTH = 20_000;
const MAX_MAGNITUDE = 1e15;

export const cardId = z
  .string()
  .trim()
  .max(100)
  .regex(/^[\p{L}\p{M}\p{N}_-]+$/u, "must be letters, digits, hyphens and underscores");

export const placing = z.object({
  id: cardId.optional().describe("A short name of your choice. An existing card's updates that card"),
  type: z.enum(["markdown", "checklist", "chart", ...WIDGET_TYPES]).optional(),
  title: z.string().trim().min(1).max(MAX_TITLE_LENGTH).optional(),
  data: jsonObject
    .optional()
    .describe(
      `Whole, by type: markdown {text}; checklist {items[{text,done}]}; chart {kind:bar|line,unit,points[{label,value}]}; ${DATA_SHAPES}`,
    ),
  version: z.int().min(0).optional().describe("From canvas_read. Needed to update a card that the owner changed"),
});

export const linking = z.object({
  from: cardId,
  to: cardId,
  label: z.string().trim().max(MAX_LABEL_LENGTH).default(""),
  remove: z.boolean().optional(),
});

export type Placing = z.output<typeof placing>;
export type Linking = z.output<typeof linking>;

const number = z.preprocess(
  (value) => (typeof value === "string" && value.trim() ? Number(value) : value),
  z.number("must be a number").min(-MAX_MAGNITUDE).max(MAX_MAGNITUDE),
);
const item = z.preprocess(
  (value) => (typeof value === "string" ? { text: value } : value),
  z.object({ text: text.refine((words) => words.trim(), "must not be empty"), done: z.boolean().default(false) }),
);
const markdown = z.object({ text: z.string() });
const checklist = z.object({ items: list(item) });
const chart = z.object({
  kind: z.enum(CHART_KINDS).default("bar"),
  unit: text.optional(),
  points: list(z.object({ label: text, value: number })),
});

function read(type: CardType, title: string, data: unknown): Content {
  if (type === "markdown") return { type, title, data: parseData(markdown, data) };
  if (type === "checklist") return { type, title, data: parseData(checklist, data) };
  if (type === "chart") return { type, title, data: parseData(chart, data) };
  return outputOf(type, title, data);
}

export function contentOf(type: CardType, title: string, data: unknown): Content {
  const content = read(type, title, data);
  const { length } = JSON.stringify(content.data);
  if (length <= MAX_CARD_LENGTH) return content;
  throw new RefusedError(`A card holds ${MAX_CARD_LENGTH} characters, and this has ${length}. Split it in two.`);
}
