import type { MessageBus } from "../bus/message-bus.ts";
import type { LentTools, Model, Purchase, StepRequest, Usage } from "../contracts/backend.ts";
import type { AgentConfig, Config } from "../contracts/config.ts";
import { BackendError, DeniedError } from "../contracts/errors.ts";
import type { Action, MeteredCall } from "../contracts/feature.ts";
import type { Registry } from "../contracts/registry.ts";
import type { Store, Tx } from "../contracts/store.ts";
import type { Fallback, TurnStep } from "../contracts/trace.ts";
import { type Turn, where } from "../contracts/turn.ts";
import { errorMessage } from "../kit/errors.ts";
import { oneLine } from "../kit/text.ts";
import { abortable, deferred, MINUTE, SECOND, TimeoutError, withDeadline } from "../kit/time.ts";
import { MAX_STEP_TEXT, recordStep } from "../store/steps.ts";
import { Answer } from "./answer.ts";
import type { Backends } from "./backends.ts";
import { consultGuards, watched } from "./guard.ts";
import { textTokens } from "./history.ts";
import type { OwnToolDesk } from "./own-tools.ts";
import type { Prompt } from "./prompt.ts";

/** An outside agent is silent while one of its tools runs. */
const OWN_TOOLS_SILENCE_MS = 15 * MINUTE;

const NOTHING_USED = { usage: { input: 0, cached: 0, output: 0 }, estimated: false };

export interface Question {
  turn: Turn;
  agent: AgentConfig;
  signal: AbortSignal;
  /** The prompt, fitted to this model. */
  prompt(model: Model | undefined): Promise<Prompt>;
  /** Gets the whole answer so far. It starts again from "" with each attempt. */
  onText?(text: string): void;
  /** Awaited before a step that recovery must not repeat. */
  beforeEffects?(): Promise<void>;
  ownTools?: OwnToolDesk;
  lent?: LentTools;
  /** Why this model is asked in place of another. */
  fallback?: Fallback;
  /** Spares the metering a commit of its own. Resolves to whether the change was stored. */
  shareCommit?(change: (tx: Tx) => Promise<void>): Promise<boolean>;
}

type Asking = Pick<Question, "turn" | "signal" | "shareCommit" | "fallback" | "onText">;

interface Attempt {
  startedAt: number;
  error?: unknown;
}

const failureOf = (error: unknown): MeteredCall["failure"] =>
  error instanceof DeniedError ? "denied" : error instanceof BackendError ? error.kind : "unavailable";

/** One attempt at one model: guarded before, kept to its deadlines, and metered after. */
export class ModelCaller {
  #metered: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly limits: Config["limits"],
    private readonly backends: Backends,
    private readonly registry: Registry,
    private readonly store: Store,
    private readonly bus: MessageBus,
  ) {}

  async call(question: Question, model: Model | undefined): Promise<Answer> {
    const { turn, agent, signal } = question;
    const { backend } = agent;
    const { tokens, ...prompt } = await question.prompt(model);
    const permit = question.ownTools?.permit ?? (async () => false);
    const request = { ...prompt, turn, agent: { ...agent }, model, think: turn.preferences.think, permit };
    const answer = new Answer(model?.id);
    const { promise: settled, resolve: settle } = deferred();
    let progress: "guarded" | "begun" | "whole" = "guarded";
    let billable = true;
    const attempt: Attempt = { startedAt: Date.now() };
    let failure: MeteredCall["failure"];
    try {
      await this.#clear({ type: "model", backend, model, inputTokens: tokens, settled }, question);
      progress = "begun";
      await this.#stream(request, question, answer);
      progress = "whole";
      if (answer.text.trim() !== "" || answer.calls.length > 0) return answer;
      throw new BackendError(
        "invalid",
        answer.truncated ? "the output limit was reached before any answer" : "the answer was empty",
      );
    } catch (error) {
      // A call that was refused costs nothing. One that was abandoned may have been billed all the same.
      const abandoned = progress === "begun" && (signal.aborted || error instanceof TimeoutError);
      billable = abandoned || answer.estimatedOutput > 0 || answer.usage !== undefined;
      failure = signal.aborted ? "stopped" : failureOf(error);
      attempt.error = error;
      throw error;
    } finally {
      const used = billable ? answer.used(tokens, progress === "whole") : NOTHING_USED;
      this.#record({ backend, model, billable, failure, ...used }, attempt, question, settle);
    }
  }

  embed(asking: Asking, backend: string, model: Model, texts: string[]): Promise<number[][]> {
    const usageOf = (input: number): Usage => ({ input, cached: 0, output: 0 });
    return this.spend(asking, backend, {
      model,
      expected: usageOf(textTokens(texts.join(""))),
      call: async (signal) => {
        const loaded = await this.backends.get(backend);
        const { vectors, tokens } = await withDeadline(this.limits.first_chunk_seconds * SECOND, signal, (limited) => {
          if (!loaded.embed) throw new BackendError("setup", `${backend} makes no embeddings`);
          return loaded.embed(model, texts, limited);
        });
        return { value: vectors, usage: tokens === undefined ? undefined : usageOf(tokens) };
      },
    });
  }

  async spend<T>(asking: Asking, backend: string, { model, expected, call }: Purchase<T>): Promise<T> {
    const { signal } = asking;
    const { promise: settled, resolve: settle } = deferred();
    let [begun, billable] = [false, true];
    const attempt: Attempt = { startedAt: Date.now() };
    let [usage, failure]: [Usage?, MeteredCall["failure"]?] = [];
    try {
      await this.#clear({ type: "model", backend, model, inputTokens: expected.input, settled }, asking);
      begun = true;
      const answer = await call(signal);
      usage = answer.usage;
      return answer.value;
    } catch (error) {
      billable = begun && !(error instanceof BackendError);
      failure = signal.aborted ? "stopped" : failureOf(error);
      attempt.error = error;
      throw error;
    } finally {
      const used = { usage: usage ?? expected, estimated: usage === undefined };
      this.#record({ backend, model, billable, failure, ...(billable ? used : NOTHING_USED) }, attempt, asking, settle);
    }
  }

  /** Resolves once all finished calls are on record. */
  async settle(): Promise<void> {
    await this.#metered;
  }

  async #clear(action: Action, { turn, signal }: Asking): Promise<void> {
    const verdict = await abortable(consultGuards(this.registry, action, turn), signal);
    if (verdict?.type === "deny") throw new DeniedError(verdict.reason);
    if (verdict?.type === "wait") throw new DeniedError("That needs an approval which cannot be asked for here.");
  }

  async #stream(request: StepRequest, question: Question, answer: Answer): Promise<void> {
    const { turn, agent, model } = request;
    const backend = await this.backends.get(agent.backend);
    if (backend.runsOwnTools) await question.beforeEffects?.();
    const firstMs = backend.runsOwnTools ? OWN_TOOLS_SILENCE_MS : this.limits.first_chunk_seconds * SECOND;
    const nextMs = backend.runsOwnTools ? OWN_TOOLS_SILENCE_MS : this.limits.next_chunk_seconds * SECOND;
    this.bus.emit({ type: "thinking", ...where(turn), agent: turn.agent, model: model?.id });
    question.onText?.("");
    const run = (): Promise<void> =>
      withDeadline(firstMs, question.signal, async (signal, extend) => {
        // While a guard makes up its mind or a lent tool runs, the silence is paw's own.
        let asking = 0;
        const restartClock = (): void => extend(asking > 0 ? Number.POSITIVE_INFINITY : nextMs);
        const unhurried = <T>(work: Promise<T>): Promise<T> => {
          asking++;
          restartClock();
          return work.finally(() => {
            asking--;
            restartClock();
          });
        };
        const permit: StepRequest["permit"] = (...call) => unhurried(request.permit(...call));
        const { lent: loan } = question;
        const lent: LentTools | undefined = loan && {
          list: loan.list,
          call: (...call) => unhurried(loan.call(...call)),
        };
        for await (const event of backend.step({ ...request, permit, lent }, signal)) {
          signal.throwIfAborted();
          restartClock();
          answer.take(event);
          if (event.type === "text" || event.type === "reset") question.onText?.(answer.text);
          if (event.type === "tool_start" || event.type === "tool_result") await question.ownTools?.report(event);
        }
      });
    await (backend.runsOwnTools ? watched(this.registry, this.bus, turn, run) : run());
  }

  #record(call: MeteredCall, attempt: Attempt, asking: Asking, settle: () => void): void {
    if (!call.billable) settle();
    const written = this.#meter(call, attempt, asking).finally(settle);
    this.#metered = this.#metered.then(() => written);
  }

  async #meter(call: MeteredCall, attempt: Attempt, { turn, shareCommit, fallback, onText }: Asking): Promise<void> {
    const brief = (text: string): string => oneLine(this.bus.redactor.redact(text), MAX_STEP_TEXT);
    const step: TurnStep = {
      type: "model",
      model: call.model?.id ?? call.backend,
      ms: Date.now() - attempt.startedAt,
      error: call.failure && brief(errorMessage(attempt.error)),
      fallback: fallback && { ...fallback, reason: brief(fallback.reason) },
      aside: onText ? undefined : true,
    };
    const record = async (tx: Tx): Promise<void> => {
      await recordStep(tx, turn.id, step, attempt.startedAt);
      for (const meter of this.registry.hooks("meter")) await meter(call, turn, tx);
    };
    try {
      if (!(await shareCommit?.(record))) await this.store.write(record);
    } catch (error) {
      this.bus.emit({ type: "error", ...where(turn), message: `Usage was not recorded: ${errorMessage(error)}` });
    }
  }
}
