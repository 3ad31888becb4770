import type { Reader, Tx } from "../contracts/store.ts";
import type { Wait, WaitAnswer } from "../contracts/tool.ts";
import type { Turn } from "../contracts/turn.ts";
import { newId } from "../kit/id.ts";
import { sleep } from "../kit/time.ts";
import { type Lanes, TURNS } from "./lanes.ts";
import { recordStep } from "./steps.ts";

const POLL_MS = 250;
const OPEN = "answer IS NULL AND expires_at > ?";

/** Stores a wait and has it ask its question. Resolves to its id. */
export async function beginWait(
  tx: Tx,
  turn: Turn,
  wait: Wait,
  what: { tool: string; approval: boolean },
): Promise<string> {
  const id = newId();
  const until = Math.ceil(Date.now() + wait.timeoutMs);
  await recordStep(tx, turn.id, { type: "wait", ...what, until });
  await tx.run(
    "INSERT INTO waits (id, conversation, turn, expires_at, notice, respondent) VALUES (?, ?, ?, ?, ?, ?)",
    id,
    turn.conversation,
    turn.id,
    until,
    wait.notice ?? null,
    wait.respondent ?? null,
  );
  await wait.commit(tx, id);
  return id;
}

export async function isWaiting(reader: Reader, id: string): Promise<boolean> {
  return (await reader.get(`SELECT id FROM waits WHERE id = ? AND ${OPEN}`, id, Date.now())) !== undefined;
}

/** For a turn that cannot be parked. Also resolves when the signal aborts. */
export async function untilOver(reader: Reader, id: string, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && (await isWaiting(reader, id))) await sleep(POLL_MS, signal);
}

export async function expireWait(tx: Tx, id: string): Promise<void> {
  await tx.run("UPDATE waits SET expires_at = 0 WHERE id = ?", id);
}

/** What a conversation's current turn is waiting for, if anything. */
export function waitIn(
  reader: Reader,
  conversation: string,
): Promise<{ id: string; notice: string | null; respondent: string | null } | undefined> {
  return reader.get(
    `SELECT id, notice, respondent FROM waits WHERE conversation = ? AND ${OPEN}`,
    conversation,
    Date.now(),
  );
}

/** Stores the first answer that comes in time, and wakes the turn. */
export async function resolveWait(tx: Tx, lanes: Lanes, id: string, answer: WaitAnswer, by?: string): Promise<boolean> {
  const wait = await tx.get<{ conversation: string; turn: string }>(
    `UPDATE waits SET answer = ? WHERE id = ? AND ${OPEN} RETURNING conversation, turn`,
    JSON.stringify(answer),
    id,
    Date.now(),
  );
  if (!wait) return false;
  await recordStep(tx, wait.turn, { type: "answer", proceed: answer === "proceed", by });
  await lanes.reschedule(tx, { kind: TURNS, id: wait.conversation }, Date.now());
  return true;
}

/** Removes a wait that is over and gives its answer, if it had one. One that is still open gives its deadline. */
export async function takeWait(tx: Tx, id: string): Promise<{ answer?: WaitAnswer; openUntil?: number }> {
  const over = await tx.get<{ answer: string | null }>(
    "DELETE FROM waits WHERE id = ? AND (answer IS NOT NULL OR expires_at <= ?) RETURNING answer",
    id,
    Date.now(),
  );
  if (over) return { answer: over.answer === null ? undefined : JSON.parse(over.answer) };
  const open = await tx.get<{ expires_at: number }>("SELECT expires_at FROM waits WHERE id = ?", id);
  return { openUntil: open?.expires_at };
}

export async function dropWaits(tx: Tx, turn: string): Promise<void> {
  await tx.run("DELETE FROM waits WHERE turn = ?", turn);
}
