import * as z from "zod";
import type { Param, Reader } from "../../contracts/store.ts";
import { idAt } from "../../kit/id.ts";
import { describeIssues } from "../../kit/parse.ts";
import { DAY } from "../../kit/time.ts";
import { type AuditPage, KINDS, type Recorded } from "./types.ts";

export const MAX_PAGE = 1000;
/** Later times would need a longer id. */
const LATEST = Date.UTC(5000);

const words = z.string().regex(/^\P{Cc}{1,300}$/u, "must be 1 to 300 characters, on one line");

/** A day stands for its start in UTC, plus `intoDay`. */
const moment = (intoDay: number): z.ZodType<number> =>
  z
    .union(
      [
        z.iso.date().transform((day) => Date.parse(day) + intoDay),
        z.iso.datetime({ offset: true }).transform(Date.parse),
      ],
      "must be a day such as 2026-03-01, or a time such as 2026-03-01T09:00:00Z",
    )
    .transform((ms) => Math.min(ms, LATEST));

const Filter = z.object({
  kind: z.enum(KINDS).optional(),
  actor: words.optional(),
  search: words.optional(),
  since: moment(0).optional(),
  until: moment(DAY).optional(),
  before: words.optional(),
  limit: z.coerce.number("must be a number").int().min(1).max(MAX_PAGE).default(50),
});
export type Filter = z.output<typeof Filter>;

/** The filter, or else what is wrong with it. An empty value filters nothing. */
export function parseFilter(values: Record<string, unknown>): Filter | string {
  const { data, error } = Filter.safeParse(Object.fromEntries(Object.entries(values).filter(([_, value]) => value)));
  return data ?? describeIssues(error);
}

const SEARCHED = ["action", "subject", "actor", "agent", "conversation", "turn", "detail"].join(" || ' ' || ");

export async function readPage(reader: Reader, filter: Filter): Promise<AuditPage> {
  const { kind, actor, search, since, until, before, limit } = filter;
  const conditions: [string, Param | undefined][] = [
    ["id >= ?", idAt(since ?? 0)],
    ["id < ?", [before, idAt(until ?? LATEST)].sort()[0]],
    ["kind = ?", kind],
    ["actor = ?", actor],
    [`LOWER(${SEARCHED}) LIKE LOWER(?) ESCAPE '!'`, search && `%${search.replace(/[!%_]/g, "!$&")}%`],
  ];
  const used = conditions.flatMap(([sql, param]) => (param === undefined ? [] : [{ sql, param }]));
  const rows = await reader.all<Recorded>(
    `SELECT * FROM audit WHERE ${used.map(({ sql }) => sql).join(" AND ")} ORDER BY id DESC LIMIT ?`,
    ...used.map(({ param }) => param),
    limit + 1,
  );
  const entries = rows.slice(0, limit);
  return { entries, next: (rows.length > limit && entries.at(-1)?.id) || null };
}
