// What a widget shows. It is all text and numbers: whoever wrote it chooses no markup, style or address.
export type Cell = string | number | boolean | null;
export const FIELD_TYPES = ["text", "number", "badge", "datetime", "percentage", "currency"] as const;
export type FieldType = (typeof FIELD_TYPES)[number];
export const WIDGET_TYPES = ["status", "metric", "table", "log", "kv"] as const;

export interface WidgetData {
  status: { icon?: string; text: string; badge?: string };
  metric: { value: Cell; unit?: string; change?: Cell; trend?: string };
  table: { columns: { label: string; type: FieldType }[]; rows: Cell[][] };
  log: { entries: { time?: Cell; text: string; level?: string }[] };
  kv: { pairs: { key: string; value: Cell; type: FieldType }[] };
}

export type Output = { [T in keyof WidgetData]: { type: T; title: string; data: WidgetData[T] } }[keyof WidgetData];
