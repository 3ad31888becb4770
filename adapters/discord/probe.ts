import { ApplicationFlags, Routes } from "discord.js";
import * as z from "zod";
import { SetupError } from "../../src/contracts/errors.ts";
import type { Identity, ProbeContext } from "../../src/contracts/probe.ts";
import type { Secret } from "../../src/kit/secret.ts";
import { clientFor } from "./client.ts";
import { explained, INTENT_IS_OFF } from "./gateway.ts";

const Bot = z.object({ username: z.string() });
const Application = z.object({ flags: z.number() });
const READS_MESSAGES = ApplicationFlags.GatewayMessageContent | ApplicationFlags.GatewayMessageContentLimited;

/** It opens no gateway session, of which a bot has only so many a day. */
export async function probe(token: Secret, apiUrl: string, { network, signal }: ProbeContext): Promise<Identity> {
  const client = clientFor(token, apiUrl, network);
  const { username } = await client.get("/users/@me", Bot, signal).catch((error) => {
    throw explained(error);
  });
  const application = await client.get(Routes.currentApplication(), Application, signal).catch(() => undefined);
  if (application && (application.flags & READS_MESSAGES) === 0) throw new SetupError(INTENT_IS_OFF);
  return { identity: `@${username}` };
}
