import * as z from "zod";
import { defineTool, type Tool } from "../../contracts/tool.ts";
import * as field from "./fields.ts";
import type { Keeper } from "./keeper.ts";
import type { MemoryHost } from "./settings.ts";

const FOR_MEMBERS = { role: "member", profile: "minimal", onCrash: "rerun" } as const;

export const memoryTools = (host: MemoryHost, keeper: () => Promise<Keeper>): Tool[] => [
  defineTool({
    ...FOR_MEMBERS,
    name: "memory_store",
    description: "Remember one lasting fact.",
    input: z.object({
      content: field.content,
      category: field.category.optional(),
      importance: field.importance.optional(),
    }),
    risk: "own",
    core: true,
    async run(draft, { turn, past }) {
      const kept = await keeper();
      const refusal = await kept.refusal(host.store, turn);
      if (refusal) return { text: refusal, failed: true };
      return {
        text: "Stored.",
        commit: async (tx) => void (await kept.keep(tx, turn, { ...draft, source: "tool" }, past)),
      };
    },
  }),
  defineTool({
    ...FOR_MEMBERS,
    name: "memory_search",
    description: "Search memories and past conversations.",
    input: z.object({ query: z.string().trim().min(1).max(2000) }),
    risk: "read",
    core: true,
    run: async ({ query }, { turn, signal }) => (await keeper()).report(query, turn, signal),
  }),
  defineTool({
    ...FOR_MEMBERS,
    name: "memory_forget",
    description: "Forget a memory that is wrong, outdated or unwanted, by the number that memory_search gives it.",
    input: z.object({ id: z.int().min(1) }),
    risk: "own",
    async run({ id }, { turn }) {
      const kept = await keeper();
      const found = await kept.reach(host.store, turn, id);
      if (typeof found === "string") return { text: found, failed: true };
      return { text: `Memory #${id} is forgotten.`, commit: (tx) => kept.forget(tx, id) };
    },
  }),
];
