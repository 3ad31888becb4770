import * as z from "zod";
import { SetupError } from "../../src/contracts/errors.ts";
import type { Identity, ProbeContext } from "../../src/contracts/probe.ts";
import { type Account, Client } from "./client.ts";
import { identify, nameOf } from "./receive.ts";
import { lackOf, Refusal } from "./refusal.ts";
import { SCOPES, VITAL_SCOPES } from "./status.ts";

/** It asks for a socket's address and never opens it: Slack would hand that socket some of the messages. */
export async function probe(account: Account, { network, signal }: ProbeContext): Promise<Identity> {
  let lacking: string[] = [];
  const granted = (scopes: string[]): void => {
    lacking = SCOPES.filter((scope) => !scopes.includes(scope));
  };
  const client = new Client(account, network, { granted, refused: () => {} });
  try {
    const bot = await identify(client, signal);
    await client.call("apps.connections.open", {}, z.unknown(), signal);
    if (lacking.some((scope) => VITAL_SCOPES.includes(scope))) throw new SetupError(lackOf(lacking));
    return { identity: nameOf(bot), warnings: lacking.length > 0 ? [lackOf(lacking)] : [] };
  } catch (error) {
    throw error instanceof Refusal && error.badToken ? new SetupError(error.message) : error;
  }
}
