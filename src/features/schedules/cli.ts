import { RefusedError } from "../../contracts/errors.ts";
import type { CliCommand, CliContext, Printed } from "../../contracts/feature.ts";
import { parseJson } from "../../kit/parse.ts";
import { columns, oneLine } from "../../kit/text.ts";
import { Zone } from "../../kit/zone.ts";
import type { settings } from "./settings.ts";
import { BODY, type Change, type Changed, readable, summaryOf } from "./types.ts";

type Context = CliContext<typeof settings>;
type Command = CliCommand<typeof settings>;
type Run = (owner: typeof import("./owner.ts"), context: Context) => Promise<Printed>;

const MAX_LISTED = 20_000;
const MAX_CELL = 60;

const command = (usage: string, description: string, run: Run, flags?: Command["flags"]): Command => ({
  usage: `schedule ${usage}`,
  description,
  flags,
  run: async (context) => run(await import("./owner.ts"), context),
});

const changing = (name: Change, description: string): Command =>
  command(`${name} <id>`, description, async ({ change }, context) =>
    print(await change(context, context.args[0] ?? "", name)),
  );

function print(changed: Changed): Printed {
  const { result, schedule, webhook } = changed;
  const lines = [result];
  if (schedule?.state === "active") lines.push(`Results go to ${schedule.to}.`);
  if (webhook) {
    lines.push(
      "",
      "Its webhook's token is shown only this once:",
      `  POST ${webhook.url}`,
      `  Authorization: Bearer ${webhook.token}`,
    );
  }
  return { text: lines.join("\n"), data: changed };
}

const add: Run = async (owner, context) => {
  const { config: _file, json: _json, skipMissed, input: written, ...named } = context.flags;
  const input = typeof written === "string" ? parseJson(written) : undefined;
  if (written !== undefined && input === undefined) throw new RefusedError("--input is not valid JSON.");
  return print(await owner.add(context, { ...named, prompt: context.args[0], input, skip_missed: skipMissed }));
};

const list: Run = async (owner, context) => {
  const { schedules, total } = await owner.list(context, context.args[0] ?? "", MAX_LISTED);
  const rows = schedules.map(({ id, state, when, timezone, webhook, next: [next], to, action }) =>
    [id, state, webhook ? `${when}, webhook` : when, timezone, next ? readable(next) : "", to, summaryOf(action)].map(
      (cell) => oneLine(cell, MAX_CELL),
    ),
  );
  const more = total > rows.length ? `\n${total - rows.length} more are not shown.` : "";
  const table = columns([["ID", "STATE", "WHEN", "ZONE", "NEXT", "TO", "DOES"], ...rows]) + more;
  return {
    text: total > 0 ? table : "No schedules. `paw schedule add --help` shows how to make one.",
    data: { schedules, total },
  };
};

const runs: Run = async (owner, context) => {
  const found = await owner.runs(context, context.args[0]);
  const zone = new Zone(context.config.timezone);
  const rows = found.map(({ started_at, schedule, cause, outcome, detail }) => [
    readable(zone.write(started_at)),
    schedule,
    cause,
    outcome,
    oneLine(detail, 2 * MAX_CELL),
  ]);
  const table = columns([["STARTED", "SCHEDULE", "CAUSE", "OUTCOME", "DETAIL"], ...rows]);
  return { text: found.length > 0 ? table : "Nothing has run yet.", data: { runs: found } };
};

export const cli: Command[] = [
  command("add [prompt]", "Run a prompt or one tool call later, repeatedly, or from a webhook", add, {
    "--at <time>": "once, at an ISO 8601 time such as 2030-01-31T09:00",
    "--in <length>": "once, after a time such as 20m",
    "--every <length>": "at an interval such as 1h30m",
    "--cron <expression>": 'by the clock, such as "30 9 * * MON-FRI"',
    "--webhook": "make a webhook that starts it, and print its token",
    "--timezone <zone>": "such as Europe/Berlin (default: the config's)",
    "--skip-missed": "do not catch up on a run that paw was down for",
    "--to <channel:chat>": "where results go (default: the first owner's private chat)",
    "--agent <name>": "the agent that runs it (default: default)",
    "--tool <name>": "call this tool, with no model, in place of a prompt",
    "--input <json>": `the tool's input, in which the value "${BODY}" is the webhook's body`,
  }),
  command("list [search]", "Show everyone's schedules", list),
  command("runs [id]", "Show the latest runs, skipped ones included", runs),
  changing("pause", "Stop a schedule from running"),
  changing("resume", "Let a paused schedule run again"),
  changing("run", "Run a schedule now, or when paw next starts"),
  changing("remove", "Delete a schedule"),
  changing("webhook", "Give a schedule a webhook, or a new token in place of its old one"),
  changing("revoke", "Take a schedule's webhook away"),
];
