import type { ChatCommand } from "../../contracts/command.ts";
import { defineFeature } from "../../contracts/feature.ts";
import type { HttpRoute } from "../../contracts/http.ts";
import { hasRows } from "../../contracts/store.ts";
import { cli } from "./cli.ts";
import { eraseAsker, eraseCommand, erasePerson, eraseTranscript } from "./erase.ts";
import { CAPTURE, EMBED, ERASE, jobFor, queueFor } from "./jobs.ts";
import type { Keeper } from "./keeper.ts";
import { linkCommands } from "./links.ts";
import { migrations } from "./schema.ts";
import { check, type MemoryHost, settings } from "./settings.ts";
import { scopeOf, spacesOf } from "./spaces.ts";
import { memoryTools } from "./tools.ts";

/** What a person or a group has told an agent, brought back when it matters. */
export const memory = defineFeature({
  name: "memory",
  settings,
  migrations,
  cli,
  check,
  toolNames: ["memory_store", "memory_search", "memory_forget"],
  erasePerson,
  eraseTranscript,
  toPostgres: async (source, target) => (await import("./vectors.ts")).moveVectors(source, target),
  setup(host) {
    const { recall_tokens, capture, backfill } = host.config.memory;
    let loading: Promise<Keeper> | undefined;
    let loaded: Keeper | undefined;
    const keeper = async (): Promise<Keeper> => {
      loading ??= import("./keeper.ts").then(({ Keeper }) => new Keeper(host));
      loaded = await loading;
      return loaded;
    };
    return {
      async recall(text, turn, signal) {
        if (recall_tokens === 0 || turn.caller.role === "guest") return undefined;
        const spaces = await spacesOf(host.store, scopeOf(turn));
        return spaces.length === 0 ? undefined : (await keeper()).recall(spaces, text, turn, signal);
      },
      async afterTurn(turn, tx) {
        await loaded?.afterTurn(turn, tx);
        const byPerson = !turn.errand && !turn.message.sender.isBot && turn.caller.role !== "guest";
        if (capture && byPerson && !turn.preferences.mode) await queueFor(host, tx, CAPTURE, turn);
      },
      async service(signal) {
        if (backfill)
          await host.exclusively("backfill", signal, async (held) => (await keeper()).embedder?.backfill(held));
      },
      tools: memoryTools(host, keeper),
      commands: [...commands(host, keeper), ...linkCommands(host), eraseCommand(host)],
      inUse: () => hasRows(host.store, "memories"),
      routes: routes(host),
      jobs: [
        jobFor(EMBED, async (turn, signal) =>
          (await keeper()).embedder?.catchUp(await spacesOf(host.store, scopeOf(turn)), turn, signal),
        ),
        jobFor(CAPTURE, async (turn, signal) =>
          (await import("./capture.ts")).capture(host, await keeper(), turn, signal),
        ),
        jobFor(ERASE, (turn) => eraseAsker(host, turn)),
      ],
    };
  },
});

function commands(host: MemoryHost, keeper: () => Promise<Keeper>): ChatCommand[] {
  const command = (name: keyof typeof import("./commands.ts"), description: string): ChatCommand => ({
    name,
    description,
    role: "member",
    prepare: async (call, signal) =>
      (await import("./commands.ts"))[name]({ host, keeper: await keeper() }, call, signal),
  });
  return [
    command("remember", "Remember something"),
    command("recall", "List or search what is remembered"),
    command("forget", "Forget a memory"),
  ];
}

function routes(host: MemoryHost): HttpRoute[] {
  const route = (method: HttpRoute["method"], path: string, name: keyof typeof import("./routes.ts")): HttpRoute => ({
    method,
    path: `/api/v1/memory${path}`,
    access: "owner",
    async handle(call) {
      const body = await (await import("./routes.ts"))[name](host, call);
      if (method !== "GET") host.changed();
      return Response.json(body);
    },
  });
  return [
    route("GET", "", "list"),
    route("GET", "/holders", "holders"),
    route("POST", "", "create"),
    route("POST", "/erase", "erase"),
    route("POST", "/:id", "edit"),
    route("DELETE", "/:id", "forget"),
  ];
}
