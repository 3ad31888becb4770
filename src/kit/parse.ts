import type { ZodCatch, ZodError, ZodOptional, ZodType } from "zod";

/** `undefined` for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const describeIssues = ({ issues }: ZodError): string =>
  issues.map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message)).join("; ");

/** A detail that cannot be read is left out, so that it never costs the message. */
export const detail = <T extends ZodType>(schema: T): ZodCatch<ZodOptional<T>> => schema.optional().catch(undefined);

/** A list without the items that cannot be read. */
export const listOf = <T>(item: ZodType<T>): ZodType<T[]> =>
  detail(item)
    .array()
    .transform((items) => items.filter((read) => read !== undefined));

/** For JSON whose reader refuses an empty list, or has no use for one. */
export const unlessEmpty = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);

/** Parses each item by itself, so that a malformed one does not cost the others. */
export const parseEach = <T>(schema: ZodType<T>, items: unknown[], skipped: (issues: string) => void): T[] =>
  items.flatMap((item) => {
    const parsed = schema.safeParse(item);
    if (!parsed.success) skipped(describeIssues(parsed.error));
    return parsed.success ? [parsed.data] : [];
  });
