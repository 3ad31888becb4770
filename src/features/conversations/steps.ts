// Recorded steps, put into words.
import type { Dispatched, Handled, SendStep, Timed, TurnStep } from "../../contracts/trace.ts";
import { timeOf } from "../../kit/id.ts";
import { plural } from "../../kit/text.ts";
import type { TraceStep } from "./types.ts";

type Step = Timed<TurnStep>;

const because = (text: string, error: string | null | undefined): string => (error ? `${text}: ${error}` : text);

export function turnSteps({ steps: recorded, finishedAt }: Handled, now: number): TraceStep[] {
  const steps = recorded.toSorted((a, b) => a.at - b.at);
  const results = new Set<Step>();
  const end = finishedAt ?? now;
  const unended = (what: string): string => (finishedAt === null ? what : "ended with the turn");

  const told = steps.flatMap((step, index): TraceStep[] => {
    const { at } = step;
    const [before, later] = [steps.slice(0, index), steps.slice(index + 1)];
    switch (step.type) {
      case "began":
        if (!before.some(({ type }) => type === "began")) return [{ at, type: "turn", text: `agent ${step.agent}` }];
        if (before.at(-1)?.type === "wait" || before.at(-1)?.type === "answer") return [];
        return [{ at, type: "turn", text: "taken up again after an interruption", failed: true }];
      case "model":
        return [modelStep(step, before)];
      case "tool": {
        const result = later.find((each) => each.type === "result" && each.tool === step.tool && !results.has(each));
        if (result?.type !== "result")
          return [{ at, ms: end - at, type: "tool", text: `${step.tool}: ${unended("still running")}` }];
        results.add(result);
        const failed = result.error !== undefined;
        return [
          {
            at,
            ms: result.at - at,
            type: "tool",
            text: failed ? because(`${step.tool} failed`, result.error) : step.tool,
            failed,
          },
        ];
      }
      case "result":
        if (results.has(step)) return [];
        return [
          {
            at,
            type: "tool",
            text: because(step.ran ? step.tool : `${step.tool} did not run`, step.error),
            failed: step.error !== undefined,
          },
        ];
      case "wait": {
        const type = step.approval ? "approval" : "wait";
        const answer = later.find((each) => each.type === "answer" || each.type === "wait");
        if (answer?.type !== "answer") {
          const how = step.until <= end ? "expired with no answer" : unended("waiting for an answer");
          return [
            { at, ms: Math.min(step.until, end) - at, type, text: `${step.tool}: ${how}`, failed: step.until <= end },
          ];
        }
        const how = step.approval ? (answer.proceed ? "approved" : "denied") : "answered";
        return [{ at, ms: answer.at - at, type, text: `${step.tool}: ${how}${answer.by ? ` by ${answer.by}` : ""}` }];
      }
      default:
        return [];
    }
  });

  const last = steps.at(-1);
  if (finishedAt === null && last && last.type !== "tool" && last.type !== "wait") {
    const at = last.at + (last.type === "model" ? last.ms : 0);
    told.push({ at, ms: now - at, type: "turn", text: "still at work. A model call shows once it has ended" });
  }
  return told;
}

function modelStep({ at, ms, model, error, fallback, aside }: Step & { type: "model" }, before: Step[]): TraceStep {
  const previous = before.findLast((step) => step.type === "model");
  // The reason is news only if the other model was passed over without a call.
  const shown = previous?.model === fallback?.from ? previous?.error : previous?.fallback;
  const instead = fallback ? `, as fallback for ${fallback.from}${shown ? "" : ` (${fallback.reason})`}` : "";
  const text = `${model}${aside ? " (a side call)" : ""}${instead}${error === undefined ? "" : `, failed: ${error}`}`;
  return { at, ms, type: "model", text, failed: error !== undefined };
}

const DOUBTS = {
  found: "the send was in doubt, and the message was found in the chat",
  missing: "the send was in doubt, and the message was not in the chat",
  repeated: "the send was in doubt, so it is sent once more and may show twice",
};

function sendStep(step: Timed<SendStep>): Omit<TraceStep, "at" | "type"> {
  switch (step.type) {
    case "attempt": {
      const part = step.parts > 1 ? `part ${step.part} of ${step.parts} ` : "";
      if (step.error === undefined) return { ms: step.ms, text: `${part}sent` };
      return { ms: step.ms, text: because(part + (step.doubt ? "in doubt" : "not sent"), step.error), failed: true };
    }
    case "retried":
    case "dropped":
      return { text: `dead letter ${step.type} by ${step.by} (${step.after})` };
    case "omitted":
      return { text: `${plural(step.count, "more step")}, no longer kept` };
    default:
      return { text: DOUBTS[step.type] };
  }
}

export function sendSteps({ id, state, error, steps, sendingAt, finishedAt }: Dispatched, now: number): TraceStep[] {
  const type = "delivery";
  const told = steps.map((step): TraceStep => ({ at: step.at, type, ...sendStep(step) }));
  const last = told.at(-1);
  const since = last ? last.at + (last.ms ?? 0) : timeOf(id);
  if (state === "dead")
    told.push({
      at: finishedAt ?? since,
      type,
      text: because(`dead letter ${id}`, last?.text.endsWith(`: ${error}`) ? null : error),
      failed: true,
    });
  if (state !== "queued") return told;
  const waiting = error ? "waiting to be tried again" : "waiting for its channel, or behind an earlier reply";
  return [...told, { at: since, ms: now - since, type, text: sendingAt !== null && !error ? "being sent" : waiting }];
}
