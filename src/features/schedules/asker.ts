// What the tools do. They reach only the asker's own schedules, and in a group only those that report to it.
import { RefusedError } from "../../contracts/errors.ts";
import { conversationId } from "../../contracts/message.ts";
import type { Param, Tx } from "../../contracts/store.ts";
import { mandateOf, type ToolContext, type ToolResult } from "../../contracts/tool.ts";
import type { Turn } from "../../contracts/turn.ts";
import { oneLine } from "../../kit/text.ts";
import { Zone } from "../../kit/zone.ts";
import { applyChange, changed, cleanId, noSuchSchedule } from "./change.ts";
import { checkRoom, draft, insertIfRoom, readZone } from "./create.ts";
import { runsAbove } from "./lineage.ts";
import type { ToolRequest } from "./requests.ts";
import type { SchedulesHost } from "./settings.ts";
import { newestRuns, select } from "./table.ts";
import { type Change, summaryOf } from "./types.ts";
import { describe, timeNow, viewOf, viewsOf } from "./view.ts";

const MAX_LISTED = 50;
const MAX_SUMMARY = 200;

/** The time is in every answer, errors included: the prompt cannot hold it and stay the same from turn to turn. */
export async function add(host: SchedulesHost, request: ToolRequest, { turn, past }: ToolContext): Promise<ToolResult> {
  const { config, store } = host;
  const zone = readZone(request.timezone || config.timezone);
  const { prompt, at, cron, every } = request;
  const timed = Boolean(at || request.in || cron || every);
  if (!prompt && !timed) return { text: timeNow(zone) };
  try {
    if (!prompt || !timed) throw new RefusedError("Give a prompt, and one of at, in, cron and every.");
    const schedule = draft(config, {
      mandate: mandateOf(turn, past),
      agent: turn.agent,
      action: { prompt },
      when: request,
      zone,
      skipMissed: request.skip_missed,
      parent: runsAbove(turn)[0]?.schedule,
    });
    await checkRoom(store, config, schedule);
    const commit = async (tx: Tx): Promise<void> => {
      await insertIfRoom(tx, config, schedule);
      host.changed(tx);
    };
    return { text: `${describe(viewOf(schedule))} ${timeNow(zone)}`, commit };
  } catch (error) {
    if (!(error instanceof RefusedError)) throw error;
    return { text: `Nothing was scheduled. ${error.message} ${timeNow(zone)}`, failed: true };
  }
}

function reach({ caller, message }: Turn): [where: string, ...params: Param[]] {
  const own = "caller = ? AND state <> 'done'";
  return message.direct ? [own, caller.id] : [`${own} AND chat = ?`, caller.id, conversationId(message.from)];
}

export async function list({ config, store }: SchedulesHost, turn: Turn): Promise<ToolResult> {
  const [where, ...params] = reach(turn);
  const found = await select(store, `${where} ORDER BY due_at NULLS FIRST LIMIT ${MAX_LISTED + 1}`, ...params);
  const lines = [timeNow(new Zone(config.timezone))];
  for (const view of viewsOf(found.slice(0, MAX_LISTED))) {
    const [last] = await newestRuns(store, view.id, 1);
    const lastRun = last ? ` Last run: ${last.outcome}.` : "";
    lines.push(`${describe(view)}${lastRun} To ${view.to}: ${oneLine(summaryOf(view.action), MAX_SUMMARY)}`);
  }
  if (found.length === 0)
    lines.push(turn.message.direct ? "You have no schedules." : "You have no schedules in this chat.");
  if (found.length > MAX_LISTED) lines.push("There are more, which `paw schedule list` and the dashboard show.");
  return {
    text: lines.join("\n"),
    distrust: found.some(({ mandate }) => mandate.tainted) ? "suspect" : undefined,
    loads: found.length > 0 ? ["schedule_pause", "schedule_resume", "schedule_remove"] : undefined,
  };
}

export async function change(host: SchedulesHost, turn: Turn, id: string, what: Change): Promise<ToolResult> {
  const [where, ...params] = reach(turn);
  const [schedule] = await select(host.store, `${where} AND id = ?`, ...params, cleanId(id));
  if (!schedule)
    return { text: `${noSuchSchedule(id).message} schedule_list shows yours.`, failed: true, loads: ["schedule_list"] };
  return {
    text: what === "remove" ? `Schedule ${schedule.id} is removed.` : describe(viewOf(changed(schedule, what))),
    async commit(tx) {
      await applyChange(tx, host, schedule.id, what);
      host.changed(tx);
    },
  };
}
