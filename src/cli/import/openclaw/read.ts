import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ProviderKind } from "../../../contracts/config.ts";
import type { Plan } from "../plan.ts";
import { readAgents, readBindings } from "./agents.ts";
import { readChannels } from "./channels.ts";
import { Installation } from "./installation.ts";
import { readJobs } from "./jobs.ts";
import { readModels } from "./models.ts";
import { readSkills } from "./skills.ts";
import { readTools } from "./tools.ts";
import { readWorkspace } from "./workspace.ts";

/** Parts of the config that are read, or that hold only OpenClaw's bookkeeping. */
const READ =
  "agents bindings channels accessGroups commands models auth tools skills cron env secrets meta wizard $schema".split(
    " ",
  );

const ADVICE: Record<string, string> = {
  gateway: "paw has its own port and token, under [server].",
  hooks: "Give a schedule a webhook instead. See docs/schedules.md.",
  mcp: "Save its servers as a JSON file, and run `paw mcp import FILE`.",
  plugins: "paw cannot run OpenClaw's plug-ins.",
};

export interface Abilities {
  providers: ProviderKind[];
  toolNames: string[];
}

export function readOpenClaw(folder: string, env: NodeJS.ProcessEnv, { providers, toolNames }: Abilities): Plan {
  const claw = new Installation(folder, env);
  const channels = readChannels(claw);
  const agents = readAgents(claw);
  for (const agent of agents) {
    readTools(claw, agent, toolNames);
    readWorkspace(claw, agent);
  }
  readModels(claw, agents, providers);
  readBindings(claw, agents, channels);
  readSkills(claw, agents);
  readJobs(claw, agents, channels);
  for (const key of Object.keys(claw.config).filter((each) => !READ.includes(each))) {
    claw.plan.leave("config", key, ADVICE[key] ?? "paw has no such settings.");
  }
  if (existsSync(join(claw.folder, "agents")))
    claw.plan.leave("other", "conversations", "Each chat starts afresh in paw.");
  return claw.plan;
}
