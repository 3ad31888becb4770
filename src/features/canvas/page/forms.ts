// What the owner can edit of each type of card. A form changes only the values that it shows, and keeps the rest.
import { FIELD_TYPES } from "../../../contracts/widget.ts";
import { type CardType, CHART_KINDS } from "../types.ts";

export type Entry = Record<string, unknown>;

export interface Shape {
  name: string;
  /** The keys of its single values. */
  fields?: string[];
  /** The key of its list, what one entry is called, and the keys of an entry. */
  list?: { key: string; noun: string; fields: string[] };
  blank: Entry;
}

export const CHOICES: Record<string, readonly string[]> = {
  kind: CHART_KINDS,
  type: FIELD_TYPES,
};

export const SHAPES: Record<CardType, Shape> = {
  markdown: { name: "Note", blank: { text: "" } },
  checklist: { name: "Checklist", list: { key: "items", noun: "item", fields: ["text"] }, blank: { items: [{}] } },
  chart: {
    name: "Chart",
    fields: ["kind", "unit"],
    list: { key: "points", noun: "point", fields: ["label", "value"] },
    blank: { kind: "bar", points: [{}] },
  },
  metric: { name: "Metric", fields: ["value", "unit", "change", "trend"], blank: { value: "" } },
  status: { name: "Status", fields: ["text", "badge", "icon"], blank: { text: "" } },
  table: {
    name: "Table",
    list: { key: "columns", noun: "column", fields: ["label", "type"] },
    blank: { columns: [{}], rows: [[]] },
  },
  kv: { name: "Pairs", list: { key: "pairs", noun: "pair", fields: ["key", "value", "type"] }, blank: { pairs: [{}] } },
  log: {
    name: "Log",
    list: { key: "entries", noun: "entry", fields: ["text", "level", "time"] },
    blank: { entries: [{}] },
  },
};

export const entriesOf = (data: Entry, key: string): Entry[] => (Array.isArray(data[key]) ? data[key] : []);

export const rowsOf = (data: Entry): unknown[][] => (Array.isArray(data.rows) ? data.rows : []);

/** Without the entries and rows that were never typed in, and with "" for the fields that were skipped. */
export function filled(type: CardType, data: Entry): Entry {
  const { list } = SHAPES[type];
  if (!list) return data;
  const empty = Object.fromEntries(list.fields.filter((key) => !(key in CHOICES)).map((key) => [key, ""]));
  const entries = entriesOf(data, list.key).filter((entry) => type === "table" || Object.keys(entry).length > 0);
  const rows = type === "table" && { rows: rowsOf(data).filter((row) => row.length > 0) };
  return { ...data, [list.key]: entries.map((entry) => ({ ...empty, ...entry })), ...rows };
}
