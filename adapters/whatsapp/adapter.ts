import type { Adapter, AdapterContext, Limits } from "../../src/contracts/adapter.ts";
import { MINUTE, SECOND } from "../../src/kit/time.ts";
import { type Account, Graph } from "./graph.ts";
import { Health } from "./health.ts";
import { Memory } from "./memory.ts";
import { outbound } from "./outbound.ts";
import { type Part, render } from "./render.ts";
import { Webhook } from "./webhook.ts";

const LIMITS: Limits = {
  pace: [
    // Meta allows one message in 6 s to each person, and lends against that for a burst.
    { scope: "chat", count: 40, perMs: 4 * MINUTE },
    { scope: "channel", count: 80, perMs: SECOND },
  ],
  resendSafeMs: 0,
  typingMs: 20 * SECOND,
};

export function createAdapter(account: Account, context: AdapterContext): Adapter<Part> {
  const graph = new Graph(account, context.network);
  const memory = new Memory(context.peers);
  const health = new Health(graph, context);
  const webhook = new Webhook(account, context, memory, health);
  context.serve((call) => webhook.handle(call));
  return {
    limits: LIMITS,
    run: () => health.watch(),
    render,
    ...outbound(graph, context.files, memory, health),
    download: ({ ref }, signal) => graph.download(ref, signal),
  };
}
