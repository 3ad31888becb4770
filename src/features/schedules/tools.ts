import * as z from "zod";
import type { Seams } from "../../contracts/feature.ts";
import { defineTool, type Tool } from "../../contracts/tool.ts";
import { runsAbove } from "./lineage.ts";
import { toolRequest } from "./requests.ts";
import { MAX_FIELD_LENGTH, type SchedulesHost } from "./settings.ts";

const CHANGES = {
  pause: "Pause one of your schedules or reminders.",
  resume: "Resume one of your paused schedules or reminders.",
  remove: "Remove (cancel, delete) one of your schedules or reminders.",
} as const;

export const toolNames = ["schedule", "schedule_list", ...Object.keys(CHANGES).map((change) => `schedule_${change}`)];

/** Each writes only in its result's own transaction, so running it again after a crash is safe. */
const TRAITS = { role: "member", profile: "minimal", risk: "own", onCrash: "rerun" } as const;

export function tools(host: SchedulesHost): Tool[] {
  const changing = (change: keyof typeof CHANGES): Tool =>
    defineTool({
      ...TRAITS,
      name: `schedule_${change}`,
      description: CHANGES[change],
      input: z.object({ id: z.string().max(MAX_FIELD_LENGTH).describe("From schedule_list") }),
      run: async ({ id }, { turn }) => (await import("./asker.ts")).change(host, turn, id, change),
    });
  return [
    defineTool({
      ...TRAITS,
      name: "schedule",
      description: "Remind, or run a prompt later. at: ISO 8601; in, every: 90m. {} tells the time.",
      input: toolRequest,
      core: true,
      run: async (input, context) => (await import("./asker.ts")).add(host, input, context),
    }),
    defineTool({
      ...TRAITS,
      name: "schedule_list",
      description: "List your schedules and reminders, with their next and last runs.",
      input: z.object({}),
      risk: "read",
      run: async (_input, { turn }) => (await import("./asker.ts")).list(host, turn),
    }),
    changing("pause"),
    changing("resume"),
    changing("remove"),
  ];
}

/** A run may set reminders, but those may set none, and no run undoes a pause. So every chain ends. */
export const forbids: Seams["forbids"] = ({ name }, turn) => {
  if (!turn.errand) return undefined;
  const depth = runsAbove(turn).length;
  if (name === "schedule" && depth > 1) return "This run was scheduled by another, and may schedule no more.";
  return name === "schedule_resume" && depth > 0 ? "A scheduled run may not resume a schedule." : undefined;
};
