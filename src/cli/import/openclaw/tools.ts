// An agent that was held to some tools is held to their counterparts.
import { matchesGlob } from "../../../kit/text.ts";
import { UNMATCHED_RULE } from "./access.ts";
import type { Agent } from "./agents.ts";
import type { Installation } from "./installation.ts";
import { lower, tableOf, textsOf } from "./values.ts";

/** paw's tool, and the names and groups that stand for it in OpenClaw. */
const COUNTERPARTS: Record<string, string[]> = {
  read_file: ["read", "group:fs"],
  list_dir: ["read", "group:fs"],
  write_file: ["write", "group:fs"],
  edit_file: ["edit", "apply_patch", "group:fs"],
  exec: ["exec", "bash", "group:runtime"],
  fetch: ["web_fetch", "group:web"],
  web_search: ["web_search", "group:web"],
  memory_search: ["memory_search", "memory_get", "group:memory"],
  "schedule*": ["cron", "automations", "group:automation"],
  send_message: ["message", "group:messaging"],
  send_file: ["message", "group:messaging"],
  delegate: ["sessions_spawn", "subagents", "group:sessions"],
  "browser*": ["browser", "group:ui"],
};

export function readTools(claw: Installation, { name, settings }: Agent, toolNames: string[]): void {
  const [shared, own] = [tableOf(claw.config.tools), tableOf(settings.tools)];
  const unmatched = ["toolsBySender", "byProvider"].filter((key) => shared[key] ?? own[key]);
  if (unmatched.length > 0)
    claw.plan.leave("access", `${name}: ${unmatched.map((key) => `tools.${key}`).join(", ")}`, UNMATCHED_RULE);
  const inPaw = (patterns: string[]): string[] =>
    Object.entries(COUNTERPARTS)
      .filter(([tool]) => toolNames.some((known) => matchesGlob(tool, known)))
      .filter(([, names]) => patterns.some((pattern) => names.some((each) => matchesGlob(pattern.toLowerCase(), each))))
      .map(([tool]) => tool);
  const profile = lower(own.profile ?? shared.profile) ?? "full";
  const ceilings = [shared, own]
    .map(({ allow }) => textsOf(allow))
    .filter((list) => list.length > 0 && !list.includes("*"));
  if (profile !== "full" && profile !== "coding") ceilings.push(profile === "messaging" ? ["message"] : []);
  const denied = [shared, own].flatMap(({ deny, exec }) => {
    const { security, mode } = tableOf(exec);
    return [...textsOf(deny), ...([security, mode].includes("deny") ? ["exec"] : [])];
  });
  if (denied.includes("*")) ceilings.push([]);
  if (profile === "full" && ceilings.length + denied.length === 0) return;

  const allow_tools =
    ceilings.length > 0 ? inPaw(["*"]).filter((tool) => ceilings.every((list) => inPaw(list).includes(tool))) : [];
  const [tools, deny_tools] = [ceilings.length > 0 ? "none" : profile, inPaw(denied)];
  const lists = [
    allow_tools.length > 0 && `with ${allow_tools.join(", ")}`,
    deny_tools.length > 0 && `without ${deny_tools.join(", ")}`,
  ];
  claw.plan.settings.push({
    kind: "agent",
    name: `${name}: tools`,
    table: ["agents", name],
    values: { tools, allow_tools, deny_tools },
    note: `Profile ${[tools, ...lists].filter(Boolean).join(", ")}.`,
  });
}
