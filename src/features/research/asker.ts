// What the tools and the chat command do.
import type { Act } from "../../contracts/command.ts";
import { DeniedError } from "../../contracts/errors.ts";
import type { Tx } from "../../contracts/store.ts";
import { mandateOf, type Past, type ToolContext, type ToolOutput, type ToolResult } from "../../contracts/tool.ts";
import type { Turn } from "../../contracts/turn.ts";
import { newId } from "../../kit/id.ts";
import { escapeMarkdown, oneLine, plural } from "../../kit/text.ts";
import { MINUTE } from "../../kit/time.ts";
import { searchFindings } from "./findings.ts";
import { adviceOn, OFF } from "./readiness.ts";
import { findRun, listRuns, scopeOf } from "./records.ts";
import { type Commission, type Request, Runs } from "./runs.ts";
import type { ResearchHost } from "./settings.ts";
import { type Bounds, type Depth, MAX_QUESTION_LENGTH, type RunSummary } from "./types.ts";

const MAX_LISTED = 10;
const USAGE = "Send /research QUESTION for a quick report, or /research deep QUESTION for a thorough one.";

type Asked = Pick<Request, "id" | "question" | "depth">;

function sizeOf({ config }: ResearchHost, depth: Depth): Omit<Bounds, "concurrency"> {
  if (!config.research) throw new DeniedError(OFF);
  return config.research[depth];
}

async function start(
  host: ResearchHost,
  tx: Tx,
  asked: Asked,
  to: Commission["to"],
  turn: Turn,
  past?: Past,
): Promise<void> {
  const commission = { mandate: mandateOf(turn, past), agent: turn.agent, model: turn.preferences.model, to };
  await new Runs(host).start(tx, { ...asked, ...commission });
}

/** Nothing happens before the result's own transaction, so a call that a crash repeats starts one run. */
export function begin(host: ResearchHost, request: Omit<Asked, "id">, { turn, past }: ToolContext): ToolResult {
  const asked = { ...request, id: newId() };
  if (!turn.errand) {
    const started = `Research ${asked.id} has started. Its report will be posted in this chat: do not wait for it, or answer in its place.`;
    return {
      text: `${started} ${adviceOn(host.config) ?? ""}`.trim(),
      loads: ["research_findings"],
      commit: (tx) => start(host, tx, asked, "chat", turn, past),
    };
  }
  // Unattended work has its own way to whoever should hear of it, so it gets the report as the call's result.
  return {
    wait: {
      timeoutMs: Math.ceil(sizeOf(host, asked.depth).minutes + 1) * MINUTE,
      expired: "The research ran out of time.",
      commit: (tx, wait) => start(host, tx, asked, { wait }, turn, past),
    },
  };
}

export const command =
  (host: ResearchHost): Act =>
  async ({ argument, turn }, tx) => {
    // "Deep sea mining" is a question, so the word counts only in small letters.
    const [, word, question = ""] = argument.trim().match(/^(?:(?:--)?(quick|deep)(?::?\s+|$))?(.*)$/s) ?? [];
    if (question === "") {
      const runs = await listRuns(tx, scopeOf(turn), MAX_LISTED);
      return [USAGE, runs.map((run) => `- ${escapeMarkdown(headline(run))}`).join("\n")].join("\n\n").trim();
    }
    if (question.length > MAX_QUESTION_LENGTH) return `A question has at most ${MAX_QUESTION_LENGTH} characters.`;
    const [id, depth] = [newId(), word === "deep" ? "deep" : "quick"] as const;
    await start(host, tx, { id, question, depth }, "chat", turn);
    await host.conversations.note(tx, turn, `Research ${id} was started. The tool research_findings reads its report.`);
    const { questions, pages, model_calls, minutes } = sizeOf(host, depth);
    const bounds = `${plural(questions, "sub-question")}, ${plural(pages, "page")}, ${model_calls} model calls and ${plural(minutes, "minute")}`;
    const started = `Started ${depth} research, with at most ${bounds}. The report will come here, and /stop ends it.`;
    return `${started}\n\n${adviceOn(host.config) ?? ""}`.trim();
  };

const headline = ({ question, state, stage, sources }: RunSummary): string =>
  `${oneLine(question, 100)} (${state === "running" ? stage : state}, ${plural(sources, "source")})`;

/** A model wrote all of it after reading strangers' pages, so it is "suspect". */
export async function lookUp(
  { store }: ResearchHost,
  { query, id }: { query?: string; id?: string },
  turn: Turn,
): Promise<ToolOutput> {
  const scope = scopeOf(turn);
  if (id) {
    const run = await findRun(store, scope, id);
    if (!run) throw new Error("There is no such run here. With no arguments this lists them.");
    return { text: run.report ?? headline(run), distrust: "suspect" };
  }
  const lines = query
    ? (await searchFindings(store, scope, query)).map(
        ({ claim, standing, url, run }) => `- ${claim} (${standing}; ${url} ; run ${run})`,
      )
    : (await listRuns(store, scope, MAX_LISTED)).map((run) => `- ${run.id}: ${headline(run)}`);
  return lines.length > 0 ? { text: lines.join("\n"), distrust: "suspect" } : { text: "Nothing was found." };
}
