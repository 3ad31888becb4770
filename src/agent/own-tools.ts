import { resolve } from "node:path";
import type { MessageBus } from "../bus/message-bus.ts";
import type { StepEvent, StepRequest } from "../contracts/backend.ts";
import type { AgentConfig } from "../contracts/config.ts";
import type { Registry } from "../contracts/registry.ts";
import type { Store } from "../contracts/store.ts";
import type { Effects, Risk, Wait } from "../contracts/tool.ts";
import { where } from "../contracts/turn.ts";
import { isRecord } from "../kit/parse.ts";
import { isInside, resolveLinks } from "../kit/paths.ts";
import { beginWait, takeWait, untilOver } from "../store/waits.ts";
import { consultGuards, witness } from "./guard.ts";
import type { Journal } from "./journal.ts";
import { pastOf } from "./past.ts";

/** Where an outside agent asks before it uses a tool of its own, and tells what it did. */
export interface OwnToolDesk {
  permit: StepRequest["permit"];
  report(event: Extract<StepEvent, { type: "tool_start" | "tool_result" }>): Promise<void>;
}

/** Puts an outside agent's tools before the same guards and witnesses as paw's. */
export class OwnTools {
  constructor(
    private readonly registry: Registry,
    private readonly store: Store,
    private readonly bus: MessageBus,
  ) {}

  of(journal: Journal, agent: AgentConfig): OwnToolDesk {
    const { turn, lease, signal } = journal;
    const redact = (text: string): string => this.bus.redactor.redact(text);
    return {
      permit: async (name, input, risk) => {
        const effects = await effectsOf(input, risk, agent).catch((): Effects => ({ risk: "exec" }));
        const action = { type: "tool", name, input, ownTool: true, past: pastOf(journal), signal, ...effects } as const;
        const verdict = await consultGuards(this.registry, action, turn);
        return verdict?.type === "wait" ? this.#await(journal, name, verdict.wait) : verdict?.type === "allow";
      },
      report: async (event) => {
        this.bus.emit({ ...event, ...where(turn) });
        const seen =
          event.type === "tool_start"
            ? ({ type: "started", tool: event.tool, input: redact(event.input) } as const)
            : ({ ...event, type: "ended", ran: true, text: redact(event.text) } as const);
        await lease.commit((tx) => witness(this.registry, seen, turn, tx));
      },
    };
  }

  /** The agent's process is in mid-run, so this wait keeps its worker, and a restart ends it with the run. */
  async #await({ turn, lease, signal }: Journal, tool: string, wait: Wait): Promise<boolean> {
    const id = await lease.commit((tx) => beginWait(tx, turn, wait, { tool, approval: true }));
    await untilOver(this.store, id, signal);
    return !signal.aborted && (await this.store.write((tx) => takeWait(tx, id))).answer === "proceed";
  }
}

/** Agents name their fields as they like. A file that is not plainly in the agent's folders could be anything. */
async function effectsOf(input: unknown, risk: Risk, { workspace, roots }: AgentConfig): Promise<Effects> {
  const fields = isRecord(input) ? input : {};
  if (risk !== "read" && risk !== "write") {
    const command = [fields.command ?? []].flat().join(" ");
    return { risk, outward: true, ...(command && { command, scope: command }) };
  }
  const real = (named: string[]): Promise<string[]> =>
    Promise.all(named.map((path) => resolveLinks(resolve(workspace, path))));
  const [folders, paths] = await Promise.all([real([workspace, ...roots]), real(pathsIn(fields))]);
  const allIn = (some: string[]): boolean => paths.every((path) => some.some((folder) => isInside(folder, path)));
  if (paths.length === 0 || !allIn(folders)) return { risk: risk === "read" ? "external" : "exec" };
  return { risk, scope: paths.join(", "), beyondWorkspace: !allIn(folders.slice(0, 1)) };
}

/** An agent may expand a tilde, which is never the workspace. */
function pathsIn(value: unknown, key = ""): string[] {
  if (typeof value === "string") return /paths?$|^(source|destination)$/i.test(key) ? [value.replace(/^~/, "/")] : [];
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, key));
  return isRecord(value) ? Object.entries(value).flatMap(([name, item]) => pathsIn(item, name)) : [];
}
