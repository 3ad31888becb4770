import type { Adapter, AdapterContext, Limits } from "../../src/contracts/adapter.ts";
import { HOUR, MINUTE } from "../../src/kit/time.ts";
import { download } from "./files.ts";
import { listen } from "./listen.ts";
import { Outbound } from "./outbound.ts";
import { type Part, render } from "./render.ts";
import type { Settings } from "./settings.ts";

const LIMITS: Limits = {
  // Providers lock an account that sends in bursts. This also slows a loop with a robot that does not say it is one.
  pace: [
    { scope: "chat", count: 60, perMs: HOUR },
    { scope: "channel", count: 20, perMs: MINUTE },
  ],
  // A repeat has the same Message-ID, but only some servers drop it for that.
  resendSafeMs: 0,
  stallMs: 3 * MINUTE,
};

export function createAdapter(settings: Settings, context: AdapterContext): Adapter<Part> {
  const outbound = new Outbound(settings, context);
  return {
    limits: LIMITS,
    run: () => listen(settings, context, outbound),
    render,
    send: (delivery, signal) => outbound.send(delivery, signal),
    download: (attachment, signal) => download(settings, attachment, { network: context.network, signal }),
  };
}
