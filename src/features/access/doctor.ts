import type { Config } from "../../contracts/config.ts";
import { type DoctorContext, type Finding, ok, warn } from "../../contracts/doctor.ts";
import { allOwners } from "./owners.ts";
import { API_OWNER } from "./role.ts";
import { channelOf, type settings } from "./settings.ts";

export async function examine({ config, store, adapters }: DoctorContext<typeof settings>): Promise<Finding[]> {
  const channels = Object.entries(config.channels).filter(([name]) => name !== API_OWNER.channel);
  if (channels.length === 0) return [];
  const owners = store ? await allOwners(store, config.owners) : config.owners;
  const strays = owners.filter((owner) => !Object.hasOwn(config.channels, channelOf(owner)));
  const findings = strays.map((owner) =>
    warn("owners", `${owner} is on a channel that is not configured`, "Correct it in owners, or add that channel."),
  );
  if (owners.length === 0) {
    const fix = 'Send your bot the code that `paw access list` shows, or set owners = ["CHANNEL:USER"].';
    findings.push(
      warn("owners", `${store ? "there is none" : "none is known"}, so approvals and alerts reach no chat`, fix),
    );
  } else if (strays.length === 0) findings.push(ok("owners", owners.join(", ")));

  for (const [name, { access, type }] of channels) {
    // One that is made for strangers has no chats that they share with an owner.
    if (adapters.some((adapter) => adapter.type === type && adapter.defaults?.access === "open")) continue;
    const armed = access === "open" && agentsOn(config, name).find((agent) => hasTools(config.agents[agent]));
    if (!armed) continue;
    const message = `access is open. Guests get no tools, but the agent ${armed} has some, and reads what they write in a group`;
    const fix = `Set access = "pairing" under [channels.${name}], or route it to an agent with tools = "none".`;
    findings.push(warn(`channels.${name}`, message, fix));
  }
  return findings;
}

const hasTools = (agent: object = {}): boolean => !("tools" in agent && agent.tools === "none");

/** Those that a stranger on this channel can reach. */
function agentsOn({ routes }: Config, channel: string): string[] {
  const agents: string[] = [];
  for (const route of routes) {
    if ((route.channel ?? channel) !== channel || route.user !== undefined) continue;
    agents.push(route.agent);
    if (route.chat === undefined && route.thread === undefined) return agents;
  }
  return [...agents, "default"];
}
