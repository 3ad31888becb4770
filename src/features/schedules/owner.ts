// What the command line and the dashboard do. Both act as an owner, on everyone's schedules.

import type { Mandate } from "../../contracts/errand.ts";
import { RefusedError } from "../../contracts/errors.ts";
import { type Address, conversationId, parseAddress } from "../../contracts/message.ts";
import { nearest, suggestion } from "../../contracts/settings.ts";
import { describeIssues } from "../../kit/parse.ts";
import { matchesGlob, oneLine } from "../../kit/text.ts";
import { API_OWNER, ownerChats } from "../access/api.ts";
import { applyChange, cleanId, noSuchSchedule } from "./change.ts";
import { draft, insertIfRoom, readZone } from "./create.ts";
import { type OwnerRequest, ownerRequest } from "./requests.ts";
import { MAX_FIELD_LENGTH, MAX_PROMPT_LENGTH, type SchedulesHost } from "./settings.ts";
import { count, newestRuns, type Schedule, select } from "./table.ts";
import { type Action, BODY, type Change, type Changed, type RunView, type ScheduleList } from "./types.ts";
import { describe, viewOf, viewsOf } from "./view.ts";

export type Context = Pick<SchedulesHost, "config" | "store" | "toolNames">;

const DASHBOARD_CHAT: Address = { channel: API_OWNER.channel, chat: "dashboard" };
const MAX_RUNS = 50;

/** The schedule that an owner's request comes to, not yet stored. */
export async function drafted(context: Context, asked: unknown): Promise<Schedule> {
  const { config } = context;
  const { data, error } = ownerRequest.safeParse(asked);
  if (error) throw new RefusedError(describeIssues(error));
  const agent = data.agent || "default";
  const agents = Object.keys(config.agents);
  if (!agents.includes(agent)) throw new RefusedError(`There is no agent "${agent}". ${suggestion(agent, agents)}`);
  const schedule = draft(config, {
    mandate: await mandateFor(context, data.to),
    agent,
    action: actionOf(context, data),
    when: data,
    zone: readZone(data.timezone || config.timezone),
    skipMissed: data.skip_missed,
  });
  if (schedule.timing.type === "never" && !data.webhook) {
    throw new RefusedError("Say when it runs, with at, in, cron or every, or give it a webhook.");
  }
  return schedule;
}

export async function add(context: Context, asked: unknown): Promise<Changed> {
  const { config, store } = context;
  const schedule = await drafted(context, asked);
  return store.write(async (tx) => {
    await insertIfRoom(tx, config, schedule);
    if (ownerRequest.parse(asked).webhook) return applyChange(tx, context, schedule.id, "webhook");
    const view = viewOf(schedule);
    return { result: describe(view), schedule: view };
  });
}

export const change = (context: Context, id: string, what: Change): Promise<Changed> =>
  context.store.write((tx) => applyChange(tx, context, id, what));

/** Paused ones first, then by their next time. `search` is looked for in the id, the action, the user and the chat. */
export async function list(context: Context, search: string, limit: number): Promise<ScheduleList> {
  const { config, store } = context;
  const matching = "LOWER(id || ' ' || caller || ' ' || chat || ' ' || action) LIKE LOWER(?) ESCAPE '!'";
  const pattern = `%${oneLine(search, MAX_FIELD_LENGTH).replace(/[!%_]/g, "!$&")}%`;
  const order = "CASE state WHEN 'paused' THEN 0 WHEN 'active' THEN 1 ELSE 2 END, due_at NULLS LAST, created_at DESC";
  const { from } = await mandateFor(context, undefined);
  return {
    schedules: viewsOf(await select(store, `${matching} ORDER BY ${order} LIMIT ?`, pattern, limit)),
    total: await count(store, `schedules WHERE ${matching}`, pattern),
    defaults: { timezone: config.timezone, to: conversationId(from), agents: Object.keys(config.agents) },
  };
}

/** The history outlives a schedule that was removed. */
export async function runs({ store }: Context, id: string | undefined): Promise<RunView[]> {
  const found = await newestRuns(store, id && cleanId(id), MAX_RUNS);
  if (id && found.length === 0 && !(await count(store, "schedules WHERE id = ?", cleanId(id))))
    throw noSuchSchedule(id);
  return found;
}

function actionOf({ toolNames }: Context, { prompt, tool, input }: OwnerRequest): Action {
  if (prompt && !tool && !input) return { prompt };
  if (prompt || !tool) throw new RefusedError("Give either a prompt, or a tool and its input.");
  if (!toolNames.some((pattern) => matchesGlob(pattern, tool))) {
    const meant = nearest(tool, toolNames);
    throw new RefusedError(`There is no tool "${tool}".${meant ? ` Did you mean "${meant}"?` : ""}`);
  }
  const written = JSON.stringify(input ?? {}, (_key, value: unknown) => {
    // Spliced into a command, a path or an address, a stranger's text would become part of it.
    if (typeof value !== "string" || value === BODY || !value.includes(BODY)) return value;
    throw new RefusedError(`${BODY} must be a whole value, as in {"input": "${BODY}"}.`);
  });
  if (written.length > MAX_PROMPT_LENGTH) throw new RefusedError(`The input is over ${MAX_PROMPT_LENGTH} characters.`);
  return { tool, input: input ?? {} };
}

/** Only an owner's own chat is known to be private. A schedule that reports there is that owner's. */
async function mandateFor({ config, store }: Context, to: string | undefined): Promise<Mandate> {
  const owners = await ownerChats(store, config);
  const asked = to ? parseAddress(to) : (owners[0]?.to ?? DASHBOARD_CHAT);
  if (!asked) throw new RefusedError(`"${to}" is not a chat. Write CHANNEL:CHAT or CHANNEL:CHAT/THREAD.`);
  const channels = Object.keys(config.channels);
  if (!channels.includes(asked.channel)) {
    throw new RefusedError(`There is no channel "${asked.channel}". ${suggestion(asked.channel, channels)}`);
  }
  const owner = owners.find(({ to }) => to.channel === asked.channel && to.chat === asked.chat);
  return {
    caller: { id: owner?.user ?? API_OWNER.user, name: "Owner", role: "owner" },
    from: { ...owner?.to, ...asked },
    direct: owner !== undefined || asked.channel === API_OWNER.channel,
    agents: [],
    conversations: [conversationId(asked)],
    readOnly: false,
    tainted: false,
  };
}
