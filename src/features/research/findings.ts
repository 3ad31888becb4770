// An index of words names a bounded number of runs, and only their findings are read and ranked.
import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Reader, Tx } from "../../contracts/store.ts";
import { isFiller, wordsIn } from "../memory/api.ts";
import { findRun, type Scope } from "./records.ts";
import { addressOf, type Finding, type Inquiry, type Match, sourcesOf, standingOf } from "./types.ts";

const MAX_WORDS = 12;
/** Each word names its newest runs. */
const RUNS_PER_WORD = 200;
const MAX_RUNS_READ = 12;
const MAX_MATCHES = 20;
/** A word of the run's question counts for this much of one in the finding itself. */
const QUESTION_WEIGHT = 0.3;
const TERMS_AT_ONCE = 200;

const termsIn = (text: string): Set<string> => new Set(wordsIn(text).filter((word) => !isFiller(word)));
const textOf = ({ claim, quote }: Finding): string => `${claim} ${quote}`;

export async function indexRun(tx: Tx, run: string, { question, findings }: Inquiry): Promise<void> {
  const terms = findings.length > 0 ? [...termsIn([question, ...findings.map(textOf)].join(" "))] : [];
  // The last batch is filled up with repeats, so that there is one statement to prepare.
  const values = Array(TERMS_AT_ONCE).fill("(?, ?)").join(", ");
  for (let from = 0; from < terms.length; from += TERMS_AT_ONCE) {
    const rows = Array.from({ length: TERMS_AT_ONCE }, (_, at) => [terms[from + at] ?? terms[0] ?? "", run]);
    await tx.run(`INSERT INTO research_terms (term, run) VALUES ${values} ON CONFLICT DO NOTHING`, ...rows.flat());
  }
}

/** Best first. A rare word counts for more. */
export async function searchFindings(reader: Reader, scope: Scope, query: string): Promise<Match[]> {
  const [weights, runs] = [new Map<string, number>(), new Map<string, number>()];
  for (const term of [...termsIn(query)].slice(0, MAX_WORDS)) {
    const rows = await reader.all<{ run: string }>(
      `SELECT run FROM research_terms JOIN research_runs ON id = run
       WHERE term = ? AND ${scope.sql} ORDER BY run DESC LIMIT ${RUNS_PER_WORD}`,
      term,
      ...scope.params,
    );
    const weight = Math.log(1 + RUNS_PER_WORD / (1 + rows.length));
    weights.set(term, weight);
    for (const { run } of rows) runs.set(run, (runs.get(run) ?? 0) + weight);
  }
  const weigh = (text: string): number => [...termsIn(text)].reduce((sum, term) => sum + (weights.get(term) ?? 0), 0);

  const scored: [number, Match][] = [];
  for (const [id] of [...runs].sort(([, a], [, b]) => b - a).slice(0, MAX_RUNS_READ)) {
    await yieldToOthers();
    const run = await findRun(reader, scope, id);
    if (!run) continue;
    const [sources, base] = [sourcesOf(run), QUESTION_WEIGHT * weigh(run.question)];
    for (const finding of run.findings) {
      const [source, score] = [sources[finding.source - 1], base + weigh(textOf(finding))];
      if (!source || score === 0) continue;
      const found = {
        claim: finding.claim,
        standing: standingOf(finding),
        url: addressOf(source),
        title: source.title,
      };
      scored.push([score, { run: id, question: run.question, ...found }]);
    }
  }
  return scored
    .sort(([a], [b]) => b - a)
    .slice(0, MAX_MATCHES)
    .map(([, match]) => match);
}
