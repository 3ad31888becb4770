import * as z from "zod";
import { WIDGET_TYPES } from "../../contracts/widget.ts";
import { DATA_SHAPES, jsonObject } from "../../contracts/widget-input.ts";
import { storable } from "../../kit/text.ts";

/** An approval request shows a call whole, and an owner has to be able to read it. */
const MAX_COMMAND_LENGTH = 3000;

const name = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .refine((text) => storable(text) === text, "must be plain text");

export const runInput = z.object({
  skill_id: name,
  program: name,
  args: z
    .array(z.string().refine((word) => !word.includes("\0"), "must not hold a NUL character"))
    .refine((args) => args.join(" ").length <= MAX_COMMAND_LENGTH, `are over ${MAX_COMMAND_LENGTH} characters`)
    .default([]),
  stdin: z.string().max(100_000).optional(),
  timeout: z.number().min(1).optional().describe("Seconds"),
});

export const outputInput = z.object({
  skill_id: name,
  widget_type: z.enum(WIDGET_TYPES),
  title: name.optional(),
  data: jsonObject.describe(DATA_SHAPES),
});

const tableInput = z.object({ namespace: name, table: name });
export const recordInput = tableInput.extend({
  id: z.preprocess((id) => (typeof id === "number" ? String(id) : id), name),
});
export const setInput = recordInput.extend({ data: jsonObject });
export const queryInput = tableInput.extend({
  filter: jsonObject.optional().describe("Fields that must equal these values"),
  offset: z.int().min(0).optional(),
});

export type RunInput = z.output<typeof runInput>;
export type OutputInput = z.output<typeof outputInput>;
export type RecordInput = z.output<typeof recordInput>;
export type SetInput = z.output<typeof setInput>;
export type QueryInput = z.output<typeof queryInput>;
