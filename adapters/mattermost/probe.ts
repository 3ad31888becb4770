import { SILENT } from "../../src/contracts/log.ts";
import type { Identity, ProbeContext } from "../../src/contracts/probe.ts";
import type { Secret } from "../../src/kit/secret.ts";
import { Client } from "./client.ts";
import { explained } from "./listen.ts";

export async function probe(url: string, token: Secret, { network, signal }: ProbeContext): Promise<Identity> {
  const { username } = await new Client(url, token, { network, log: SILENT }).me(signal).catch((error) => {
    throw explained(error);
  });
  return { identity: `@${username}` };
}
