import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { CommandError } from "../../contracts/errors.ts";
import type { CliContext, Printed } from "../../contracts/feature.ts";
import { errorCode, errorMessage } from "../../kit/errors.ts";
import { columns, oneLine, plural } from "../../kit/text.ts";
import { SECOND, sleep } from "../../kit/time.ts";
import { dryRun } from "./dry-run.ts";
import type { Program } from "./executor.ts";
import { describe, Library, readFlowFile } from "./library.ts";
import type { RunRow } from "./records.ts";
import { FEATURE, type FlowFile, type RunRequest } from "./types.ts";

const RUNS = "/api/v1/flows/runs";
const POLL_MS = 50;
const ASK_EVERY_MS = SECOND;
/** Long enough for a restart. */
const PATIENCE_MS = 30 * SECOND;

const STARTED = z.object({ id: z.string() });
const APPROVALS = z.object({
  pending: z.array(z.object({ code: z.string(), tool: z.string(), conversation: z.string() })),
});

export function list(context: CliContext): Printed {
  const library = new Library(context);
  const flows = library.names().map((name) => {
    const { example, graph, problems } = library.get(name);
    return { name, example, description: graph?.description ?? "", problems };
  });
  const rows = flows.map(({ name, example, description, problems }) => {
    return [name, problems.length > 0 ? "faulty" : example ? "example" : "saved", oneLine(description, 200)];
  });
  return { data: { flows }, text: columns(rows) };
}

/** A sound flow. One that is given as a file finds the flows that it uses beside it first. */
function open(context: CliContext): { library: Library; flow: FlowFile; files: Record<string, string> } {
  const [argument = ""] = context.args;
  const isFile = /[\\/.]/.test(argument) || statSync(argument, { throwIfNoEntry: false })?.isFile();
  const name = isFile ? basename(argument).replace(/\.toml$/i, "") : argument;
  const files = new Map<string, string>();
  const library = new Library(context, (wanted) => {
    const path = wanted === name ? argument : join(dirname(argument), `${wanted}.toml`);
    if (isFile && existsSync(path)) files.set(wanted, readFlowFile(path));
    return files.get(wanted);
  });
  try {
    if (isFile) statSync(argument);
    const flow = library.get(name);
    if (flow.problems.length > 0) throw new CommandError(describe(isFile ? argument : `${name}.toml`, flow.problems));
    return { library, flow, files: Object.fromEntries(files) };
  } catch (error) {
    if (errorCode(error) === "ENOENT") throw new CommandError(`There is no file ${argument}.`);
    throw error;
  }
}

export function check(context: CliContext): Printed {
  const { graph } = open(context).flow;
  const counts = `${plural(graph?.nodes.length ?? 0, "node")} and ${plural(graph?.edges.length ?? 0, "edge")}`;
  return { data: graph, text: `The flow is sound, with ${counts}.` };
}

export async function run(context: CliContext): Promise<Printed> {
  const { library, flow, files } = open(context);
  const [input, serial] = [String(context.flags.input ?? ""), Boolean(context.flags.serial)];
  if (context.flags.dryRun) return showPlan({ bundle: library.bundle(flow.name), input: { text: input }, serial });

  const request: RunRequest = { name: flow.name, input, files, serial };
  const { id } = STARTED.parse(await context.callDaemon(RUNS, request));
  const stop = (): void => void context.callDaemon(`${RUNS}/${id}/stop`, {}).catch(() => process.exit(1));
  process.once("SIGINT", stop);
  const { state, result, model_calls } = await outcomeOf(context, id);
  if (state !== "done") throw new CommandError(`The flow did not finish. ${result}`);
  return { data: { output: result, model_calls }, text: result ?? "" };
}

function showPlan(program: Program): Printed {
  try {
    const data = dryRun(program);
    const rows = data.plan.flatMap((stage, at) =>
      stage.map(({ step, does }, row) => [row ? "" : `${at + 1}.`, step, does]),
    );
    const caveat = data.exact ? "" : ", counting every branch and round, and one item where a list is not known yet";
    return { data, text: `${columns(rows)}\n\n${plural(data.model_calls, "model call")}${caveat}.` };
  } catch (error) {
    throw new CommandError(`The flow would fail. ${errorMessage(error)}`);
  }
}

type Outcome = Pick<RunRow, "state" | "result" | "model_calls">;

/** It reads the store, and so outlasts a restart of the daemon. */
async function outcomeOf({ store, callDaemon }: CliContext, id: string): Promise<Outcome> {
  const told = new Set<string>();
  for (let [askedAt, heardAt] = [Date.now(), Date.now()]; ; await sleep(POLL_MS)) {
    const row = await store.get<Outcome>("SELECT state, result, model_calls FROM flow_runs WHERE id = ?", id);
    if (!row) throw new CommandError("The run is not in the store that this config names. Use the daemon's config.");
    if (row.state !== "running") return row;
    if (Date.now() - askedAt < ASK_EVERY_MS) continue;
    askedAt = Date.now();
    const { data } = APPROVALS.safeParse(await callDaemon("/api/v1/approvals").catch(() => undefined));
    if (data) heardAt = Date.now();
    if (Date.now() - heardAt > PATIENCE_MS) {
      throw new CommandError(
        `paw has stopped. The run ${id} goes on when paw starts, and the dashboard shows its output.`,
      );
    }
    for (const { code, tool, conversation } of data?.pending ?? []) {
      if (!conversation.startsWith(`@${FEATURE}:${id}:`) || told.has(code)) continue;
      told.add(code);
      process.stderr.write(
        `${tool} needs an approval. Give it on the dashboard, or send /approve ${code} in a chat.\n`,
      );
    }
  }
}
