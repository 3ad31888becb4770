import type { Utterance } from "../contracts/host.ts";
import type { Attachment } from "../contracts/message.ts";
import type { Json, Param, Reader, Tx } from "../contracts/store.ts";
import type { ToolCall, ToolOutput } from "../contracts/tool.ts";
import type { Distrust, Input, Turn } from "../contracts/turn.ts";

/** One thing that happened in a turn. Entries are only ever added. */
export type Entry =
  /** `name` is set in groups, where the model must know who is speaking. */
  | ({ type: "user"; user: string; name?: string } & Input)
  /** `model` made it, and is the only one that `replay` may go back to. `distrust` is that of the asides it read. */
  | { type: "assistant"; text: string; calls: ToolCall[]; model?: string; replay?: Json; distrust?: Distrust }
  /** Committed before a tool runs, or with no `call` before an outside agent does. */
  | { type: "started"; call?: string }
  /** `shown` is a digest of the call's `details`, as they were when a guard held it. */
  | { type: "waiting"; call: string; wait: string; expired: string; shown?: string }
  /** A guard's wait was answered with "proceed". */
  | { type: "cleared"; call: string }
  | ({ type: "result"; call: string; failed: boolean; images?: Attachment[] } & ToolOutput)
  /** Something that happened between turns. The model reads it ahead of the next message. */
  | { type: "note"; text: string }
  /** Stands for the entries up to `through`. */
  | { type: "summary"; text: string; through: number }
  /** The replay data of all earlier entries is no longer accepted. */
  | { type: "replay_refused" }
  /** The model refused this turn's content, so later prompts leave the turn out. */
  | { type: "discarded" };

export type Recorded = Entry & { seq: number; turn: string };

/** The newest entries that no summary covers, oldest first. */
export async function loadEntries(reader: Reader, transcript: string, limit: number): Promise<Recorded[]> {
  const rows = await reader.all<{ seq: number; turn: string; entry: string }>(
    `SELECT seq, turn, entry FROM entries
     WHERE transcript = ? AND seq > (SELECT summarised FROM transcripts WHERE id = ?) ORDER BY seq DESC LIMIT ?`,
    transcript,
    transcript,
    limit,
  );
  return rows.reverse().map(({ seq, turn, entry }) => Object.assign(JSON.parse(entry), { seq, turn }));
}

export async function saveEntry(tx: Tx, transcript: string, { seq, turn, ...entry }: Recorded): Promise<void> {
  const sql = "INSERT INTO entries (transcript, seq, turn, entry) VALUES (?, ?, ?, ?)";
  await tx.run(sql, transcript, seq, turn, JSON.stringify(entry));
  if (entry.type === "summary")
    await tx.run("UPDATE transcripts SET summarised = ? WHERE id = ?", entry.through, transcript);
}

/** For writers that hold no `Journal`. */
export async function appendEntry(tx: Tx, { transcript, id }: Turn, entry: Entry): Promise<void> {
  const last = await tx.get<{ seq: number | null }>(
    "SELECT MAX(seq) AS seq FROM entries WHERE transcript = ?",
    transcript,
  );
  await saveEntry(tx, transcript, { ...entry, turn: id, seq: (last?.seq ?? 0) + 1 });
}

/** How far back `saidIn` looks, since entries are not indexed by turn. */
const RECENT_ENTRIES = 2000;

export const said = (reader: Reader, transcript: string, after: number, upTo: number): Promise<Utterance[]> =>
  utterances(reader, "transcript = ? AND seq > ? AND seq <= ?", transcript, after, upTo);

export function saidIn(reader: Reader, { id, transcript }: Pick<Turn, "id" | "transcript">): Promise<Utterance[]> {
  const recent = `seq > (SELECT MAX(seq) FROM entries WHERE transcript = ?) - ${RECENT_ENTRIES}`;
  return utterances(reader, `transcript = ? AND turn = ? AND ${recent}`, transcript, id, transcript);
}

/**
 * Whether the turn that is ending, whose entries are the transcript's last, read untrusted content. paw cannot see what
 * an outside agent reads, so it may have.
 */
export async function wasExposed(reader: Reader, conversation: string, turn: string): Promise<boolean> {
  const found = await reader.get(
    `SELECT seq FROM conversations JOIN entries ON entries.transcript = conversations.transcript
     WHERE conversations.id = ? AND (entry LIKE '%"distrust":"%' OR entry = '{"type":"started"}') AND seq > COALESCE(
       (SELECT seq FROM entries WHERE transcript = conversations.transcript AND turn <> ? ORDER BY seq DESC LIMIT 1), 0)
     LIMIT 1`,
    conversation,
    turn,
  );
  return found !== undefined;
}

async function utterances(reader: Reader, where: string, ...params: Param[]): Promise<Utterance[]> {
  const sql = `SELECT seq, turn, entry FROM entries WHERE ${where} ORDER BY seq`;
  const rows = await reader.all<{ seq: number; turn: string; entry: string }>(sql, ...params);
  return rows.flatMap(({ seq, turn, entry: json }): Utterance[] => {
    const entry: Entry = JSON.parse(json);
    if (entry.type === "user") return [{ seq, turn, user: entry.user, text: entry.text, distrust: entry.distrust }];
    return entry.type === "assistant" && entry.text !== "" ? [{ seq, turn, text: entry.text }] : [];
  });
}
