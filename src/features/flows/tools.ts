import * as z from "zod";
import type { Seams } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { defineTool, mandateOf, type Tool } from "../../contracts/tool.ts";
import { errorMessage } from "../../kit/errors.ts";
import { DAY, duration } from "../../kit/time.ts";
import { attemptsAbove } from "./records.ts";
import type { Runs } from "./runs.ts";
import { CODE_TOOL, FEATURE, LANGUAGES, LIMITS, RUN_TOOL } from "./types.ts";

export const forbids: Seams["forbids"] = ({ name }, { errand }) =>
  name === CODE_TOOL && !(errand?.feature === FEATURE && errand.call) ? "It is for a flow's code nodes." : undefined;

export const tools = (host: Host, runs: () => Promise<Runs>): Tool[] => [runTool(host, runs), codeTool(host)];

const runTool = (host: Host, runs: () => Promise<Runs>): Tool =>
  defineTool({
    name: RUN_TOOL,
    description: "Run a saved flow (workflow) and wait for its output. An unknown name lists the flows.",
    input: z.object({
      name: z.string().trim().min(1).max(200),
      // Models often write JSON as itself.
      input: z.preprocess(
        (input) => (input && typeof input === "object" ? JSON.stringify(input) : input),
        z.string().max(LIMITS.data).optional(),
      ),
    }),
    // Each of its nodes meets the guards by itself.
    risk: "own",
    // The run begins in the wait's own transaction.
    onCrash: "rerun",
    async run({ name, input = "" }, { turn, past }) {
      const mandate = mandateOf(turn, past);
      if (attemptsAbove(mandate).length >= LIMITS.depth) {
        throw new Error(`Flows may start each other only ${LIMITS.depth} deep.`);
      }
      const [{ Library }, loaded] = await Promise.all([import("./library.ts"), runs()]);
      const program = { bundle: new Library(host).bundle(name), input: { text: input, untrusted: mandate.tainted } };
      return {
        wait: {
          timeoutMs: DAY,
          expired: `The flow did not finish within ${duration(DAY)}, and goes no further.`,
          notice: "That has to wait: a flow is running here. /stop ends it.",
          commit: async (tx, wait) =>
            void (await loaded.start(tx, { ...program, serial: false, mandate, agent: turn.agent, wait })),
        },
      };
    },
  });

function codeTool(host: Host): Tool {
  const online = host.config.sandbox.network || host.config.sandbox.type === "none";
  return defineTool({
    name: CODE_TOOL,
    description: "Run a flow's code node in the sandbox.",
    input: z.object({ language: z.enum(LANGUAGES), code: z.string(), input: z.string() }),
    risk: "exec",
    profile: "coding",
    judgedAs: "exec",
    onCrash: "report",
    async assess({ language, code }) {
      await host.sandbox.ready().catch((error) => {
        throw new Error(`Code nodes are off. ${errorMessage(error)}`);
      });
      // An "always" covers this program, whatever it is given to read.
      return { command: code, scope: `${language}: ${code}`, outward: online };
    },
    run: async (input, context) => (await import("./code.ts")).runCode(host, input, context, online),
  });
}
