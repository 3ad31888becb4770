import type { Mandate } from "../../contracts/errand.ts";
import type { Erasure } from "../../contracts/feature.ts";
import type { Param, Reader, Tx } from "../../contracts/store.ts";
import type { Turn } from "../../contracts/turn.ts";

export const migrations = [
  `-- conversation, transcript, parent_agent and parent_model are those of the turn that started it.
   -- root is the turn that began the whole tree. wait is the latest wait for its report.
   CREATE TABLE sub_agents (
     id TEXT PRIMARY KEY,
     root TEXT NOT NULL,
     conversation TEXT NOT NULL,
     transcript TEXT NOT NULL,
     caller TEXT NOT NULL,
     mandate TEXT NOT NULL,
     parent_agent TEXT NOT NULL,
     parent_model TEXT,
     agent TEXT NOT NULL,
     task TEXT NOT NULL,
     started_at BIGINT NOT NULL,
     tainted INTEGER NOT NULL,
     state TEXT NOT NULL DEFAULT 'running',
     calls INTEGER NOT NULL DEFAULT 0,
     report TEXT NOT NULL DEFAULT '',
     wait TEXT,
     collected INTEGER NOT NULL DEFAULT 0
   );
   CREATE INDEX sub_agents_by_root ON sub_agents (root);
   CREATE INDEX sub_agents_by_conversation ON sub_agents (conversation, started_at);
   CREATE INDEX sub_agents_by_wait ON sub_agents (wait);`,
];

export const MAX_LISTED = 30;

export type State = "running" | "done" | "failed" | "stopped" | "out of time";

export interface NewChild {
  id: string;
  root: string;
  agent: string;
  /** Only its start, for lists. */
  task: string;
  mandate: Mandate;
}

export interface Child extends Omit<NewChild, "mandate"> {
  conversation: string;
  /** JSON. */
  mandate: string;
  parent_agent: string;
  parent_model: string | null;
  started_at: number;
  tainted: number;
  state: State;
  /** The tool calls that it has begun. */
  calls: number;
  report: string;
  wait: string | null;
  /** Its parent has had the report, or does not want it. */
  collected: number;
}

export async function saveChild(tx: Tx, { id, root, agent, task, mandate }: NewChild, parent: Turn): Promise<void> {
  await tx.run(
    `INSERT INTO sub_agents
       (id, root, conversation, transcript, caller, mandate, parent_agent, parent_model, agent, task, started_at, tainted)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    id,
    root,
    parent.conversation,
    parent.transcript,
    parent.caller.id,
    JSON.stringify(mandate),
    parent.agent,
    parent.preferences.model ?? null,
    agent,
    task,
    Date.now(),
    Number(mandate.tainted),
  );
}

export const findChild = (reader: Reader, id: string): Promise<Child | undefined> =>
  reader.get("SELECT * FROM sub_agents WHERE id = ?", id);

/** Only the person who started a sub-agent sees it, and only where they did. */
export function childrenOf(reader: Reader, turn: Turn, condition = "TRUE", ...params: Param[]): Promise<Child[]> {
  return reader.all(
    `SELECT * FROM (
       SELECT * FROM sub_agents WHERE conversation = ? AND caller = ? AND ${condition}
       ORDER BY CASE state WHEN 'running' THEN 0 ELSE 1 END, started_at DESC LIMIT ${MAX_LISTED}
     ) AS newest ORDER BY started_at`,
    turn.conversation,
    turn.caller.id,
    ...params,
  );
}

export async function treeSize(reader: Reader, root: string): Promise<number> {
  return (await reader.get<{ n: number }>("SELECT COUNT(*) AS n FROM sub_agents WHERE root = ?", root))?.n ?? 0;
}

export async function markCollected(tx: Tx, id: string): Promise<void> {
  await tx.run("UPDATE sub_agents SET collected = 1 WHERE id = ?", id);
}

export async function prune(tx: Tx, before: number): Promise<void> {
  await tx.run("DELETE FROM sub_agents WHERE started_at < ? AND state <> 'running'", before);
}

export async function erasePerson(tx: Tx, { user }: Erasure): Promise<void> {
  await tx.run("DELETE FROM sub_agents WHERE caller = ?", user);
}

export async function eraseTranscript(tx: Tx, transcript: string): Promise<void> {
  await tx.run("DELETE FROM sub_agents WHERE transcript = ?", transcript);
}
