import { SILENT } from "../../src/contracts/log.ts";
import type { Identity, ProbeContext } from "../../src/contracts/probe.ts";
import { type Account, Client } from "./client.ts";
import { explained } from "./poll.ts";

export async function probe(account: Account, { network, signal, conceal }: ProbeContext): Promise<Identity> {
  const client = new Client(account, { network, conceal, log: SILENT });
  try {
    const identity = await client.self(signal);
    // An account can be good while Talk is off for it.
    await client.rooms(undefined, signal);
    return { identity };
  } catch (error) {
    throw explained(error);
  }
}
