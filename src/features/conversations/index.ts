import { type CliCommand, defineFeature } from "../../contracts/feature.ts";
import type { HttpRoute } from "../../contracts/http.ts";
import { PATHS } from "./types.ts";

const run =
  (name: keyof typeof import("./cli.ts").commands): CliCommand["run"] =>
  async (context) =>
    (await import("./cli.ts")).commands[name](context);

/** The owner's view of every chat: what was said, what became of each message, and what was given up. */
export const conversations = defineFeature({
  name: "conversations",
  cli: [
    {
      usage: "trace <channel:chat>",
      description: "Show what became of a chat's recent messages, step by step",
      flags: {
        "--at <time>": 'those around this time, such as 14:02 or "yesterday 14:02"',
        "--limit <count>": "how many to show (default: 20)",
      },
      run: run("trace"),
    },
    {
      usage: "send <channel:chat> [text...]",
      description: "Post a message through the outbox. Without a text it reads standard input",
      run: run("send"),
    },
    {
      usage: "dead list",
      description: "List the replies, messages and jobs that were given up",
      flags: { "--before <id>": "only those older than this one" },
      run: run("list"),
    },
    {
      usage: "dead retry [id...]",
      description: "Queue dead letters again",
      flags: { "--all": "every one, oldest first", "--force": "also a reply that may have arrived already" },
      run: run("retry"),
    },
    {
      usage: "dead drop [id...]",
      description: "Give dead letters up for good",
      flags: { "--all": "every one" },
      run: run("drop"),
    },
  ],
  setup(host) {
    const route = (
      method: "GET" | "POST",
      path: string,
      name: keyof typeof import("./handlers.ts").handlers,
    ): HttpRoute => ({
      method,
      path,
      access: "owner",
      async handle(call) {
        const answer = await (await import("./handlers.ts")).handlers[name](host, call);
        if (method === "POST") host.changed();
        return Response.json(answer);
      },
    });
    return {
      routes: [
        route("GET", PATHS.list, "list"),
        route("POST", PATHS.list, "change"),
        route("GET", PATHS.history, "history"),
        route("GET", PATHS.trace, "trace"),
        route("POST", PATHS.send, "send"),
        route("GET", PATHS.dead, "dead"),
        route("POST", `${PATHS.dead}/:id`, "decide"),
      ],
    };
  },
});
