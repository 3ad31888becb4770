import { defineFeature, type ToolAction } from "../../contracts/feature.ts";
import { PROFILES, type Risk, type ToolTraits } from "../../contracts/tool.ts";
import { agentsOver, type Turn } from "../../contracts/turn.ts";
import { matchesGlob } from "../../kit/text.ts";
import { deniedBy } from "./commands.ts";
import { MODE_PROMPTS, modeCommand, SUBMIT_PLAN, submitPlan } from "./modes.ts";
import { check, type PolicyConfig, settings } from "./settings.ts";

/** An outside agent's tools have names of their own, so each is judged as the one of paw's that does the same. */
const COUNTERPARTS: Record<Risk, Omit<ToolTraits, "risk">> = {
  read: { name: "read_file", profile: "minimal" },
  own: { name: "write_file", profile: "coding" },
  write: { name: "write_file", profile: "coding" },
  external: { name: "fetch", profile: "coding" },
  exec: { name: "exec", profile: "coding" },
};

/** Which tools and commands an agent may use at all: its profile, its lists, and the conversation's mode. */
export const policy = defineFeature({
  name: "policy",
  settings,
  check,
  toolNames: [SUBMIT_PLAN],
  setup: (host) => ({
    forbids: (tool, turn) => forbidden(host.config, tool, turn),
    async guard(action, turn) {
      const reason = action.type === "tool" ? refused(host.config, action, turn) : undefined;
      return reason === undefined ? undefined : { type: "deny", reason };
    },
    context: async ({ preferences: { mode } }) => mode && MODE_PROMPTS[mode],
    tools: [submitPlan(host)],
    commands: [modeCommand(host)],
    routes: [
      { method: "GET", path: "/api/v1/tools", access: "owner", handle: () => Response.json({ tools: host.tools() }) },
    ],
  }),
});

function forbidden({ agents }: PolicyConfig, tool: ToolTraits, turn: Turn): string | undefined {
  const { name, risk, profile = "full", judgedAs = name } = tool;
  const listedIn = (patterns: string[]): boolean =>
    patterns.some((pattern) => matchesGlob(pattern, name) || matchesGlob(pattern, judgedAs));
  for (const agent of agentsOver(turn).map((id) => agents[id])) {
    if (!agent || listedIn(agent.deny_tools)) return `The owner has switched ${name} off for this agent.`;
    if (name === SUBMIT_PLAN) return turn.preferences.mode === "plan" ? undefined : "This is not plan mode.";
    if (
      PROFILES.indexOf(profile) > PROFILES.indexOf(agent.tools) &&
      !agent.allow_tools.some((pattern) => mayMatch(pattern, name))
    ) {
      return `${name} is not in this agent's tool profile, which is "${agent.tools}".`;
    }
  }
  return readOnly(risk, turn);
}

/** A name that ends in `*` stands for a source's tools, and it is enough that one of them could match. */
function mayMatch(pattern: string, name: string): boolean {
  const [start = ""] = pattern.split("*");
  return (
    matchesGlob(pattern, name) ||
    (name.endsWith("*") && (matchesGlob(name, start) || matchesGlob(pattern.replace(/\*.*/, "*"), name)))
  );
}

function readOnly(risk: Risk, { preferences: { mode } }: Turn): string | undefined {
  return mode && risk !== "read" ? `The conversation is in ${mode} mode, which is read-only.` : undefined;
}

/** What shows only in the call itself. */
function refused(config: PolicyConfig, { ownTool, risk, command }: ToolAction, turn: Turn): string | undefined {
  const patterns = agentsOver(turn).flatMap((id) => config.agents[id]?.deny_commands ?? []);
  const pattern = command && deniedBy(patterns, command);
  if (pattern) return `The owner has forbidden commands like "${pattern}". Do not look for another way to do the same.`;
  return ownTool ? forbidden(config, { ...COUNTERPARTS[risk], risk }, turn) : readOnly(risk, turn);
}
