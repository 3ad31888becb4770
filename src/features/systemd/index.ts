import { defineFeature } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import type { Log } from "../../contracts/log.ts";
import { errorMessage } from "../../kit/errors.ts";
import { SECOND, sleep, untilAborted } from "../../kit/time.ts";

/** Tells systemd that paw is ready, alive and stopping. Outside a `Type=notify` unit it does nothing. */
export const systemd = defineFeature({
  name: "systemd",
  setup: (host) => (process.env.NOTIFY_SOCKET ? { service: (signal) => report(host, signal) } : {}),
});

async function report({ log, stopping }: Host, signal: AbortSignal): Promise<void> {
  await notify(log, "READY=1");
  const watchdogMs = Number(process.env.WATCHDOG_USEC ?? 0) / 1000;
  // The pings come from the event loop, so a daemon that hangs stops sending them.
  while (watchdogMs > 0 && !signal.aborted) {
    await notify(log, "WATCHDOG=1");
    await sleep(watchdogMs / 3, signal);
  }
  await untilAborted(signal);
  if (stopping.aborted) await notify(log, "STOPPING=1");
}

/** Node cannot open a Unix datagram socket, so systemd's own tool sends the message. */
async function notify(log: Log, message: string): Promise<void> {
  const { execFile } = await import("node:child_process");
  const { PATH, NOTIFY_SOCKET } = process.env;
  await new Promise<void>((done) => {
    execFile("systemd-notify", [message], { env: { PATH, NOTIFY_SOCKET }, timeout: 5 * SECOND }, (error) => {
      if (error) log.warn(`systemd-notify failed: ${errorMessage(error)}`);
      done();
    });
  });
}
