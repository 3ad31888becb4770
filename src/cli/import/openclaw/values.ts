// OpenClaw's formats differ from release to release, so each value is taken only where it has the expected type.
import { isRecord } from "../../../kit/parse.ts";

export type Table = Record<string, unknown>;

export const tableOf = (value: unknown): Table => (isRecord(value) && !Array.isArray(value) ? value : {});

export const tablesIn = (value: unknown): [string, Table][] =>
  Object.entries(tableOf(value)).map(([key, item]) => [key, tableOf(item)]);

export const listOf = (value: unknown): unknown[] => (value === undefined || value === null ? [] : [value].flat());

/** A number too large to have been read exactly is no text: as an id it would be someone else's. */
export function textOf(value: unknown): string | undefined {
  if (Number.isSafeInteger(value)) return String(value);
  return typeof value === "string" ? value.trim() || undefined : undefined;
}

export const textsOf = (value: unknown): string[] => listOf(value).flatMap((item) => textOf(item) ?? []);

export const numberOf = (value: unknown): number | undefined =>
  textOf(value) !== undefined && Number.isFinite(Number(value)) ? Number(value) : undefined;

/** Anything but a clear yes counts as no, so that a typing slip switches nothing on. */
export const isOff = (value: unknown): boolean => value !== undefined && String(value).toLowerCase() !== "true";

export const lower = (value: unknown): string | undefined => textOf(value)?.toLowerCase();

/** As the name of a table in paw's config. */
export const slug = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^\w-]+/g, "-")
    .slice(0, 40);

export const variableName = (...words: string[]): string =>
  words.join("_").toUpperCase().replace(/\W+/g, "_").replace(/^\d/, "_$&").slice(0, 60);
