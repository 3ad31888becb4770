import type { MessageBus } from "../bus/message-bus.ts";
import type { BackendContext, BackendDefinition } from "../contracts/backend.ts";
import type { Config } from "../contracts/config.ts";
import type { Host } from "../contracts/host.ts";
import type { Registry } from "../contracts/registry.ts";
import type { Files, Store } from "../contracts/store.ts";
import { appendEntry, loadEntries } from "../store/transcript.ts";
import { AgentLoop } from "./agent-loop.ts";
import { AgentRouter } from "./agent-router.ts";
import { asker, embedder } from "./ask.ts";
import { Backends } from "./backends.ts";
import { compact } from "./compaction.ts";
import { Lender } from "./lent-tools.ts";
import { ModelCaller } from "./model-call.ts";
import { MAX_ENTRIES, ModelStep } from "./model-step.ts";
import { OwnTools } from "./own-tools.ts";
import { turnStopper } from "./stop.ts";
import { ToolRunner } from "./tool-runner.ts";
import { Toolbox } from "./toolbox.ts";

export interface AgentServices {
  config: Config;
  store: Store;
  files: Files;
  bus: MessageBus;
  registry: Registry;
}

/** The agent side, as the rest of the daemon sees it. */
export interface Agents extends Pick<Host, "ask" | "embed" | "spend" | "summarise" | "stopTurn" | "tools"> {
  loop: AgentLoop;
  close(): Promise<void>;
}

export function createAgents(
  { config, store, files, bus, registry }: AgentServices,
  definitions: BackendDefinition[],
  contextFor: (backend: string) => BackendContext,
): Agents {
  const backends = new Backends(definitions, contextFor);
  const caller = new ModelCaller(config.limits, backends, registry, store, bus);
  const router = new AgentRouter(config, caller, bus);
  const toolbox = new Toolbox(registry);
  const runner = new ToolRunner(toolbox, registry, bus, files);
  const lender = new Lender(config.limits, toolbox, runner, store, bus);
  const model = new ModelStep(router, toolbox, new OwnTools(registry, store, bus), lender, registry, files, bus);
  return {
    loop: new AgentLoop(config, bus, registry, model, runner),
    tools: () => toolbox.all(),
    stopTurn: turnStopper(config, bus, registry),
    ask: asker(router, bus.redactor, definitions),
    embed: embedder(router, caller, bus.redactor, definitions),
    spend: (turn, purchase, signal) => caller.spend({ turn, signal }, purchase.model.provider.type, purchase),
    async summarise(turn, signal) {
      const entries = await loadEntries(store, turn.transcript, MAX_ENTRIES);
      const summary = await compact(router, { turn, entries, keep: 0, signal });
      return summary && ((tx) => appendEntry(tx, turn, summary));
    },
    async close() {
      await Promise.all([caller.settle(), backends.close()]);
    },
  };
}
