import { appendFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { DeniedError, StoreUnavailableError } from "../../../src/contracts/errors.ts";
import { finalMessage } from "../../../src/contracts/message.ts";
import { mandateOf } from "../../../src/contracts/tool.ts";

const fail = (why) => Promise.reject(new Error(why));

/** Asks in the turn's chat, with the command that answers. */
const question = (host, turn, timeoutMs = 3_600_000) => ({
  timeoutMs,
  expired: "Nobody answered.",
  commit: (tx, id) => host.send(tx, finalMessage(turn.message.from, `/answer ${id}`)),
});

/** What its tools and jobs do to the world is a line in `$PAW_HOME/effects`. */
export const probe = {
  name: "probe",
  migrations: ["CREATE TABLE probe_notes (text TEXT NOT NULL)"],
  setup(host) {
    const effect = (line) => appendFileSync(join(host.home, "effects"), `${line}\n`);
    const input = z.object({ text: z.string().default(""), n: z.number().optional() });
    const tool = (name, onCrash, run) => ({ name, description: name, input, risk: "own", onCrash, run });
    const hang = (_input, { signal }) => {
      effect("began");
      return new Promise(() => signal.addEventListener("abort", () => effect("aborted")));
    };
    const secret = () => host.config.providers.local.api_key.reveal();
    let jobRuns = 0;
    const outages = new Set(["read", "guard"]);
    const outageIn = async (hook, { message }) => {
      if (message.text.includes(`${hook}=outage`) && outages.delete(hook))
        throw new StoreUnavailableError("it is away");
    };
    return {
      read: (input, turn) => outageIn("read", turn).then(() => input),
      guard: (_action, turn) => outageIn("guard", turn),
      tools: [
        tool("probe_act", "report", async ({ text, n = 1 }) => {
          effect(text.slice(0, 20));
          return { text: text.repeat(n) };
        }),
        tool("probe_hang", "report", hang),
        tool("probe_hang_again", "rerun", hang),
        tool("probe_die", "rerun", () => new Promise(() => process.kill(process.pid, "SIGKILL"))),
        tool("probe_throw", "report", () => fail(`it broke on ${secret()}`)),
        tool("probe_leak", "report", async ({ n = 0 }) => ({ text: `${"-".repeat(n)}${secret()}${"-".repeat(n)}` })),
        tool("probe_ask", "report", async ({ n }, { turn }) => ({ wait: question(host, turn, n) })),
        tool("probe_errand", "rerun", async ({ text }, { turn, past }) => {
          const order = { feature: "probe", ref: turn.id, agent: "default", mandate: mandateOf(turn, past) };
          return { text: "queued", commit: (tx) => host.queueTurn(tx, { ...order, ...JSON.parse(atob(text)) }) };
        }),
        tool("probe_note", "rerun", async ({ text }) => ({
          text: "noted",
          async commit(tx) {
            await tx.run("INSERT INTO probe_notes (text) VALUES (?)", text);
            if (text === "bad") await fail("a bad note");
            if (text === "unwanted") throw new DeniedError("No more notes.");
          },
        })),
      ],
      commands: [
        {
          name: "answer",
          role: "owner",
          unlisted: true,
          async atIntake({ argument }, tx) {
            const [id, text] = argument.split(" ");
            return (await host.resolveWait(tx, id, text ? { text } : "proceed")) ? "Taken." : "Too late.";
          },
        },
        { name: "broken", role: "owner", unlisted: true, atIntake: () => fail("a bug in a command") },
      ],
      async concluded({ errand: { feature, mandate }, outcome, reply = "", tainted }, tx) {
        const mark = tainted ? " (untrusted)" : "";
        if (feature === "probe") await host.send(tx, finalMessage(mandate.from, `Errand ${outcome}: ${reply}${mark}`));
      },
      async afterTurn({ message: { text } }, tx) {
        if (text.startsWith("job")) await host.queueJob(tx, { name: "probe", lane: "probe", payload: text });
        if (text.includes("afterTurn=throw")) await fail("a bug in afterTurn");
      },
      jobs: [
        {
          name: "probe",
          async run(text) {
            effect(text);
            if (text === "job flaky" && ++jobRuns === 1) await fail("not yet");
            if (text === "job slow" && process.env.PROBE_SLOW_JOB) await new Promise(() => {});
          },
        },
      ],
    };
  },
};

/** Its verdict on a tool is what the message says after `NAME=`, and on the model what follows `NAME:model=`. */
export const guard = (name) => ({
  name,
  setup: (host) => ({
    async guard(action, turn) {
      const key = action.type === "model" ? `${name}:model` : name;
      const type = turn.message.text.match(new RegExp(`${key}=(\\w+)`))?.[1];
      if (type === "throw") return fail(`${name} broke`);
      return type && { type, reason: `${name} said no`, wait: question(host, turn) };
    },
  }),
});
