// What follows the questions, once all is saved: the owner pairs, and paw starts.
import * as clack from "@clack/prompts";
import type { Printed } from "../../contracts/feature.ts";
import type { Plan } from "../../contracts/setup/save.ts";
import { tableAt } from "../../contracts/setup/site.ts";
import { subjectOf, typesOn } from "../../contracts/setup/subject.ts";
import { reloadDaemon } from "../call-daemon.ts";
import type { Invocation } from "../invocation.ts";
import { start } from "../start.ts";
import { isRunning, pairOwner } from "./pairing.ts";
import type { Session } from "./unattended.ts";

export async function finish(invocation: Invocation, { site }: Session, plan: Plan, saved: Printed): Promise<void> {
  const running = await isRunning(site.home);
  clack.log.success(running ? `${saved.text}\n${await reloadDaemon(site.home)}` : saved.text);

  const earlier = Object.keys(tableAt(site.written, "channels") ?? {})
    .filter((name) => typesOn(site, "channels").includes(String(tableAt(site.written, "channels", name)?.type ?? name)))
    .map((name) => subjectOf(site, "channels", name));
  const channel = [plan.channel?.subject ?? [], earlier].flat().find(({ ownerless }) => !ownerless);
  const named = plan.owner ?? [site.written.owners ?? []].flat()[0];
  if (channel && !named) await pairOwner(invocation, site.home, channel.name);
  if (running) return clack.outro("Done.");

  const way = await clack.select({
    message: "Start paw?",
    options: [
      { value: "here", label: "In this terminal", hint: "until Ctrl-C" },
      { value: "later", label: "Not now" },
    ],
  });
  if (way !== "here") return clack.outro("Done. Start it with: paw start");
  clack.outro("Starting.");
  await start(invocation.catalog, invocation.file);
}
