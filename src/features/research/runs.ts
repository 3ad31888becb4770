// Carries a run along. A step's outcome, and the errands that follow from it, are one transaction.
import { conversationOf, type Mandate, type Report } from "../../contracts/errand.ts";
import { RefusedError } from "../../contracts/errors.ts";
import { conversationId, finalMessage } from "../../contracts/message.ts";
import { holdLock, type Tx } from "../../contracts/store.ts";
import { oneLine, plural, storable } from "../../kit/text.ts";
import { MINUTE } from "../../kit/time.ts";
import { renewMandate } from "../access/api.ts";
import { takeAnswer, takeFailure } from "./answers.ts";
import { dueSteps } from "./course.ts";
import { indexRun } from "./findings.ts";
import { workOf } from "./orders.ts";
import { adviceOn, boundsOf, OFF, obstacleFor } from "./readiness.ts";
import { composeReport } from "./report.ts";
import type { ResearchHost } from "./settings.ts";
import { type Attempt, attemptOf, refOf } from "./steps.ts";
import { DEADLINE_JOB, type Depth, FEATURE, type Inquiry, type State, sourcesOf } from "./types.ts";

const MALFORMED = "The model's answer was not in the form asked for.";

export interface Commission {
  mandate: Mandate;
  agent: string;
  model?: string;
  /** Who gets the report: the chat that asked, the turn that is parked on this wait, or only the dashboard. */
  to: "chat" | "dashboard" | { wait: string };
}

export interface Request extends Commission {
  id: string;
  question: string;
  depth: Depth;
}

/** A run that is going, and is locked. */
type Going = Commission & { id: string; inquiry: Inquiry };

export class Runs {
  constructor(private readonly host: ResearchHost) {}

  /** Throws `RefusedError`, before it changes anything, if the run cannot start. */
  async start(tx: Tx, { id, question: asked, depth, ...given }: Request): Promise<void> {
    const { config, redact } = this.host;
    const options = config.research;
    if (!options) throw new RefusedError(OFF, 409);
    const agent = options.agent ?? given.agent;
    const obstacle = obstacleFor(config, agent);
    if (obstacle) throw new RefusedError(obstacle, 409);
    await holdLock(tx, "research runs");
    if ((await tx.all("SELECT id FROM research_runs WHERE state = 'running'")).length >= options.concurrent_runs)
      throw new RefusedError(
        `Research is at its limit of ${plural(options.concurrent_runs, "run")} at once. Try again later.`,
        429,
      );

    const model = options.model ?? (agent === given.agent ? given.model : undefined);
    const commission = { ...given, agent, model };
    const [question, bounds] = [redact(storable(asked)), boundsOf(options, depth)];
    const learnt = { questions: [], pages: [], findings: [], unquoted: 0, troubles: [] };
    const inquiry: Inquiry = { question, depth, bounds, stage: "planning", round: 1, ...learnt };
    await tx.run(
      `INSERT INTO research_runs (id, caller, chat, state, stage, depth, max_model_calls, started_at, question, commission, inquiry)
       VALUES (?, ?, ?, 'running', 'planning', ?, ?, ?, ?, ?, '')`,
      id,
      given.mandate.caller.id,
      given.to === "dashboard" ? null : conversationId(given.mandate.from),
      depth,
      bounds.model_calls,
      Date.now(),
      question,
      JSON.stringify(commission),
    );
    const dueAt = Date.now() + Math.ceil(bounds.minutes * MINUTE);
    await this.host.queueJob(tx, { name: DEADLINE_JOB, lane: `${FEATURE}:${id}`, payload: id, dueAt });
    await this.#advance(tx, { ...commission, id, inquiry });
  }

  /** From the dashboard, so the chat that waits for the report is told. */
  async stop(tx: Tx, id: string): Promise<void> {
    const run = await lock(tx, id);
    if (run) await this.#abandon(tx, run, "The owner stopped your research.");
  }

  /** When its time is up, a run reports what it has. */
  expire(id: string): Promise<void> {
    return this.host.store.write(async (tx) => {
      const run = await this.#resume(tx, id);
      run?.inquiry.troubles.unshift(
        `The run was cut short at its limit of ${plural(run.inquiry.bounds.minutes, "minute")}.`,
      );
      if (run) await this.#finish(tx, run);
    });
  }

  async conclude(tx: Tx, { errand: { ref }, outcome, reply = "" }: Report): Promise<void> {
    const attempt = attemptOf(ref);
    const run = await this.#resume(tx, attempt.run);
    const step = await tx.get<{ in_doubt: number }>("DELETE FROM research_steps WHERE ref = ? RETURNING in_doubt", ref);
    if (!run || !step) return;
    if (outcome === "ignored") return this.#abandon(tx, run);

    const [answered, text] = [outcome === "answered", storable(reply)];
    if (answered && attempt.kind === "write") return this.#finish(tx, run, text);
    if (!answered || !takeAnswer(run.inquiry, attempt, text)) {
      // Searches and fetches only read, so one that broke off can be made again.
      if ((answered || step.in_doubt) && !attempt.again) return this.#queue(tx, run, { ...attempt, again: true });
      takeFailure(run.inquiry, attempt, answered ? MALFORMED : text);
      if (attempt.kind === "write") return this.#finish(tx, run);
    }
    await this.#advance(tx, run);
  }

  /** A run ends when research is switched off, nobody waits for it any more, or its caller has lost their role. */
  async #resume(tx: Tx, id: string): Promise<Going | undefined> {
    const run = await lock(tx, id);
    if (!run) return undefined;
    const { config, isWaiting } = this.host;
    const permitted = (await renewMandate(tx, config, run.mandate))?.caller.role === run.mandate.caller.role;
    const wanted = permitted && (typeof run.to === "string" || (await isWaiting(tx, run.to.wait)));
    if (wanted && config.research) return run;
    await this.#abandon(tx, run, wanted ? "Your research was stopped, because research was switched off." : undefined);
    return undefined;
  }

  async #advance(tx: Tx, run: Going): Promise<void> {
    const due = dueSteps(run.inquiry);
    if (due.length === 0) return this.#finish(tx, run);
    const rows = await tx.all<{ ref: string }>("SELECT ref FROM research_steps WHERE run = ?", run.id);
    const begun = rows.map(({ ref }) => attemptOf(ref));
    const waiting = due.filter((step) => !begun.some(({ kind, at }) => kind === step.kind && at === step.at));
    for (const step of waiting.slice(0, run.inquiry.bounds.concurrency - begun.length)) {
      await this.#queue(tx, run, { ...step, run: run.id, again: false });
    }
    await this.#save(tx, run);
  }

  async #queue(tx: Tx, { id, inquiry, mandate, agent, model }: Going, attempt: Attempt): Promise<void> {
    const { tainted, ...work } = workOf(inquiry, attempt);
    const ref = refOf(attempt);
    await tx.run("INSERT INTO research_steps (ref, run) VALUES (?, ?)", ref, id);
    await this.host.queueTurn(tx, {
      feature: FEATURE,
      ref,
      label: `the research into "${oneLine(inquiry.question, 60)}"`,
      mandate: { ...mandate, readOnly: true, tainted: tainted || (mandate.tainted && attempt.kind !== "fetch") },
      agent,
      model,
      ...work,
    });
  }

  async #finish(tx: Tx, run: Going, draft?: string): Promise<void> {
    const { config, redact } = this.host;
    const report = redact(composeReport(run.inquiry, draft, adviceOn(config)));
    const failed = run.inquiry.findings.length === 0;
    await this.#end(tx, run, failed ? "failed" : "done", report);
    await this.#tell(tx, run, report, failed);
  }

  /** `/stop` has its own reply, so a chat is told only if there is a `notice`. */
  async #abandon(tx: Tx, run: Going, notice?: string): Promise<void> {
    await this.#end(tx, run, "stopped", null);
    if (notice || run.to !== "chat") await this.#tell(tx, run, notice ?? "The research was stopped.", true);
  }

  async #tell(tx: Tx, { to, mandate }: Going, text: string, failed: boolean): Promise<void> {
    if (to === "chat") await this.host.send(tx, finalMessage(mandate.from, text));
    else if (to !== "dashboard") await this.host.resolveWait(tx, to.wait, { text, failed, distrust: "suspect" });
  }

  async #end(tx: Tx, run: Going, state: State, report: string | null): Promise<void> {
    const { id, inquiry } = run;
    for (const page of inquiry.pages) page.text = undefined;
    for (const question of inquiry.questions) question.hits = undefined;
    await this.#save(tx, run);
    const sql = "UPDATE research_runs SET state = ?, report = ?, finished_at = ? WHERE id = ?";
    await tx.run(sql, state, report, Date.now(), id);
    await indexRun(tx, id, inquiry);
    for (const { ref } of await tx.all<{ ref: string }>("DELETE FROM research_steps WHERE run = ? RETURNING ref", id)) {
      await this.host.stopTurn(tx, conversationOf({ feature: FEATURE, ref }), () => true);
    }
  }

  async #save(tx: Tx, { id, inquiry }: Going): Promise<void> {
    const sql = "UPDATE research_runs SET stage = ?, sources = ?, inquiry = ? WHERE id = ?";
    await tx.run(sql, inquiry.stage, sourcesOf(inquiry).length, JSON.stringify(inquiry), id);
    this.host.changed(tx);
  }
}

/** An update, for its lock: of two steps that end at once, the second must see the first. */
async function lock(tx: Tx, id: string): Promise<Going | undefined> {
  const row = await tx.get<{ commission: string; inquiry: string }>(
    "UPDATE research_runs SET stage = stage WHERE id = ? AND state = 'running' RETURNING commission, inquiry",
    id,
  );
  return row && { ...JSON.parse(row.commission), id, inquiry: JSON.parse(row.inquiry) };
}
