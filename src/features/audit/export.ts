import { setImmediate } from "node:timers/promises";
import { type Filter, MAX_PAGE } from "./query.ts";
import type { AuditPage, Recorded } from "./types.ts";

export const FORMATS = { jsonl: "application/x-ndjson", csv: "text/csv; charset=utf-8" };
export type Format = keyof typeof FORMATS;

export const isFormat = (name: string): name is Format => Object.hasOwn(FORMATS, name);

const COLUMNS = ["id", "at", "kind", "action", "subject", "actor", "agent", "conversation", "turn", "detail"] as const;

/**
 * A spreadsheet runs a cell that starts like a formula, quoted or not. One that splits at semicolons or tabs also
 * starts a cell after each of those, and after a line break.
 */
const cell = (text: string): string =>
  `"${text.replace(/(?<=^|[;\t\r\n])(?=[ "]{0,100}[=+\-@＝＋－＠])|^(?=\s)/g, "'").replaceAll('"', '""')}"`;

function lineOf(entry: Recorded, format: Format): string {
  if (format === "jsonl") return `${JSON.stringify(entry)}\n`;
  const cells = { ...entry, at: new Date(entry.at).toISOString() };
  return `${COLUMNS.map((name) => cell(cells[name])).join(",")}\r\n`;
}

/** Everything that matches, newest first and a page at a time. */
export async function* exported(
  read: (filter: Filter) => Promise<AuditPage>,
  filter: Filter,
  format: Format,
): AsyncGenerator<Buffer> {
  // Without the BOM, Excel guesses another encoding.
  if (format === "csv") yield Buffer.from(`\uFEFF${COLUMNS.join(",")}\r\n`);
  for (let { before } = filter; ; await setImmediate()) {
    const { entries, next } = await read({ ...filter, before, limit: MAX_PAGE });
    yield Buffer.from(entries.map((entry) => lineOf(entry, format)).join(""));
    if (next === null) return;
    before = next;
  }
}
