// Reading runs back, each reader only those that are theirs to see.
import { conversationId } from "../../contracts/message.ts";
import type { Reader } from "../../contracts/store.ts";
import type { Turn } from "../../contracts/turn.ts";
import { storable } from "../../kit/text.ts";
import type { Inquiry, Run, RunSummary } from "./types.ts";

const SUMMARY = "id, question, depth, state, stage, chat, sources, model_calls, started_at, finished_at";

/** A condition on `research_runs`. */
export interface Scope {
  sql: string;
  params: string[];
}

export const EVERYTHING: Scope = { sql: "TRUE", params: [] };

/** A group has what was asked in it. In private a person has their own, and an owner the dashboard's too. */
export function scopeOf({ caller, message }: Turn): Scope {
  if (!message.direct) return { sql: "chat = ?", params: [conversationId(message.from)] };
  return { sql: caller.role === "owner" ? "(caller = ? OR chat IS NULL)" : "caller = ?", params: [caller.id] };
}

/** Newest first. */
export const listRuns = (reader: Reader, { sql, params }: Scope, limit: number): Promise<RunSummary[]> =>
  reader.all(`SELECT ${SUMMARY} FROM research_runs WHERE ${sql} ORDER BY id DESC LIMIT ?`, ...params, limit);

export async function findRun(reader: Reader, { sql, params }: Scope, id: string): Promise<Run | undefined> {
  const row = await reader.get<RunSummary & { inquiry: string; report: string | null }>(
    `SELECT ${SUMMARY}, inquiry, report FROM research_runs WHERE id = ? AND ${sql}`,
    storable(id),
    ...params,
  );
  if (!row) return undefined;
  const { inquiry, ...summary } = row;
  const { bounds, questions, pages, findings }: Inquiry = JSON.parse(inquiry);
  return {
    ...summary,
    bounds,
    questions: questions.map(({ hits: _hits, ...question }) => question),
    pages: pages.map(({ text: _text, ...page }) => page),
    findings,
  };
}
