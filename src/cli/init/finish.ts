// What follows the questions, once all is saved: the owner pairs, and paw starts.
import * as clack from "@clack/prompts";
import type { Printed } from "../../contracts/feature.ts";
import type { Plan } from "../../contracts/setup/save.ts";
import { type Site, tableAt } from "../../contracts/setup/site.ts";
import { errorMessage } from "../../kit/errors.ts";
import { isRunning, reloadDaemon } from "../call-daemon.ts";
import type { Invocation } from "../invocation.ts";
import { canInstallService, installService } from "../service/install.ts";
import { start } from "../start.ts";
import { pairOwner } from "./pairing.ts";
import { choose, say, showing } from "./prompts.ts";
import type { Session } from "./unattended.ts";

export async function finish(invocation: Invocation, session: Session, plan: Plan, saved: Printed): Promise<void> {
  const { catalog, file } = invocation;
  const { site, flags } = session;
  const running = await isRunning(site.home);
  say("success", running ? `${saved.text}\n${await reloadDaemon(site.home)}` : saved.text);
  const channel = channelToPairOn(site, plan);
  if (channel) await pairOwner(invocation, site.home, channel);
  if (running && !flags.service) return clack.outro("Done.");

  let way = flags.service ? "service" : await askHowToRun(await canInstallService());
  if (way === "service") {
    try {
      const install = (): Promise<Printed> => installService(catalog, { file });
      say("success", (await showing(clack.spinner({ withGuide: false }), "Installing the service", install)).text);
      return clack.outro("Done. To open the dashboard, run: paw dashboard");
    } catch (error) {
      if (flags.service) throw error;
      say("error", errorMessage(error));
      way = await askHowToRun(false);
    }
  }
  if (way !== "here") return clack.outro("Done. Start it with: paw start");
  clack.outro("Starting.");
  await start(catalog, file);
}

/** None when the config names an owner, or has no channel that a person can write from. */
function channelToPairOn({ written, adapters }: Site, { owner, channel }: Plan): string | undefined {
  if (owner || (Array.isArray(written.owners) && written.owners.length > 0)) return undefined;
  if (channel && !channel.subject.ownerless) return channel.subject.name;
  return Object.keys(tableAt(written, "channels") ?? {}).find((name) => {
    const guide = adapters.find(({ type }) => type === (tableAt(written, "channels", name)?.type ?? name))?.guide;
    return guide && !guide.ownerless;
  });
}

/** Ctrl-C has nothing left to cancel here, and means "later". */
const askHowToRun = (asService: boolean): Promise<string> =>
  choose("Start paw?", [
    ...(asService ? [{ value: "service", label: "As a service", hint: "systemd keeps it running" }] : []),
    { value: "here", label: "In this terminal", hint: "until Ctrl-C" },
    { value: "later", label: "Not now" },
  ]).catch(() => "later");
