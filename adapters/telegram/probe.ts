import { SetupError } from "../../src/contracts/errors.ts";
import type { Identity, ProbeContext } from "../../src/contracts/probe.ts";
import type { Secret } from "../../src/kit/secret.ts";
import { Client, Refusal } from "./client.ts";
import { explained, WEBHOOK_IS_SET } from "./poll.ts";

/** It never polls: Telegram would end the poll of a running paw. */
export async function probe(token: Secret, apiUrl: string, { network, signal }: ProbeContext): Promise<Identity> {
  const client = new Client(token, apiUrl, network);
  const { username } = await client.getMe(signal).catch((error) => {
    throw error instanceof Refusal ? explained(error) : error;
  });
  const webhook = await client.getWebhookInfo(signal).catch(() => undefined);
  if (webhook?.url) throw new SetupError(WEBHOOK_IS_SET);
  return { identity: `@${username}` };
}
