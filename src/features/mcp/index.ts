import { defineFeature } from "../../contracts/feature.ts";
import { hasRole } from "../../contracts/message.ts";
import { check, settings } from "./settings.ts";
import type { Sources } from "./sources.ts";

/** The tools of MCP servers. */
export const mcp = defineFeature({
  name: "mcp",
  settings,
  check,
  toolNames: ["mcp_*"],
  cli: [
    {
      usage: "mcp import <file>",
      description: "Add the servers of an mcpServers JSON file to the config, and their secrets to the vault",
      run: async (context) => (await import("./import.ts")).importServers(context),
    },
  ],
  doctor: async (context) => (await import("./doctor.ts")).examine(context),
  setup(host) {
    let sources: Promise<Sources> | undefined;
    return {
      async toolSources(turn) {
        if (!hasRole(turn.caller.role, "owner")) return [];
        sources ??= import("./sources.ts").then(({ Sources }) => new Sources(host));
        return (await sources).of(turn);
      },
      close: async () => (await sources)?.close(),
    };
  },
});
