import type { Adapter, AdapterContext, Limits } from "../../src/contracts/adapter.ts";
import type { Secret } from "../../src/kit/secret.ts";
import { MINUTE, SECOND } from "../../src/kit/time.ts";
import { clientFor } from "./client.ts";
import { listen } from "./gateway.ts";
import { outbound } from "./outbound.ts";
import { type Part, render } from "./render.ts";

const LIMITS: Limits = {
  pace: [
    { scope: "chat", count: 5, perMs: 5 * SECOND },
    // Of Discord's 50 requests a second, some are left for typing and history.
    { scope: "channel", count: 40, perMs: SECOND },
  ],
  // Discord remembers a nonce for "a few minutes".
  resendSafeMs: 2 * MINUTE,
  stallMs: 2 * MINUTE,
  typingMs: 8 * SECOND,
};

export function createAdapter(pasted: Secret, apiUrl: string, context: AdapterContext): Adapter<Part> {
  const client = clientFor(pasted, apiUrl, context.network);
  context.conceal(client.token.reveal());
  return {
    limits: LIMITS,
    run: () => listen(client, context),
    render,
    ...outbound(client, context.files),
    download: ({ ref }, signal) => client.download(ref, signal),
  };
}
