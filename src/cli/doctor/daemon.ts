import { once } from "node:events";
import { createServer } from "node:net";
import { version } from "../../../package.json";
import type { Config } from "../../contracts/config.ts";
import { explain, type Finding, fail, ok, skip, warn } from "../../contracts/doctor.ts";
import type { Status } from "../../contracts/events.ts";
import { listenFailure } from "../../http/server.ts";
import { errorMessage } from "../../kit/errors.ts";
import { duration } from "../../kit/time.ts";
import { NotRunningError, statusOf } from "../call-daemon.ts";

/** What the running daemon says of itself or, without one, whether one could listen. */
export async function examineDaemon(home: string, server: Config["server"] | undefined): Promise<Finding[]> {
  try {
    return findingsIn(await statusOf(home));
  } catch (error) {
    if (!(error instanceof NotRunningError))
      return [fail("daemon", ...explain(errorMessage(error), "Read its log, and restart it."))];
    return [skip("daemon", "not running. `paw start` runs it"), ...(server ? [await examinePort(server)] : [])];
  }
}

function findingsIn(status: Status): Finding[] {
  const findings = [ok("daemon", `paw ${status.version}, up ${duration(Date.now() - status.started_at)}`)];
  if (status.version !== version) {
    findings.push(warn("daemon", `it runs ${status.version}, and ${version} is installed`, "Restart paw."));
  }
  if (status.config_problem) {
    findings.push(warn("daemon", "its last reload failed, so it runs on an older config", "Run: paw reload"));
  }
  if (status.store.state !== "ok")
    findings.push(fail("daemon", ...explain(status.store.detail, "Check the database.")));
  for (const [name, { state, detail }] of Object.entries(status.channels)) {
    if (state === "connected") continue;
    const usual = state === "stopped" ? "Start it on the dashboard." : "paw keeps trying, and its log says more.";
    const [cause, fix] = explain(detail, usual);
    const message = `the channel ${name} is ${state}${cause && `: ${cause}`}`;
    findings.push((state === "failed" ? fail : warn)("daemon", message, fix));
  }
  return findings;
}

async function examinePort(settings: Config["server"]): Promise<Finding> {
  const server = createServer();
  try {
    await once(server.listen(settings.port, settings.host), "listening");
    return ok("port", `${settings.port} is free`);
  } catch (error) {
    return fail("port", ...explain(listenFailure(settings, error), "Check [server]."));
  } finally {
    server.close();
  }
}
