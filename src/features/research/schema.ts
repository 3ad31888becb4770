import type { Erasure } from "../../contracts/feature.ts";
import type { Migration, Tx } from "../../contracts/store.ts";

export const migrations: Migration[] = [
  `-- chat is the conversation that asked, and null for the dashboard.
  CREATE TABLE research_runs (
    id TEXT PRIMARY KEY,
    caller TEXT NOT NULL,
    chat TEXT,
    state TEXT NOT NULL,
    stage TEXT NOT NULL,
    depth TEXT NOT NULL,
    sources INTEGER NOT NULL DEFAULT 0,
    model_calls INTEGER NOT NULL DEFAULT 0,
    max_model_calls INTEGER NOT NULL,
    started_at BIGINT NOT NULL,
    finished_at BIGINT,
    question TEXT NOT NULL,
    commission TEXT NOT NULL,
    inquiry TEXT NOT NULL,
    report TEXT
  );
  CREATE INDEX research_runs_by_caller ON research_runs (caller, id);
  CREATE INDEX research_runs_by_chat ON research_runs (chat, id);
  CREATE INDEX research_runs_by_state ON research_runs (state);

  -- The errands that are under way.
  CREATE TABLE research_steps (
    ref TEXT PRIMARY KEY,
    run TEXT NOT NULL,
    model_calls INTEGER NOT NULL DEFAULT 0,
    in_doubt INTEGER NOT NULL DEFAULT 0
  );

  -- The words of each ended run's question and findings.
  CREATE TABLE research_terms (term TEXT NOT NULL, run TEXT NOT NULL, PRIMARY KEY (term, run));
  CREATE INDEX research_terms_by_run ON research_terms (run);`,
];

export async function eraseRuns(tx: Tx, column: "id" | "caller", value: string): Promise<void> {
  for (const table of ["research_terms", "research_steps"]) {
    await tx.run(`DELETE FROM ${table} WHERE run IN (SELECT id FROM research_runs WHERE ${column} = ?)`, value);
  }
  await tx.run(`DELETE FROM research_runs WHERE ${column} = ?`, value);
}

export const erasePerson = (tx: Tx, { user }: Erasure): Promise<void> => eraseRuns(tx, "caller", user);
