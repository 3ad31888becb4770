import { type Adapter, type AdapterContext, deliveredByMailbox } from "../../src/contracts/adapter.ts";
import { untilAborted } from "../../src/kit/time.ts";
import { forOrigins } from "./origins.ts";
import { Reception } from "./reception.ts";
import { Visitors } from "./visitors.ts";

export async function createWebchat(origins: string[], context: AdapterContext): Promise<Adapter<null>> {
  const reception = new Reception(await Visitors.load(context), context);
  context.serve(forOrigins(origins, context, (call) => reception.answer(call)));
  return {
    ...deliveredByMailbox,
    run() {
      context.health("connected", origins.length > 0 ? origins.join(", ") : "List your site in origins to embed it.");
      return untilAborted(context.signal);
    },
  };
}
