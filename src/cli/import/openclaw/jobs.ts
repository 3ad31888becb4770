// Cron jobs and heartbeats. Early releases keep them in cron/jobs.json and HEARTBEAT.md, later ones in the database.
import { parseJson } from "../../../kit/parse.ts";
import { oneLine } from "../../../kit/text.ts";
import { SECOND } from "../../../kit/time.ts";
import type { Job } from "../plan.ts";
import type { Agent } from "./agents.ts";
import { type Channel, channelFor, chatIn } from "./channels.ts";
import type { Installation } from "./installation.ts";
import { isOff, listOf, lower, numberOf, type Table, tableOf, textOf, textsOf } from "./values.ts";

const HEARTBEAT_PAUSE = "Every run calls the model and posts its answer, even with nothing to report.";

export function readJobs(claw: Installation, agents: Agent[], channels: Channel[]): void {
  const stored = storedJobs(claw);
  const agentOf = (job: Table): Agent | undefined =>
    agents.find(({ id, name }) => (job.agentId ? id === lower(job.agentId) : name === "default"));
  const isHeartbeat = (job: Table): boolean => tableOf(job.payload).kind === "heartbeat";
  for (const job of stored.filter((each) => !isHeartbeat(each))) {
    const name = oneLine(textOf(job.name) ?? textOf(job.id) ?? "a job with no name", 80);
    const read = claw.attempt("schedule", name, () => readJob(claw, job, agentOf(job), channels));
    if (read) claw.plan.jobs.push({ ...read, name });
  }
  for (const agent of agents) {
    const monitor = stored.find((job) => isHeartbeat(job) && agentOf(job) === agent);
    readHeartbeat(claw, agent, monitor && scratchOf(claw, monitor), channels);
  }
}

function storedJobs(claw: Installation): Table[] {
  const rows = claw.state.cron_jobs ?? [];
  if (rows.length > 0) {
    return rows.map((row) => ({
      id: row.job_id,
      name: row.name,
      ...tableOf(parseJson(String(row.job_json))),
      ...(row.enabled === 0 && { enabled: false }),
    }));
  }
  const file = claw.json("schedule", claw.locate(textOf(tableOf(claw.config.cron).store) ?? "cron/jobs.json"));
  return listOf(tableOf(file).jobs ?? file).map((job) => ({ id: tableOf(job).jobId, ...tableOf(job) }));
}

const scratchOf = (claw: Installation, { id }: Table): string | undefined =>
  textOf(claw.state.cron_job_scratch?.find(({ job_id }) => job_id === id)?.content);

/** Throws the reason why it stays. */
function readJob(claw: Installation, job: Table, agent: Agent | undefined, channels: Channel[]): Omit<Job, "name"> {
  const [payload, schedule] = [tableOf(job.payload), tableOf(job.schedule)];
  const text = textOf(payload.message) ?? textOf(payload.text);
  if (!agent) throw new Error("Its agent is gone.");
  if (job.trigger) throw new Error("A script decides when it runs, and paw has no such condition.");
  if (!text) throw new Error("It has no prompt. A command or a script would need your approval at each run.");
  // Before there was `delivery`, the payload said where a result goes.
  const delivery = {
    mode: payload.deliver === false ? "none" : "announce",
    channel: payload.channel,
    to: payload.to,
    ...tableOf(job.delivery),
  };
  const to = addressOf(delivery, channels);
  const reasons = [
    (isOff(job.enabled) || isOff(tableOf(claw.config.cron).enabled)) && "It was switched off.",
    job.declarationKey !== undefined && "A program made it, and it may rely on that program.",
    delivery.mode !== "announce" &&
      payload.kind !== "systemEvent" &&
      "Its result went to no chat, and in paw each one does.",
    to === null && `It reported to ${textOf(delivery.channel) ?? "a chat"}, which does not move.`,
    payload.toolsAllow !== undefined &&
      !textsOf(payload.toolsAllow).includes("*") &&
      "It was held to some tools, and in paw it has all of its agent's.",
  ];
  return {
    key: textOf(job.id) ?? JSON.stringify([job.name, schedule, text]),
    agent: agent.name,
    prompt: [text, scratchOf(claw, job)].filter(Boolean).join("\n\n"),
    when: timingOf(schedule),
    anchor: numberOf(schedule.anchorMs) ?? numberOf(job.createdAtMs),
    to: to ?? undefined,
    paused: reasons.filter(Boolean).join(" ") || undefined,
  };
}

function timingOf({ kind, at, atMs, everyMs, expr, cron, tz }: Table): Job["when"] {
  const [instant, time, every, expression] = [
    numberOf(atMs ?? at),
    textOf(at),
    numberOf(everyMs),
    textOf(expr ?? cron),
  ];
  if (instant) return { at: new Date(instant).toISOString() };
  if (time) return { at: time.replace(/^[\d-]{10}$/, "$&T00:00"), timezone: "UTC" };
  if (every) return { every: `${every / SECOND}s` };
  if (!expression && kind !== "on-exit" && kind !== "stream") throw new Error("Its time cannot be read.");
  if (!expression) throw new Error("It is not started by the clock. A schedule's webhook can do that in paw.");
  // A sixth field comes first, and is for seconds.
  const fields = expression.replace(/^\d+\s+(?=(\S+\s+){4}\S+$)/, "");
  return { cron: fields, timezone: textOf(tz) ?? Intl.DateTimeFormat().resolvedOptions().timeZone };
}

/** `undefined` for the owner's chat, and `null` for a chat that paw cannot reach. */
function addressOf({ mode, channel: platform, accountId, to, threadId }: Table, channels: Channel[]): Job["to"] | null {
  const written = textOf(to);
  if (mode !== "announce" || !written) return undefined;
  const types = [...new Set(channels.map(({ type }) => type))];
  const implied = types.find((type) => written.startsWith(`${type}:`)) ?? (types.length === 1 ? types[0] : undefined);
  const channel = channelFor(
    channels,
    (platform === "last" ? undefined : lower(platform)) ?? implied,
    textOf(accountId),
  );
  if (!channel) return null;
  const { chat, thread = textOf(threadId) } = chatIn(channel.type, written);
  const { user, chat: group, userIsChat } = channel.platform;
  const isUser = /(^|:)user:|^<@/.test(written) || channel.allow.includes(chat) || !group?.test(chat);
  if (!isUser) return { channel: channel.name, chat, thread };
  if (!user.test(chat)) return null;
  return userIsChat ? { channel: channel.name, chat, thread } : { channel: channel.name, chat, person: true };
}

function readHeartbeat(claw: Installation, agent: Agent, scratch: string | undefined, channels: Channel[]): void {
  const settings = { ...tableOf(agent.defaults.heartbeat), ...tableOf(agent.settings.heartbeat) };
  const written = scratch ?? (agent.workspace && claw.workspaceText("schedule", agent.workspace, "HEARTBEAT.md")) ?? "";
  const checklist = written.replace(/<!--.*?-->/gs, "").trim();
  const hasTasks = checklist.split("\n").some((line) => !/^\s*(#.*|```.*|[-*+]\s*(\[.?\])?)?\s*$/.test(line));
  const [name, prompt] = [`${agent.name}: heartbeat`, textOf(settings.prompt)];
  if (!hasTasks && !prompt) {
    if (written) claw.plan.leave("schedule", name, "Its checklist is empty.");
    return;
  }
  const every = textOf(settings.every)?.replace(/^\d+$/, "$&m") ?? "30m";
  const isZero = Number.parseFloat(every) === 0;
  const { target, to, accountId, activeHours } = settings;
  claw.plan.jobs.push({
    key: `heartbeat ${agent.id}`,
    name,
    agent: agent.name,
    prompt: [prompt ?? "Work through this checklist, and say briefly what needs attention.", hasTasks && checklist]
      .filter(Boolean)
      .join("\n\n"),
    when: { every: isZero ? "30m" : every },
    to: addressOf({ mode: "announce", channel: target, to, accountId }, channels) ?? undefined,
    paused: isZero
      ? "It was switched off."
      : `${HEARTBEAT_PAUSE}${activeHours ? " Its active hours stay: use a cron schedule for those." : ""}`,
  });
}
