import * as z from "zod";
import { detail } from "../../../src/kit/parse.ts";
import { words } from "../wire.ts";

/** One of OpenRouter's `reasoning_details`. */
export const Detail = z.record(z.string(), z.json());
export type Detail = z.output<typeof Detail>;

export const Replay = z
  .object({
    reasoning_content: words,
    reasoning_details: detail(z.array(Detail)),
    /** Each call's `extra_content`, in order. */
    extras: detail(z.array(z.json())),
  })
  .catch({});

/** A detail streams in pieces, and its signature holds only for the whole. */
export function addDetail(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  const field = piece.type === "reasoning.text" ? "text" : piece.type === "reasoning.summary" ? "summary" : undefined;
  if (!field || !last || last.type !== piece.type || last.index !== piece.index) {
    details.push(piece);
    return;
  }
  const whole = `${last[field] ?? ""}${piece[field] ?? ""}`;
  Object.assign(last, Object.fromEntries(Object.entries(piece).filter(([, value]) => value)), { [field]: whole });
}
