import { defineBackend } from "../../src/contracts/backend.ts";
import { outsideKeys } from "../../src/contracts/outside/settings.ts";

/** Claude Code, through the Claude Agent SDK. */
export const claudeAgent = defineBackend({
  name: "claude-agent",
  settings: outsideKeys,
  doctor: async (_agent, place) => (await import("./sdk.ts")).examine(place),
  load: async (context) => (await import("./backend.ts")).createBackend(context),
});
