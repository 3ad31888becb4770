import { OWN_CONVERSATION } from "../contracts/errand.ts";
import type {
  ConversationPage,
  ConversationQuery,
  ConversationSummary,
  HistoryLine,
  HistoryPage,
  HistoryQuery,
  HistoryReaders,
} from "../contracts/history.ts";
import type { Reader } from "../contracts/store.ts";
import { timeOf } from "../kit/id.ts";
import { oneLine, storable } from "../kit/text.ts";
import { isNamed, whereSaid } from "./history-search.ts";
import { newestReceived } from "./inbox.ts";
import { laneState, TURNS } from "./lanes.ts";
import type { Entry } from "./transcript.ts";

type Redact = (text: string) => string;

const PREVIEW_LENGTH = 160;
const MAX_SEARCHED = 100_000;
const SHOWN = ["user", "assistant", "result", "note", "summary"].map((type) => `entry LIKE '{"type":"${type}"%'`);

/** Steps from one conversation to the next in the index, where GROUP BY would read every message. */
const newestIn = (table: string): string => `
  SELECT * FROM (
    WITH RECURSIVE step (name) AS (
      SELECT MIN(conversation) FROM ${table}
      UNION ALL SELECT (SELECT MIN(conversation) FROM ${table} WHERE conversation > name) FROM step WHERE name IS NOT NULL)
    SELECT name AS conversation, (SELECT MAX(id) FROM ${table} WHERE conversation = name) AS mark
    FROM step WHERE name IS NOT NULL) AS in_${table}`;

/** Ids sort by time, so the highest one that a conversation has anywhere says when it was last active. */
const ACTIVITY = `${newestIn("inbox")} UNION ALL ${newestIn("outbox")}
  UNION ALL SELECT id, COALESCE(
    (SELECT turn FROM entries WHERE transcript = conversations.transcript ORDER BY seq DESC LIMIT 1), transcript)
  FROM conversations`;

/** A secret may have been added since the text was stored, so it is redacted again. */
export const historyReaders = (redact: Redact): HistoryReaders => ({
  list: (reader, query) => list(reader, query, redact),
  history: (reader, conversation, query) => history(reader, conversation, query, redact),
});

async function list(reader: Reader, query: ConversationQuery, redact: Redact): Promise<ConversationPage> {
  const { limit, before, search, errands } = query;
  const wanted = search ? storable(search) : undefined;
  const named = wanted ? isNamed("known.id", wanted) : { sql: "TRUE", params: [] };
  const said = wanted ? await whereSaid(reader, wanted) : undefined;
  const known = await reader.all<{ id: string; latest: string; named: number | boolean }>(
    `SELECT id, latest, (${named.sql}) AS named FROM (
       SELECT conversation AS id, MAX(mark) AS latest FROM (${ACTIVITY}) AS marks GROUP BY conversation) AS known
     WHERE id ${errands ? "" : "NOT"} LIKE '${OWN_CONVERSATION}%' AND ${before ? "latest < ?" : "TRUE"}
     ORDER BY latest DESC LIMIT ?`,
    ...named.params,
    ...(before ? [storable(before)] : []),
    wanted ? MAX_SEARCHED : limit + 1,
  );
  const rows = known.filter((row) => row.named || said?.has(row.id));
  const conversations: ConversationSummary[] = [];
  for (const { id, latest } of rows.slice(0, limit)) {
    conversations.push({ id, active_at: timeOf(latest), ...(await glance(reader, id, redact)) });
  }
  return { conversations, next: rows.length > limit ? rows[limit - 1]?.latest : undefined };
}

async function glance(
  reader: Reader,
  id: string,
  redact: Redact,
): Promise<Omit<ConversationSummary, "id" | "active_at">> {
  const line = (text: string): string => oneLine(redact(text), PREVIEW_LENGTH);
  const [last] = await newestReceived(reader, id, 1);
  const current = await reader.get<{ title: string | null }>(
    "SELECT title FROM transcripts WHERE id = (SELECT transcript FROM conversations WHERE id = ?)",
    id,
  );
  return {
    title: current?.title ? line(current.title) : undefined,
    sender: last?.message.sender.name ? line(last.message.sender.name) : undefined,
    preview: line(last?.message.text ?? ""),
    unfinished: (await laneState(reader, { kind: TURNS, id })).backlog,
  };
}

async function history(
  reader: Reader,
  conversation: string,
  { limit, before = Number.MAX_SAFE_INTEGER, transcript: wanted }: HistoryQuery,
  redact: Redact,
): Promise<HistoryPage | undefined> {
  const found = await reader.get<{ id: string; number: number; title: string | null; open: string; chosen: string }>(
    `SELECT transcripts.id, number, title, transcript AS open, preferences AS chosen
     FROM conversations JOIN transcripts ON conversation = conversations.id
     WHERE conversations.id = ? AND ${wanted === undefined ? "transcripts.id = transcript" : "number = ?"}`,
    storable(conversation),
    ...(wanted === undefined ? [] : [wanted]),
  );
  if (!found) return undefined;
  const { id, number, title, open, chosen } = found;
  const rows = await reader.all<{ seq: number; turn: string; entry: string }>(
    `SELECT seq, turn, entry FROM entries WHERE transcript = ? AND seq < ? AND (${SHOWN.join(" OR ")})
     ORDER BY seq DESC LIMIT ?`,
    id,
    before,
    limit + 1,
  );
  const page = rows.slice(0, limit).reverse();
  return {
    transcript: { id, number, title: title === null ? undefined : redact(title), current: id === open },
    preferences: JSON.parse(chosen),
    lines: page.flatMap(({ seq, turn, entry }) => lineOf(JSON.parse(entry), seq, turn, redact) ?? []),
    next: rows.length > limit ? page[0]?.seq : undefined,
  };
}

function lineOf(entry: Entry, seq: number, turn: string, redact: Redact): HistoryLine | undefined {
  if (!("text" in entry)) return undefined;
  const line = { seq, turn, at: timeOf(turn), text: redact(entry.text) };
  const { type } = entry;
  switch (type) {
    case "user":
      return { ...line, type, user: entry.user, name: entry.name && redact(entry.name), images: entry.images.length };
    case "assistant": {
      const calls = entry.calls.map(({ id, name, arguments: input }) => ({ id, name, arguments: redact(input) }));
      return { ...line, type, model: entry.model, calls };
    }
    case "result":
      return { ...line, type, call: entry.call, failed: entry.failed };
    default:
      return { ...line, type };
  }
}
