import { expect, it, onTestFinished, vi } from "vitest";
import { ModelCaller } from "../../../src/agent/model-call.ts";
import { Registry } from "../../../src/contracts/registry.ts";
import { Redactor } from "../../../src/kit/redactor.ts";
import { HOUR, sleep, TimeoutError } from "../../../src/kit/time.ts";
import { never } from "../../support/util.ts";

/** Runs `step` as an outside agent, whose calls are allowed after as many hours as their input says. */
async function call(step) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const backends = { get: async () => ({ runsOwnTools: true, step }) };
  const caller = new ModelCaller({}, backends, new Registry(), {}, { emit() {}, redactor: new Redactor() });
  const question = {
    turn: { preferences: {} },
    agent: {},
    signal: new AbortController().signal,
    prompt: async () => ({ tokens: 1 }),
    ownTools: { permit: (_name, hours) => sleep(hours * HOUR).then(() => true) },
  };
  const outcome = caller.call(question, undefined).catch((error) => error);
  await vi.advanceTimersByTimeAsync(10 * HOUR);
  return outcome;
}

it("runs no deadline while any permission is being decided", async () => {
  const answer = await call(async function* ({ permit }) {
    const slow = permit("slow", 3, "exec");
    yield { type: "text", text: `${await permit("quick", 1, "exec")} ` };
    yield { type: "text", text: `${await slow}` };
  });
  expect(answer.text).toBe("true true");
});

it("runs the deadline again once it has been decided", async () => {
  const outcome = await call(async function* ({ permit }) {
    await permit("quick", 1, "exec");
    yield await never;
  });
  expect(outcome).toBeInstanceOf(TimeoutError);
});
