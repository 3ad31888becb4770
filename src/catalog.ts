// Every plug-in, one entry each. Features join the seams in this order.

import { apiChannel } from "../adapters/api/index.ts";
import { discord } from "../adapters/discord/index.ts";
import { email } from "../adapters/email/index.ts";
import { irc } from "../adapters/irc/index.ts";
import { matrix } from "../adapters/matrix/index.ts";
import { mattermost } from "../adapters/mattermost/index.ts";
import { nextcloud } from "../adapters/nextcloud/index.ts";
import { nostr } from "../adapters/nostr/index.ts";
import { slack } from "../adapters/slack/index.ts";
import { telegram } from "../adapters/telegram/index.ts";
import { twitch } from "../adapters/twitch/index.ts";
import { webchat } from "../adapters/webchat/index.ts";
import { webhook } from "../adapters/webhook/index.ts";
import { whatsapp } from "../adapters/whatsapp/index.ts";
import { acp, openInterpreter } from "../backends/acp/index.ts";
import { claudeAgent } from "../backends/claude-agent/index.ts";
import { echo } from "../backends/echo/index.ts";
import { native } from "../backends/native/index.ts";
import { providers } from "../backends/native/providers.ts";
import type { Catalog } from "./contracts/catalog.ts";
import { access } from "./features/access/index.ts";
import { api } from "./features/api/index.ts";
import { approvals } from "./features/approvals/index.ts";
import { attachments } from "./features/attachments/index.ts";
import { audit } from "./features/audit/index.ts";
import { browser } from "./features/browser/index.ts";
import { canvas } from "./features/canvas/index.ts";
import { commands } from "./features/commands/index.ts";
import { conversations } from "./features/conversations/index.ts";
import { dashboard } from "./features/dashboard/index.ts";
import { delegation } from "./features/delegation/index.ts";
import { devices } from "./features/devices/index.ts";
import { documents } from "./features/documents/index.ts";
import { exec } from "./features/exec/index.ts";
import { files } from "./features/files/index.ts";
import { flood } from "./features/flood/index.ts";
import { flows } from "./features/flows/index.ts";
import { goals } from "./features/goals/index.ts";
import { guardian } from "./features/guardian/index.ts";
import { history } from "./features/history/index.ts";
import { identity } from "./features/identity/index.ts";
import { injection } from "./features/injection/index.ts";
import { integrations } from "./features/integrations/index.ts";
import { mail } from "./features/mail/index.ts";
import { mcp } from "./features/mcp/index.ts";
import { memory } from "./features/memory/index.ts";
import { metrics } from "./features/metrics/index.ts";
import { outages } from "./features/outages/index.ts";
import { outsideAgents } from "./features/outside-agents/index.ts";
import { policy } from "./features/policy/index.ts";
import { preferences } from "./features/preferences/index.ts";
import { projects } from "./features/projects/index.ts";
import { reload } from "./features/reload/index.ts";
import { research } from "./features/research/index.ts";
import { schedules } from "./features/schedules/index.ts";
import { setup } from "./features/setup/index.ts";
import { skills } from "./features/skills/index.ts";
import { systemd } from "./features/systemd/index.ts";
import { tailscale } from "./features/tailscale/index.ts";
import { talk } from "./features/talk/index.ts";
import { tasks } from "./features/tasks/index.ts";
import { trading } from "./features/trading/index.ts";
import { usage } from "./features/usage/index.ts";
import { vault } from "./features/vault/index.ts";
import { voice } from "./features/voice/index.ts";
import { web } from "./features/web/index.ts";

export const catalog: Catalog = {
  adapters: [
    // One a line, so that adding one changes one line.
    apiChannel,
    matrix,
    mattermost,
    nextcloud,
    telegram,
    slack,
    discord,
    irc,
    twitch,
    nostr,
    webchat,
    webhook,
    whatsapp,
    email,
  ],
  backends: [native, claudeAgent, acp, openInterpreter, echo],
  providers,
  features: [
    // Access comes first: the others act on the role that it gives.
    access,
    flood,
    outsideAgents,
    commands,
    preferences,
    history,
    conversations,
    policy,
    talk,
    exec,
    vault,
    web,
    browser,
    files,
    mcp,
    mail,
    // It takes the recordings, and leaves the other files.
    voice,
    attachments,
    schedules,
    flows,
    usage,
    identity,
    memory,
    skills,
    integrations,
    delegation,
    goals,
    tasks,
    projects,
    research,
    trading,
    documents,
    canvas,
    // These two read a message last, when all its parts are there.
    injection,
    guardian,
    // A guard that asks for a reason of its own comes before this one, whose question would be shown instead.
    approvals,
    audit,
    metrics,
    outages,
    api,
    reload,
    devices,
    tailscale,
    dashboard,
    setup,
    systemd,
  ],
};
