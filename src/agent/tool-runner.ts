import type { MessageBus } from "../bus/message-bus.ts";
import { MAX_VERBATIM_LENGTH } from "../contracts/errand.ts";
import { DeniedError } from "../contracts/errors.ts";
import type { Attachment } from "../contracts/message.ts";
import type { Registry } from "../contracts/registry.ts";
import type { Files, Tx } from "../contracts/store.ts";
import { type Risk, type ToolCall, type ToolOutput, type ToolResult, wantsBareData } from "../contracts/tool.ts";
import { type Turn, where } from "../contracts/turn.ts";
import { errorMessage } from "../kit/errors.ts";
import { describeIssues, parseJson } from "../kit/parse.ts";
import { fingerprint } from "../kit/secret.ts";
import { shorten } from "../kit/text.ts";
import { withDeadline } from "../kit/time.ts";
import type { Entry } from "../store/transcript.ts";
import { beginWait, takeWait } from "../store/waits.ts";
import { consultGuards, watched, witness } from "./guard.ts";
import { INTERRUPTED } from "./history.ts";
import type { Journal } from "./journal.ts";
import type { Step } from "./next-step.ts";
import { pastOf } from "./past.ts";
import { draftOf } from "./progress.ts";
import type { Toolbox } from "./toolbox.ts";

export const MAX_RESULT_LENGTH = 30_000;

type ToolStep = Extract<Step, { type: "tool" }>;

type Outcome = ToolResult & { shown?: string };

const CHANGED =
  "What this call would do has changed since it was approved, so it did not run. Call it again to ask anew.";

const failure = (text: string): ToolOutput => ({ text, failed: true });

const doubtful = (text: string): ToolOutput => ({ ...failure(text), inDoubt: true });

function withinLimit(output: ToolOutput, turn: Turn): ToolOutput {
  const { length } = output.text;
  if (!wantsBareData(turn) || output.failed) return { ...output, text: shorten(output.text, MAX_RESULT_LENGTH) };
  if (length <= MAX_VERBATIM_LENGTH) return output;
  return doubtful(`Its result has ${length} characters, and the limit is ${MAX_VERBATIM_LENGTH}.`);
}

const hasStarted = ({ ofThisTurn }: Journal, call: ToolCall): boolean =>
  ofThisTurn.some((entry) => entry.type === "started" && entry.call === call.id);

function shownBefore({ ofThisTurn }: Journal, call: ToolCall): string | undefined {
  const held = ofThisTurn.findLast((entry) => entry.type === "waiting" && entry.call === call.id);
  return held?.type === "waiting" ? held.shown : undefined;
}

/** Runs the calls that a model asks for. Whatever goes wrong becomes the call's result, for the model to read. */
export class ToolRunner {
  constructor(
    private readonly toolbox: Toolbox,
    private readonly registry: Registry,
    private readonly bus: MessageBus,
    private readonly files: Files,
  ) {}

  /** A `signal` that aborts while the turn goes on fails only this call. */
  async run(journal: Journal, step: ToolStep, deadline: number, signal = journal.signal): Promise<void> {
    const result = await this.#perform(journal, step, deadline, signal).catch((error) => {
      journal.signal.throwIfAborted();
      return doubtful(errorMessage(error));
    });
    try {
      await this.#record(journal, step.call, result);
    } catch (error) {
      journal.signal.throwIfAborted();
      const lost = doubtful(`Its result could not be stored: ${errorMessage(error)}`);
      await this.#record(journal, step.call, error instanceof DeniedError ? failure(error.message) : lost);
    }
  }

  /** Takes up a wait's answer, or else gives the lane back until the wait's deadline. */
  park(journal: Journal, { call, started, wait, expired }: Extract<Step, { type: "park" }>): Promise<void> {
    return journal.commit(async (tx) => {
      const { answer, openUntil: until } = await takeWait(tx, wait);
      if (until !== undefined) {
        await journal.lease.defer(tx, until);
        tx.afterCommit(() => this.bus.emit({ type: "waiting", ...where(journal.turn), tool: call.name, until }));
        return [];
      }
      if (answer === "proceed" && !started) return [{ type: "cleared", call: call.id }];
      const result = answer === "proceed" ? { text: "Go ahead." } : (answer ?? { text: expired, failed: true });
      return [await this.#result(tx, journal, call, result)];
    });
  }

  async #perform(
    journal: Journal,
    { call, started, cleared }: ToolStep,
    deadline: number,
    stop: AbortSignal,
  ): Promise<Outcome> {
    const { turn } = journal;
    const tool = await this.toolbox.obtain(call.name, turn, stop);
    if (started && (typeof tool === "string" || tool.onCrash !== "rerun")) return doubtful(INTERRUPTED);
    if (typeof tool === "string") return failure(tool);
    const written = parseJson(call.arguments.trim() || "{}");
    if (written === undefined) return failure("The arguments are not valid JSON.");
    const { data: input, error } = tool.input.safeParse(written);
    if (error) return { ...failure(`Wrong arguments: ${describeIssues(error)}`), loads: [tool.name] };

    return withDeadline(deadline - Date.now(), stop, async (signal) => {
      const past = pastOf(journal);
      const context = { turn, past, signal };
      const effects = { risk: tool.risk, ...(await tool.assess?.(input, context)) };
      const action = { type: "tool", name: tool.name, input, ownTool: false, past, signal, ...effects } as const;
      const verdict = await consultGuards(this.registry, action, turn);
      signal.throwIfAborted();
      if (verdict?.type === "deny") return failure(`Denied. ${verdict.reason}`);
      const shown = effects.details && fingerprint(effects.details);
      if (verdict?.type === "wait" && !cleared && !started) return { ...verdict, shown };
      if (cleared && shown !== shownBefore(journal, call)) return failure(CHANGED);

      // A rerun commits nothing first: a commit counts as progress, and a call that kills paw would then run for ever.
      if (!started) await this.#start(journal, call, effects.risk);
      signal.throwIfAborted();
      this.bus.emit({ type: "tool_start", ...where(turn), tool: tool.name, input: call.arguments });
      this.bus.publishDraft(turn, draftOf(journal, this.toolbox, ""));
      const run = (): Promise<ToolResult> => {
        signal.throwIfAborted();
        return tool.run(input, context);
      };
      return effects.risk === "exec" ? watched(this.registry, this.bus, turn, run) : run();
    });
  }

  #start(journal: Journal, call: ToolCall, risk: Risk): Promise<void> {
    return journal.commit(async (tx) => {
      await witness(this.registry, { type: "started", tool: call.name, input: call.arguments, risk }, journal.turn, tx);
      return [{ type: "started", call: call.id }];
    });
  }

  #record(journal: Journal, call: ToolCall, result: Outcome): Promise<void> {
    return journal.commit(async (tx) => {
      if ("wait" in result) {
        const what = { tool: call.name, approval: !hasStarted(journal, call) };
        const wait = await beginWait(tx, journal.turn, result.wait, what);
        return [{ type: "waiting", call: call.id, wait, expired: result.wait.expired, shown: result.shown }];
      }
      const { commit, pictures = [], ...output } = result;
      await commit?.(tx);
      const images: Attachment[] = [];
      for (const { name, mime, bytes } of pictures) {
        images.push({ name, mime, size: bytes.length, ref: await this.files.save(tx, bytes) });
      }
      return [{ ...(await this.#result(tx, journal, call, output)), ...(images.length > 0 && { images }) }];
    });
  }

  async #result(tx: Tx, journal: Journal, call: ToolCall, raw: ToolOutput): Promise<Entry> {
    const { turn } = journal;
    let output = withinLimit({ ...raw, text: this.bus.redactor.redact(raw.text) }, turn);
    const { text, failed = false, inDoubt } = output;
    for (const inspect of this.registry.hooks("inspect")) output = inspect(output, call, turn);
    const ran = hasStarted(journal, call);
    await witness(
      this.registry,
      { type: "ended", tool: call.name, input: call.arguments, ran, failed, inDoubt, text },
      turn,
      tx,
    );
    tx.afterCommit(() => this.bus.emit({ type: "tool_result", ...where(turn), tool: call.name, failed, text }));
    return { type: "result", call: call.id, ...output, failed };
  }
}
