import type { MessageBus } from "../bus/message-bus.ts";
import type { Model } from "../contracts/backend.ts";
import type { Errand } from "../contracts/errand.ts";
import { BackendError, DeniedError } from "../contracts/errors.ts";
import type { Registry } from "../contracts/registry.ts";
import type { Files } from "../contracts/store.ts";
import { where } from "../contracts/turn.ts";
import { errorMessage } from "../kit/errors.ts";
import { abortable } from "../kit/time.ts";
import type { Entry } from "../store/transcript.ts";
import type { AgentRouter } from "./agent-router.ts";
import type { Answer } from "./answer.ts";
import { compact } from "./compaction.ts";
import { fit, type History, historyTokens, type Line, lineTokens, newestThatFit, readHistory } from "./history.ts";
import type { Journal } from "./journal.ts";
import type { Lender } from "./lent-tools.ts";
import type { Question } from "./model-call.ts";
import type { OwnTools } from "./own-tools.ts";
import { draftOf } from "./progress.ts";
import { historyBudget, type Prefix, type Prompt, prefixOf, systemPrompt, withImages } from "./prompt.ts";
import type { Toolbox } from "./toolbox.ts";

/** The most entries that a turn loads. Compaction starts before it is reached. */
export const MAX_ENTRIES = 2000;
/** History is compacted when it fills this much of its room, down to the second share. */
const COMPACT_AT = 0.85;
const KEEP_SHARE = 0.25;
const MAX_KEPT_EXCHANGES = 20;
/** However large the window is, so that a long conversation is no slower or dearer than a short one. */
const MAX_EXCHANGES = 200;
const MAX_OVERFLOWS = 3;
/** Drafts are whole snapshots, so making one for every chunk would cost quadratic time. */
const DRAFT_EVERY_MS = 60;
const CUT_SHORT = "\n\n*(Cut short by the output limit.)*";
const ANSWER_TOO_LONG =
  "The answer was cut short by the model's output limit. Ask for less, or raise max_output_tokens.";
const ORDER_TOO_LONG = "That is too long for the model's context. Give it less, or choose a larger model.";

/** The step that asks the model: builds the prompt, keeps it within the window, streams drafts, records the answer. */
export class ModelStep {
  readonly #compactionFailed = new WeakSet<Journal>();

  constructor(
    private readonly router: AgentRouter,
    private readonly toolbox: Toolbox,
    private readonly ownTools: OwnTools,
    private readonly lender: Lender,
    private readonly registry: Registry,
    private readonly files: Files,
    private readonly bus: MessageBus,
  ) {}

  async run(journal: Journal): Promise<void> {
    const { turn, signal } = journal;
    if (turn.errand?.call) return journal.add(withoutModel(turn.errand.call, journal));
    const { redactor } = this.bus;
    const prefix = await abortable(this.#prefix(journal), signal);
    const answer = await this.#answerWithinWindow(journal, prefix);
    if (answer.truncated && answer.calls.length === 0 && turn.errand?.verbatim) throw new DeniedError(ANSWER_TOO_LONG);
    if (answer.replayRefused) journal.add({ type: "replay_refused" });
    const { model, replay } = answer;
    const calls = answer.calls.map((call) => ({ ...call, arguments: redactor.redact(call.arguments) }));
    const text = redactor.redact(answer.text) + (answer.truncated && calls.length === 0 ? CUT_SHORT : "");
    const distrust = journal.asides?.find((aside) => aside.distrust)?.distrust;
    journal.add({ type: "assistant", text, calls, model, replay, distrust });
  }

  async #prefix({ turn, entries }: Journal): Promise<Prefix> {
    const system = await systemPrompt(turn, this.router.agentOf(turn), this.registry);
    const briefings = await this.toolbox.briefings(turn);
    const offer = await this.toolbox.offered(turn, entries, briefings);
    return prefixOf(this.bus.redactor.redact([system, ...briefings.values()].join("\n\n")), offer);
  }

  async #answerWithinWindow(journal: Journal, prefix: Prefix): Promise<Answer> {
    const { turn } = journal;
    const [model] = this.router.modelsOf(turn);
    let budget = historyBudget(prefix, this.router.agentOf(turn), model);
    const history = historyFor(journal, model);
    const isLong = history.exchanges.length > MAX_EXCHANGES || journal.entries.length > MAX_ENTRIES * COMPACT_AT;
    if (model && (isLong || historyTokens(history) > budget * COMPACT_AT)) await this.#compact(journal, budget);
    for (let overflows = 0; ; overflows++) {
      try {
        return await this.#answer(journal, prefix, overflows > 0 ? budget : Number.POSITIVE_INFINITY);
      } catch (error) {
        if (!(model && error instanceof BackendError && error.kind === "overflow") || overflows === MAX_OVERFLOWS)
          throw error;
        // The window is smaller than paw thought, and all it knows is that this much was too much.
        budget = Math.floor(Math.min(budget, historyTokens(historyFor(journal, model))) / 2);
        await this.#compact(journal, budget);
      }
    }
  }

  /** At most once a turn. If it fails, the oldest history is left out of this prompt instead. */
  async #compact(journal: Journal, budget: number): Promise<void> {
    const { turn, entries, signal } = journal;
    if (this.#compactionFailed.has(journal) || journal.ofThisTurn.some(({ type }) => type === "summary")) return;
    const { exchanges } = historyFor(journal, undefined);
    const keep = Math.min(MAX_KEPT_EXCHANGES, Math.max(1, newestThatFit(exchanges, budget * KEEP_SHARE)));
    try {
      const summary = await compact(this.router, { turn, entries, keep, budget, signal });
      if (summary) await journal.commit(async () => [summary]);
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof DeniedError) throw error;
      this.#compactionFailed.add(journal);
      this.bus.emit({
        type: "error",
        ...where(turn),
        message: `The history was not summarised: ${errorMessage(error)}`,
      });
    }
  }

  async #answer(journal: Journal, prefix: Prefix, limit: number): Promise<Answer> {
    const { turn, signal } = journal;
    const agent = this.router.agentOf(turn);
    const prompt = async (model: Model | undefined): Promise<Prompt> => {
      const history = historyFor(journal, model);
      const lines = fit(history, Math.min(limit, historyBudget(prefix, agent, model)));
      const whole = ({ text }: Line): boolean => text.endsWith(history.exchanges.at(-1)?.lines[0]?.text ?? "");
      if (turn.errand?.verbatim && !lines.some(whole)) throw new DeniedError(ORDER_TOO_LONG);
      return {
        ...prefix,
        messages: await withImages(lines, this.files),
        tokens: prefix.tokens + lineTokens(lines),
      };
    };
    let latest = "";
    let timer: NodeJS.Timeout | undefined;
    const onText = (text: string): void => {
      latest = text;
      timer ??= setTimeout(() => {
        timer = undefined;
        if (!signal.aborted) this.bus.publishDraft(turn, draftOf(journal, this.toolbox, latest));
      }, DRAFT_EVERY_MS);
    };
    const beforeEffects = (): Promise<void> => journal.commit(async () => [{ type: "started" }]);
    const shareCommit: Question["shareCommit"] = (change) => journal.share(change);
    const lent = this.lender.of(journal);
    return this.router
      .answer({
        turn,
        agent,
        signal,
        prompt,
        onText,
        beforeEffects,
        shareCommit,
        ownTools: this.ownTools.of(journal, agent),
        lent,
      })
      .finally(() => {
        clearTimeout(timer);
        return lent.end();
      });
  }
}

/** Asides go into the newest message, so all that comes before it stays as a provider has cached it. */
function historyFor({ entries, turn, asides = [] }: Journal, model: Model | undefined): History {
  const history = readHistory(entries, { user: turn.caller.id, direct: turn.message.direct, model: model?.id });
  const asked = history.exchanges.at(-1)?.lines[0];
  if (asked) asked.text = [...asides, asked].map(({ text }) => text).join("\n\n");
  return history;
}

/** Stands in for the model in an errand that is one tool call: makes the call, then answers with its result. */
function withoutModel({ name, input }: NonNullable<Errand["call"]>, { turn, ofThisTurn }: Journal): Entry {
  const result = ofThisTurn.findLast((entry) => entry.type === "result");
  if (result?.failed) throw new DeniedError(result.text);
  const calls = result ? [] : [{ id: `call_${turn.id}`, name, arguments: JSON.stringify(input ?? {}) }];
  return { type: "assistant", text: result?.text ?? "", calls };
}
