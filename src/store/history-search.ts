import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Reader } from "../contracts/store.ts";

/** SQLite reads on the daemon's one thread, so a search takes this many entries at a time. */
const SLICE = 2000;
const RECENT_SENDERS = 50;

export interface Condition {
  sql: string;
  params: string[];
}

/** The conversations in which someone said this. It reads every entry. */
export async function whereSaid(reader: Reader, search: string): Promise<Set<string>> {
  const said = contains("entry", search, ["text", "images"], ["text", "calls"]);
  const found = new Set<string>();
  for (let after: [string, number] | undefined = ["", 0]; after; await yieldToOthers()) {
    const slice = "FROM entries WHERE (transcript, seq) > (?, ?) ORDER BY transcript, seq";
    const rows = await reader.all<{ conversation: string }>(
      `SELECT DISTINCT conversation FROM (SELECT transcript, entry ${slice} LIMIT ${SLICE}) AS slice
       JOIN transcripts ON transcripts.id = slice.transcript WHERE ${said.sql}`,
      ...after,
      ...said.params,
    );
    for (const { conversation } of rows) found.add(conversation);
    const last: { transcript: string; seq: number } | undefined = await reader.get(
      `SELECT transcript, seq ${slice} LIMIT 1 OFFSET ${SLICE - 1}`,
      ...after,
    );
    after = last && [last.transcript, last.seq];
  }
  return found;
}

/** Whether the conversation in `column` has this in its id, a title or a recent sender's name. */
export function isNamed(column: string, search: string): Condition {
  const [id, title, sender] = [
    contains(column, search),
    contains("title", search),
    contains("caller", search, ["name", "role"]),
  ];
  const senders = `SELECT caller FROM inbox WHERE conversation = ${column} ORDER BY id DESC LIMIT ${RECENT_SENDERS}`;
  return {
    sql: `${id.sql} OR EXISTS (SELECT 1 FROM transcripts WHERE conversation = ${column} AND ${title.sql})
      OR EXISTS (SELECT 1 FROM (${senders}) AS senders WHERE ${sender.sql})`,
    params: [...id.params, ...title.params, ...sender.params],
  };
}

/**
 * SQLite folds only ASCII, so other letters are tried as typed, small, and with a capital first. Within JSON a value is
 * found between its own key and the next, so that "text" does not match every row.
 */
function contains(column: string, search: string, ...frames: [key: string, next: string][]): Condition {
  const small = search.toLowerCase();
  const spellings = [...new Set([search, small, small.replace(/^./u, (first) => first.toUpperCase())])];
  const params = spellings.flatMap((spelling) =>
    frames.length === 0
      ? `%${literal(spelling)}%`
      : frames.map(([key, next]) => `%"${key}":"%${literal(JSON.stringify(spelling).slice(1, -1))}%","${next}":%`),
  );
  return { sql: `(${params.map(() => `LOWER(${column}) LIKE LOWER(?) ESCAPE '!'`).join(" OR ")})`, params };
}

const literal = (text: string): string => text.replace(/[!%_]/g, "!$&");
