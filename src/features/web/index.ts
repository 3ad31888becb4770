import * as z from "zod";
import { defineFeature } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { defineTool, type Tool } from "../../contracts/tool.ts";
import { fetchInput } from "./fetch-input.ts";
import { settings } from "./settings.ts";

/** The web for agents: `fetch` and `web_search`, and the guard on where a URL may lead. */
export const web = defineFeature({
  name: "web",
  settings,
  toolNames: ["fetch", "web_search"],
  check({ search }, { report }) {
    if (search.engine === "searxng" && !search.url) report(["search", "url"], "is missing. Add your SearXNG's address");
    if (search.engine !== "brave" && search.api_key) report(["search", "api_key"], 'is only for engine = "brave"');
  },
  doctor: async (context) => (await import("./doctor.ts")).examine(context),
  setup: (host) => ({ tools: [fetchTool(host), searchTool(host)] }),
});

const LOOKS_UP = { core: true, risk: "read", role: "member", profile: "minimal" } as const;

const fetchTool = (host: Host<typeof settings>): Tool =>
  defineTool({
    ...LOOKS_UP,
    name: "fetch",
    description: "Read a web page or call an HTTP API.",
    input: fetchInput,
    onCrash: "report",
    assess: async (input, { turn }) => (await import("./fetch.ts")).assess(host, input, turn),
    run: async (input, context) => (await import("./fetch.ts")).run(host, input, context),
  });

const searchTool = (host: Host<typeof settings>): Tool =>
  defineTool({
    ...LOOKS_UP,
    name: "web_search",
    description: "Search the web.",
    input: z.object({ query: z.string().trim().min(1).max(400) }),
    onCrash: "rerun",
    run: async ({ query }, { signal }) => (await import("./search.ts")).search(host, query, signal),
  });
