import type { MessageBus } from "../bus/message-bus.ts";
import { openTurn } from "../bus/open-turn.ts";
import { type ChatCommand, commandOf } from "../contracts/command.ts";
import type { Config } from "../contracts/config.ts";
import { StoreUnavailableError } from "../contracts/errors.ts";
import type { Registry } from "../contracts/registry.ts";
import type { Tx } from "../contracts/store.ts";
import { type Aside, type Input, type Turn, where } from "../contracts/turn.ts";
import { errorMessage } from "../kit/errors.ts";
import { abortable, MINUTE } from "../kit/time.ts";
import { recordGivenUp } from "../store/dead-letters.ts";
import { type Accepted, queued } from "../store/inbox.ts";
import type { Work, Worker } from "../store/lane-runner.ts";
import type { Lease } from "../store/lease.ts";
import { recordStep } from "../store/steps.ts";
import { loadEntries } from "../store/transcript.ts";
import { dropWaits } from "../store/waits.ts";
import { blamesContent, explain, FAILURES, type Failure } from "./failure.ts";
import { userEntry } from "./history.ts";
import { Journal } from "./journal.ts";
import { MAX_ENTRIES, type ModelStep } from "./model-step.ts";
import { nextStep } from "./next-step.ts";
import type { ToolRunner } from "./tool-runner.ts";

/** Takes each conversation's messages in order, and brings every one to an outcome. It knows no feature. */
export class AgentLoop implements Worker {
  readonly slots: number;

  constructor(
    private readonly config: Config,
    private readonly bus: MessageBus,
    private readonly registry: Registry,
    private readonly model: ModelStep,
    private readonly tools: ToolRunner,
  ) {
    this.slots = config.limits.concurrent_turns;
  }

  async begin(tx: Tx, lease: Lease): Promise<Work> {
    const turn = await openTurn(tx, this.config, await firstIn(tx, lease));
    await recordStep(tx, turn.id, { type: "began", agent: turn.agent });
    const found = commandOf(turn, this.registry.commands);
    const journal = new Journal(turn, lease, found ? [] : await loadEntries(tx, turn.transcript, MAX_ENTRIES));
    return async () => {
      try {
        this.bus.publishDraft(turn, "");
        await (found ? this.#obey(journal, found.command, found.argument) : this.#converse(journal));
      } catch (error) {
        lease.signal.throwIfAborted();
        // That is no fault of the message. The lane is handed back, and the turn resumes as after a restart.
        if (error instanceof StoreUnavailableError) throw error;
        if (blamesContent(error) && !found) journal.add({ type: "discarded" });
        const reader = { role: turn.caller.role, direct: turn.message.direct };
        await this.#fail(
          journal,
          explain(error, (text) => this.bus.redactor.redact(text), reader),
        );
      }
    };
  }

  async giveUp(tx: Tx, lease: Lease): Promise<void> {
    const { reason, notice } = FAILURES.crashes;
    const accepted = await firstIn(tx, lease);
    // An errand's failure goes to its feature, which decides what follows.
    if (!accepted.errand) await recordGivenUp(tx, { id: accepted.id, lane: accepted.conversation, error: reason });
    await this.bus.conclude(tx, accepted, { outcome: "failed", reason }, notice);
  }

  async #converse(journal: Journal): Promise<void> {
    const { turn_steps, turn_minutes } = this.config.limits;
    // A wait ends this run, so the time that people take to answer does not count.
    const deadline = Date.now() + turn_minutes * MINUTE;
    const { turn, lease, signal } = journal;
    while (!lease.released) {
      signal.throwIfAborted();
      const step = nextStep(journal.ofThisTurn, turn_steps);
      if (step.type === "model" || step.type === "tool")
        journal.asides ??= await abortable(this.#recall(journal), signal);
      if (step.type !== "finish" && Date.now() >= deadline) await this.#fail(journal, FAILURES["too long"]);
      else if (step.type === "read") journal.add(userEntry(turn, await abortable(this.#read(journal), signal)));
      else if (step.type === "model") await this.model.run(journal);
      else if (step.type === "tool") await this.tools.run(journal, step, deadline);
      else if (step.type === "park") await this.tools.park(journal, step);
      else if (step.type === "finish") await this.#finish(journal, step.text);
      else await this.#fail(journal, FAILURES[step.why]);
    }
  }

  async #read({ turn, signal }: Journal): Promise<Input> {
    let input: Input = { text: turn.message.text, images: [] };
    for (const read of this.registry.hooks("read")) {
      input = await read(input, turn, signal);
      signal.throwIfAborted();
    }
    return { ...input, text: this.bus.redactor.redact(input.text) };
  }

  async #recall({ turn, signal, ofThisTurn: [asked] }: Journal): Promise<Aside[]> {
    const asides: Aside[] = [];
    if (asked?.type !== "user" || turn.errand?.call || turn.errand?.system !== undefined) return asides;
    for (const recall of this.registry.hooks("recall")) {
      try {
        const aside = await recall(asked.text, turn, signal);
        signal.throwIfAborted();
        if (aside) asides.push({ ...aside, text: this.bus.redactor.redact(aside.text) });
      } catch (error) {
        signal.throwIfAborted();
        this.bus.emit({ type: "error", ...where(turn), message: `Nothing was recalled: ${errorMessage(error)}` });
      }
    }
    return asides;
  }

  async #obey(journal: Journal, command: ChatCommand, argument: string): Promise<void> {
    const { turn, signal } = journal;
    const call = { argument, turn };
    const act =
      "prepare" in command
        ? await abortable(command.prepare(call, signal), signal)
        : "inTurn" in command
          ? command.inTurn
          : command.atIntake;
    await this.#end(journal, async (tx) => this.bus.conclude(tx, turn, { outcome: "answered" }, await act(call, tx)));
  }

  async #finish(journal: Journal, reply: string | undefined): Promise<void> {
    const answered = (tx: Tx, turn: Turn): Promise<void> => this.bus.conclude(tx, turn, { outcome: "answered" }, reply);
    try {
      await this.#end(journal, async (tx, turn) => {
        await answered(tx, turn);
        for (const afterTurn of this.registry.hooks("afterTurn")) await afterTurn(turn, tx);
      });
    } catch (error) {
      // The answer is paid for, so a feature's fault must not cost it.
      await this.#end(journal, answered);
      const message = `The work that follows a turn was left out: ${errorMessage(error)}`;
      this.bus.emit({ type: "error", ...where(journal.turn), message });
    }
  }

  #fail(journal: Journal, { reason, notice }: Failure): Promise<void> {
    return this.#end(journal, async (tx, turn) => {
      await dropWaits(tx, turn.id);
      await this.bus.conclude(tx, turn, { outcome: "failed", reason }, notice);
    });
  }

  /** The last entries, the outcome, the reply and the lane's advance are one transaction. */
  #end(journal: Journal, conclude: (tx: Tx, turn: Turn) => Promise<void>): Promise<void> {
    return journal.commit(async (tx) => {
      await conclude(tx, journal.turn);
      await journal.lease.advance(tx);
      return [];
    });
  }
}

async function firstIn(tx: Tx, { lane }: Lease): Promise<Accepted> {
  const accepted = await queued(tx, lane.id, "first");
  if (!accepted) throw new Error("the lane has no message");
  return accepted;
}
