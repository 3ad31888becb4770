import type { Erasure } from "../../contracts/feature.ts";
import { holdLock, type Reader, type Tx } from "../../contracts/store.ts";
import type { Turn } from "../../contracts/turn.ts";

export const migrations = [
  `-- A conversation has at most one. turn is its queued or running turn, and the counts start again when it resumes.
   CREATE TABLE goals (
     conversation TEXT PRIMARY KEY,
     transcript TEXT NOT NULL,
     caller TEXT NOT NULL,
     text TEXT NOT NULL,
     state TEXT NOT NULL DEFAULT 'active',
     note TEXT NOT NULL DEFAULT '',
     turn TEXT,
     turns INTEGER NOT NULL DEFAULT 0,
     idle_turns INTEGER NOT NULL DEFAULT 0,
     seen TEXT NOT NULL DEFAULT '',
     tokens BIGINT NOT NULL DEFAULT 0,
     usd DOUBLE PRECISION NOT NULL DEFAULT 0
   );`,
];

export interface Goal {
  conversation: string;
  text: string;
  state: "active" | "paused" | "blocked" | "complete";
  /** Markdown: why it paused, or what the agent said when it ended it. */
  note: string;
  turn: string | null;
  turns: number;
  /** Turns begun since a tool call last brought anything new. */
  idle_turns: number;
  /** Digests of the latest tool calls with their results, with spaces between. */
  seen: string;
  tokens: number;
  usd: number;
}

/** The command and the end of a turn both act on the goal that they have read. */
export const lockGoal = (tx: Tx, conversation: string): Promise<void> => holdLock(tx, `goal ${conversation}`);

export const findGoal = (reader: Reader, conversation: string): Promise<Goal | undefined> =>
  reader.get("SELECT * FROM goals WHERE conversation = ?", conversation);

/** Nothing once the goal has been paused, resumed or dropped since this turn was queued. */
export const goalOf = (reader: Reader, conversation: string, turn: string): Promise<Goal | undefined> =>
  reader.get("SELECT * FROM goals WHERE conversation = ? AND turn = ?", conversation, turn);

/** Takes the place of the conversation's goal, with nothing used yet. */
export async function saveGoal(tx: Tx, { conversation, transcript, caller }: Turn, text: string): Promise<void> {
  await deleteGoal(tx, conversation);
  const sql = "INSERT INTO goals (conversation, transcript, caller, text) VALUES (?, ?, ?, ?)";
  await tx.run(sql, conversation, transcript, caller.id, text);
}

export async function countTurn(tx: Tx, conversation: string, turn: string): Promise<void> {
  const sql = "UPDATE goals SET turn = ?, turns = turns + 1, idle_turns = idle_turns + 1 WHERE conversation = ?";
  await tx.run(sql, turn, conversation);
}

/** No further turn follows. */
export async function halt(tx: Tx, { conversation, state, note }: Goal): Promise<void> {
  await tx.run("UPDATE goals SET state = ?, note = ?, turn = NULL WHERE conversation = ?", state, note, conversation);
}

export async function deleteGoal(tx: Tx, conversation: string): Promise<void> {
  await tx.run("DELETE FROM goals WHERE conversation = ?", conversation);
}

export async function erasePerson(tx: Tx, { user }: Erasure): Promise<void> {
  await tx.run("DELETE FROM goals WHERE caller = ?", user);
}

export async function eraseTranscript(tx: Tx, transcript: string): Promise<void> {
  await tx.run("DELETE FROM goals WHERE transcript = ?", transcript);
}
