import type { Identity, ProbeContext } from "../../src/contracts/probe.ts";
import type { Secret } from "../../src/kit/secret.ts";
import { Homeserver } from "./homeserver.ts";
import { explained, signIn } from "./sync.ts";

/** It never syncs, which would take the device's room keys from a running paw. */
export async function probe(url: string, token: Secret, context: ProbeContext): Promise<Identity> {
  const identity = await signIn(new Homeserver(url, token, context), context.signal).catch((error) => {
    throw explained(error);
  });
  return { identity };
}
