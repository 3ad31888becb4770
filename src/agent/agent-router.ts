import type { MessageBus } from "../bus/message-bus.ts";
import { type Model, resolveModel } from "../contracts/backend.ts";
import { type AgentConfig, type Config, splitModel } from "../contracts/config.ts";
import { BackendError, type BackendFailure } from "../contracts/errors.ts";
import { type Turn, where } from "../contracts/turn.ts";
import { errorMessage } from "../kit/errors.ts";
import { backoff, duration, MINUTE, SECOND, sleep, TimeoutError } from "../kit/time.ts";
import type { Answer } from "./answer.ts";
import { CircuitBreaker } from "./breaker.ts";
import type { ModelCaller, Question } from "./model-call.ts";

/** With another model to turn to, paw has less patience than with its last one. */
const WITH_FALLBACK = { attempts: 2, waitMs: 5 * SECOND };
const LAST_RESORT = { attempts: 3, waitMs: MINUTE };

const WORTH_RETRYING: BackendFailure[] = ["rate_limit", "unavailable"];
/** The others are about one request, which must not close a provider to everyone. */
const PROVIDER_FAULTS: BackendFailure[] = [...WORTH_RETRYING, "auth", "quota"];

/** Gets a turn an answer from its agent's backend: by its model, with retries, or else by each fallback in order. */
export class AgentRouter {
  readonly #breaker = new CircuitBreaker();
  /** Until when each model has asked not to be called. */
  readonly #retryAfter = new Map<string, number>();

  constructor(
    private readonly config: Config,
    private readonly caller: Pick<ModelCaller, "call">,
    private readonly bus: Pick<MessageBus, "emit">,
  ) {}

  agentOf(turn: Turn): AgentConfig {
    const agent = this.config.agents[turn.agent];
    if (!agent) throw new BackendError("setup", `there is no agent named ${turn.agent}`);
    return agent;
  }

  /** The conversation's own choice comes first. Empty for a backend that uses no providers. */
  modelsOf(turn: Turn): Model[] {
    const { model, fallback } = this.agentOf(turn);
    if (model === undefined) return [];
    const chosen = turn.preferences.model;
    const first = chosen !== undefined && resolveModel(this.config, chosen) ? chosen : model;
    return [...new Set([first, ...fallback])].flatMap((id) => this.modelNamed(id));
  }

  /** Empty when no provider has that model. */
  modelNamed(id: string): Model[] {
    return [resolveModel(this.config, id) ?? []].flat();
  }

  async answer(question: Question, models: Model[] = this.modelsOf(question.turn)): Promise<Answer> {
    const [first, ...fallbacks] = models;
    if (!first) return this.caller.call(question, undefined).catch(asBackendError);
    let model = first;
    let asked = question;
    for (const next of fallbacks) {
      let reason = "its provider keeps failing";
      try {
        if (this.#breaker.allows(providerOf(model))) return await this.#persist(asked, model, WITH_FALLBACK);
      } catch (error) {
        question.signal.throwIfAborted();
        // A shorter history is the cure for overflow, and it keeps the model that was asked for.
        if (error instanceof BackendError && error.kind === "overflow") throw error;
        reason = errorMessage(error);
      }
      this.bus.emit({ type: "fallback", ...where(question.turn), from: model.id, to: next.id, reason });
      asked = { ...question, fallback: { from: model.id, reason } };
      model = next;
    }
    // The last resort is tried even when its circuit is open: nothing else could answer.
    return this.#persist(asked, model, LAST_RESORT);
  }

  async #persist(question: Question, model: Model, patience: typeof LAST_RESORT): Promise<Answer> {
    const { signal } = question;
    const provider = providerOf(model);
    for (let attempt = 1; ; attempt++) {
      const asked = (this.#retryAfter.get(model.id) ?? 0) - Date.now();
      if (asked > patience.waitMs)
        throw new BackendError("rate_limit", `${model.id} asks to wait ${duration(asked)}`, asked);
      if (asked > 0) await sleep(asked, signal);
      signal.throwIfAborted();
      try {
        const answer = await this.caller.call(question, model);
        this.#breaker.succeeded(provider);
        return answer;
      } catch (error) {
        signal.throwIfAborted();
        const failure = error instanceof TimeoutError ? timedOut(error, model.id) : error;
        if (!(failure instanceof BackendError)) throw failure;
        if (PROVIDER_FAULTS.includes(failure.kind)) this.#breaker.failed(provider);
        if (!WORTH_RETRYING.includes(failure.kind)) throw failure;
        if (failure.retryAfterMs !== undefined) this.#retryAfter.set(model.id, Date.now() + failure.retryAfterMs);
        // After a missed deadline the user has waited long enough.
        if (attempt >= patience.attempts || error instanceof TimeoutError || this.#breaker.isOpen(provider))
          throw failure;
        if (failure.retryAfterMs === undefined) await sleep(backoff(attempt, SECOND / 2, patience.waitMs), signal);
      }
    }
  }
}

const providerOf = (model: Model): string => splitModel(model.id).provider;

const timedOut = (error: TimeoutError, who: string): BackendError =>
  new BackendError("unavailable", `${who}: ${error.message}`);

function asBackendError(error: unknown): never {
  throw error instanceof TimeoutError ? timedOut(error, "the agent") : error;
}
