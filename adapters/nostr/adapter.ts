import type { Adapter, AdapterContext, Limits } from "../../src/contracts/adapter.ts";
import { errorMessage } from "../../src/kit/errors.ts";
import type { Secret } from "../../src/kit/secret.ts";
import { MINUTE, SECOND } from "../../src/kit/time.ts";
import { SIGNED_KEPT_MS } from "./compose.ts";
import { Directory } from "./directory.ts";
import { Inbound } from "./inbound.ts";
import { readKeys } from "./keys.ts";
import { Outbound } from "./outbound.ts";
import { Pool } from "./pool.ts";
import { Reader } from "./reader.ts";
import type { Relay } from "./relay.ts";
import { type Part, render } from "./render.ts";

const LIMITS: Limits = {
  // Every relay has its own rule, and says `rate-limited:` when this is too much.
  pace: [{ scope: "channel", count: 10, perMs: 10 * SECOND }],
  resendSafeMs: SIGNED_KEPT_MS,
  stallMs: 5 * MINUTE,
};

export function createAdapter(secretKey: Secret, urls: string[], context: AdapterContext): Adapter<Part> {
  const keys = readKeys(secretKey, context.conceal);
  const pool = new Pool(urls, keys, context);
  const directory = new Directory(pool);
  const outbound = new Outbound(keys, pool, directory, context);
  const reader = new Reader(keys, new Inbound(context.channel, keys, directory), context);

  function follow(relay: Relay, listening: () => void): Promise<void> {
    const { host } = new URL(relay.url);
    outbound.announceInboxes(relay).catch((error) => {
      if (relay.open) context.log.warn(`${host} did not take paw's list of relays: ${errorMessage(error)}`);
    });
    return reader.follow(relay, listening);
  }

  return {
    limits: LIMITS,
    async run() {
      await reader.begin();
      await Promise.race([pool.run(follow), reader.failure]);
    },
    render,
    send: (delivery) => outbound.send(delivery),
  };
}
