// What a memory may hold, whoever gives it.
import * as z from "zod";
import { storable } from "../../kit/text.ts";
import { CATEGORIES, MAX_CONTENT_LENGTH } from "./types.ts";

export const content = z
  .string()
  .overwrite(storable)
  .trim()
  .min(1, "must not be empty")
  .max(MAX_CONTENT_LENGTH, `must be at most ${MAX_CONTENT_LENGTH} characters. Split it into several memories`);

export const category = z.enum(CATEGORIES);
export const importance = z.int().min(1).max(5);
export const kind = z.enum(["person", "group"]);

export const holder = z
  .string()
  .trim()
  .regex(/^[\w-]+:\P{Cc}{1,400}$/u, "must be CHANNEL:USER or CHANNEL:CHAT, such as telegram:1001");

export const id = z.string().transform(idIn).pipe(z.int("must be a memory's number, as the list shows it"));

/** A memory's number, as people type it. */
export function idIn(text: string): number | undefined {
  const digits = text
    .normalize("NFKC")
    .trim()
    .match(/^#?(\d{1,15})$/)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
