import type { Identity, ProbeContext } from "../../src/contracts/probe.ts";
import { type Account, Graph } from "./graph.ts";
import { explained, isFinal } from "./health.ts";

/** Only a webhook from Meta can prove `app_secret` and `verify_token`. */
export async function probe(account: Account, { network, signal }: ProbeContext): Promise<Identity> {
  const identity = await new Graph(account, network).phoneNumber(signal).catch((error) => {
    throw isFinal(error) ? explained(error) : error;
  });
  return { identity };
}
