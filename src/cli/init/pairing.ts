// The first owner pairs by writing to the bot, so a daemon must run: the one that is there, or one for the occasion.
import * as clack from "@clack/prompts";
import * as z from "zod";
import { startDaemon } from "../../daemon.ts";
import { errorMessage } from "../../kit/errors.ts";
import { oneLine, sentence } from "../../kit/text.ts";
import { atMost, SECOND, sleep } from "../../kit/time.ts";
import { callDaemon, isRunning, statusOf } from "../call-daemon.ts";
import { loadFullConfig } from "../full-config.ts";
import type { Invocation } from "../invocation.ts";
import { SHUTDOWN_MS } from "../start.ts";
import { say } from "./prompts.ts";

const POLL_MS = 300;

const Access = z.object({
  owner_code: z.string().nullable(),
  people: z.array(z.object({ user: z.string(), name: z.string(), status: z.string() })),
});

/** All is saved by now, so whatever goes wrong here is only reported. */
export async function pairOwner({ catalog, file }: Invocation, home: string, channel: string): Promise<void> {
  const skipped = new AbortController();
  const skip = (): void => skipped.abort();
  process.on("SIGINT", skip);
  try {
    if (await isRunning(home)) return await waitForOwner(home, channel, skipped.signal);
    const loaded = await loadFullConfig(catalog, { file, env: process.env });
    const quiet = { debug() {}, info() {}, warn() {}, error() {} };
    const daemon = await startDaemon({ catalog, loaded, file, logs: () => quiet }).catch((error) => {
      throw new Error(loaded.redactor.redact(errorMessage(error)));
    });
    await waitForOwner(home, channel, skipped.signal).finally(() => atMost(SHUTDOWN_MS, daemon.stop()));
  } catch (error) {
    say("warn", `Could not pair now. ${sentence(errorMessage(error))}\npaw start shows a code to pair with.`);
  } finally {
    process.off("SIGINT", skip);
  }
}

async function waitForOwner(home: string, channel: string, skipped: AbortSignal): Promise<void> {
  const access = async (): Promise<z.output<typeof Access>> => Access.parse(await callDaemon(home, "/api/v1/access"));
  const { owner_code } = await access();
  if (!owner_code) return;
  clack.note(`/pair ${owner_code}`, "To become the owner, send this to your bot in a private chat");
  say("message", "If your app keeps /pair to itself, send the code alone.\nWaiting for it. Ctrl-C skips this step.");
  let reported = "";
  while (!skipped.aborted) {
    const owner = (await access()).people.find(({ status }) => status === "owner");
    if (owner) {
      say("success", `${oneLine(owner.name, 80) || "You"} (${oneLine(owner.user, 120)}) is the owner.`);
      return welcomed(home);
    }
    const { state, detail = "" } = (await statusOf(home)).channels[channel] ?? {};
    if ((state === "failed" || state === "degraded") && detail !== reported) {
      say("warn", `${channel} is ${state}: ${oneLine(detail, 500)}`);
      reported = detail;
    }
    await sleep(POLL_MS, skipped);
  }
  say("info", "Skipped. The code holds until it is used, and paw access list shows it.");
}

/** Gives the bot's answer a moment to leave before the daemon stops. */
async function welcomed(home: string): Promise<void> {
  const end = Date.now() + 3 * SECOND;
  while (Date.now() < end && (await statusOf(home)).queues.outbound > 0) await sleep(POLL_MS);
}
