import type { Identity, ProbeContext } from "../../src/contracts/probe.ts";
import { errorMessage } from "../../src/kit/errors.ts";
import type { Secret } from "../../src/kit/secret.ts";
import { holdSocket } from "../../src/kit/socket.ts";
import { SECOND, TimeoutError, withDeadline } from "../../src/kit/time.ts";
import { readKeys } from "./keys.ts";

/** Less than the whole probe has, so that one silent relay does not hide the others. */
const RELAY_MS = 8 * SECOND;

/** A key needs no login, so this only sees which relays answer. */
export async function probe(secretKey: Secret, relays: string[], context: ProbeContext): Promise<Identity> {
  const { npub } = readKeys(secretKey, context.conceal);
  const outcomes = await Promise.allSettled(relays.map((url) => knock(url, context)));
  const faults = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? errorMessage(outcome.reason) : []));
  if (faults.length === relays.length) throw new Error(`no relay answers: ${faults.join("; ")}. Check relays`);
  return { identity: npub, warnings: faults.map((fault) => `${fault}. If it stays away, take it out of relays`) };
}

function knock(url: string, { network, signal }: ProbeContext): Promise<void> {
  const opened = new AbortController();
  return withDeadline(RELAY_MS, signal, (deadline) =>
    holdSocket(network, url, {
      signal: AbortSignal.any([deadline, opened.signal]),
      onOpen: () => opened.abort(),
      onMessage: () => {},
    }),
  ).catch((error) => {
    throw error instanceof TimeoutError ? new Error(`${new URL(url).host} does not answer`) : error;
  });
}
