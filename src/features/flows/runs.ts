// Carries out what the executor says. A step's result, and the errands that follow from it, are one transaction.
import { conversationOf, type Report } from "../../contracts/errand.ts";
import { RefusedError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import { holdLock, type Tx } from "../../contracts/store.ts";
import { errorMessage } from "../../kit/errors.ts";
import { newId } from "../../kit/id.ts";
import { storable } from "../../kit/text.ts";
import { backoff, SECOND } from "../../kit/time.ts";
import { renewMandate } from "../access/api.ts";
import { type Step, step } from "./executor.ts";
import { failure, type Stored, type Task, withinLimit } from "./ledger.ts";
import type { Result } from "./nodes.ts";
import {
  type Attempt,
  attemptOf,
  type Commission,
  changeStep,
  lockRun,
  refOf,
  type StepRow,
  storedOf,
} from "./records.ts";
import { timeoutMs } from "./schema.ts";
import { ALARM_JOB, FEATURE, LIMITS } from "./types.ts";

const MAX_REST_MS = 30 * SECOND;
const NOT_AGAIN = "It may have had effects, so it was not tried again.";

/** A run that is going, and is locked. */
type Going = Commission & { id: string };

export type Alarm = Attempt & { why: "rested" | "late" };

const nameOf = ({ bundle }: Commission): string => bundle[0]?.[0] ?? "";

const conversationFor = (attempt: Attempt): string => conversationOf({ feature: FEATURE, ref: refOf(attempt) });

export class Runs {
  constructor(private readonly host: Host) {}

  async start(tx: Tx, given: Commission): Promise<string> {
    await holdLock(tx, "flow runs");
    const going = await tx.all("SELECT id FROM flow_runs WHERE finished_at IS NULL");
    if (going.length >= LIMITS.runs)
      throw new RefusedError(`${LIMITS.runs} flows are running. Wait, or stop one.`, 429);
    const commission = { ...given, input: { ...given.input, text: this.host.redact(storable(given.input.text)) } };
    const id = newId();
    await tx.run(
      "INSERT INTO flow_runs (id, flow, state, caller, commission, started_at) VALUES (?, ?, 'running', ?, ?, ?)",
      id,
      nameOf(commission),
      commission.mandate.caller.id,
      JSON.stringify(commission),
      Date.now(),
    );
    await this.#advance(tx, { ...commission, id });
    return id;
  }

  async stop(tx: Tx, id: string): Promise<void> {
    const commission = await lockRun(tx, id);
    if (commission) await this.#end(tx, { ...commission, id }, "stopped");
  }

  async conclude(tx: Tx, report: Report): Promise<void> {
    const attempt = attemptOf(report.errand.ref);
    const run = await this.#resume(tx, attempt.run);
    const row = run && (await changeStep(tx, attempt, "state = state"));
    if (!run || !row) return;
    if (report.outcome === "ignored" && row.state !== "late") return this.#end(tx, run, "stopped");

    const task: Task = JSON.parse(row.task);
    let text =
      row.state === "late" ? `It took longer than ${timeoutMs(task.timeout ?? 0) / SECOND} s.` : (report.reply ?? "");
    if (report.outcome !== "answered" && attempt.attempt <= (task.retries ?? 0)) {
      if (row.effects === "open" || row.effects === "delegated") text = `${text}\n${NOT_AGAIN}`;
      else if (!wasRefused(task, row)) {
        await changeStep(tx, attempt, "state = 'resting'");
        return this.#setAlarm(tx, { ...attempt, why: "rested" }, backoff(attempt.attempt, SECOND / 2, MAX_REST_MS));
      }
    }
    const state = report.outcome === "answered" ? "done" : "failed";
    await save(
      tx,
      run.id,
      task.key,
      withinLimit({ state, text: storable(text), untrusted: task.untrusted || report.tainted }),
    );
    await this.#advance(tx, run);
  }

  /** It may ring twice, or for an attempt that is long over. */
  async ring(tx: Tx, { why, ...attempt }: Alarm): Promise<void> {
    const run = await this.#resume(tx, attempt.run);
    if (!run) return;
    if (why === "late") {
      const late = await changeStep(tx, attempt, "state = 'late'", "state = 'running'");
      if (late) await this.host.stopTurn(tx, conversationFor(attempt), () => true);
      return;
    }
    const row = await changeStep(tx, attempt, "state = state", "state = 'resting'");
    if (row) await this.#queue(tx, run, JSON.parse(row.task), attempt.attempt + 1);
  }

  /** A run is stopped when nobody waits for it any more, or its caller has lost their access. */
  async #resume(tx: Tx, id: string): Promise<Going | undefined> {
    const commission = await lockRun(tx, id);
    if (!commission) return undefined;
    const mandate = await renewMandate(tx, this.host.config, commission.mandate);
    const wanted = !commission.wait || (await this.host.isWaiting(tx, commission.wait));
    if (wanted && mandate?.caller.role === commission.mandate.caller.role) return { ...commission, id };
    await this.#end(tx, { ...commission, id }, "stopped");
    return undefined;
  }

  async #advance(tx: Tx, run: Going): Promise<void> {
    const { settled, start, end } = stepOrFail(run, await storedOf(tx, run.id));
    for (const [key, result] of settled) await save(tx, run.id, key, result);
    for (const task of start) await this.#queue(tx, run, task, 1);
    if (end) await this.#end(tx, run, withinLimit(end));
    else this.host.changed(tx);
  }

  async #queue(tx: Tx, run: Going, task: Task, number: number): Promise<void> {
    const { key, work, timeout } = task;
    const attempt = { run: run.id, attempt: number, key };
    const label = `${key} in the flow ${nameOf(run)}`;
    const order =
      "call" in work
        ? { agent: run.agent, text: `The step ${label} calls ${work.call.name}.`, call: work.call }
        : { agent: work.agent ?? run.agent, text: work.prompt, model: work.model };
    // An agent with no model of paw's is an outside one, which acts without paw's tools.
    const outside = "prompt" in work && !this.host.config.agents[order.agent]?.model && !work.model;
    await tx.run(
      `INSERT INTO flow_steps (run, key, state, attempt, task, effects) VALUES (?, ?, 'running', ?, ?, ?)
       ON CONFLICT (run, key) DO UPDATE SET state = 'running', attempt = excluded.attempt, effects = excluded.effects`,
      run.id,
      key,
      number,
      JSON.stringify(task),
      outside ? "open" : null,
    );
    const mandate = { ...run.mandate, tainted: work.tainted };
    await this.host.queueTurn(tx, { feature: FEATURE, ref: refOf(attempt), label, mandate, verbatim: true, ...order });
    if (timeout) await this.#setAlarm(tx, { ...attempt, why: "late" }, timeoutMs(timeout));
  }

  #setAlarm(tx: Tx, alarm: Alarm, ms: number): Promise<void> {
    const lane = `${FEATURE}:${alarm.why}:${refOf(alarm)}`;
    return this.host.queueJob(tx, { name: ALARM_JOB, lane, payload: alarm, dueAt: Date.now() + ms });
  }

  async #end(tx: Tx, run: Going, end: Result | "stopped"): Promise<void> {
    const result = end === "stopped" ? failure("It was stopped.") : end;
    const state = end === "stopped" ? end : end.state;
    const text = this.host.redact(result.text);
    await tx.run(
      "UPDATE flow_runs SET state = ?, result = ?, finished_at = ? WHERE id = ?",
      state,
      text,
      Date.now(),
      run.id,
    );
    const unfinished = await tx.all<Attempt>(
      "UPDATE flow_steps SET state = 'over', task = NULL WHERE run = ? AND state <> 'over' RETURNING run, attempt, key",
      run.id,
    );
    for (const attempt of unfinished) await this.host.stopTurn(tx, conversationFor(attempt), () => true);
    if (run.wait) {
      const failed = state !== "done";
      const answer = { text: failed ? `The flow ${nameOf(run)} did not finish. ${text}` : text, failed };
      await this.host.resolveWait(tx, run.wait, { ...answer, distrust: result.untrusted ? "suspect" : undefined });
    }
    this.host.changed(tx);
  }
}

/** The policy or an owner said no, or the arguments are wrong. Asking again would change none of that. */
const wasRefused = ({ work }: Task, { state, effects }: StepRow): boolean =>
  "call" in work && effects === null && state !== "late";

/** A throw would undo the errand's own conclusion, again and again. */
function stepOrFail(run: Going, stored: Stored): Pick<Step, "settled" | "start" | "end"> {
  try {
    return step(run, stored);
  } catch (error) {
    return { settled: new Map(), start: [], end: failure(errorMessage(error)) };
  }
}

function save(tx: Tx, run: string, key: string, result: Result): Promise<number> {
  return tx.run(
    `INSERT INTO flow_steps (run, key, state, result) VALUES (?, ?, 'over', ?)
     ON CONFLICT (run, key) DO UPDATE SET state = 'over', task = NULL, result = excluded.result`,
    run,
    key,
    JSON.stringify(result),
  );
}
