// What may be asked of the board, by a tool, a route or a command.
import * as z from "zod";
import { RefusedError } from "../../contracts/errors.ts";
import {
  MAX_COLLABORATORS,
  MAX_COMMENT_LENGTH,
  MAX_DESCRIPTION_LENGTH,
  MAX_TITLE_LENGTH,
  PRIORITIES,
  STATUSES,
} from "./types.ts";

const MAX_NAME_LENGTH = 200;

export const noSuchTask = (id: number | string): Error =>
  new RefusedError(`There is no task ${id}. The list has their numbers.`, 404);

const name = z.string().trim().max(MAX_NAME_LENGTH);

export const taskId = z.int().min(1).max(1e9);

export const newTask = z.strictObject({
  title: z.string().trim().min(1).max(MAX_TITLE_LENGTH),
  description: z.string().trim().max(MAX_DESCRIPTION_LENGTH).optional().describe("All that its agents need to know"),
  priority: z.enum(PRIORITIES).optional(),
  lead: name.optional().describe("The agent that does it. Naming one starts the work, unless status says otherwise"),
  collaborators: z.array(name.min(1)).max(MAX_COLLABORATORS).optional().describe("Agents that contribute first"),
  model: name.optional().describe("PROVIDER/MODEL, in place of the agents' own"),
  status: z.enum(STATUSES).optional(),
});

export const taskChange = newTask.partial().extend({
  comment: z.string().trim().min(1).max(MAX_COMMENT_LENGTH).optional().describe("With status blocked, the reason"),
  send_back: z.boolean().optional().describe("Have its agents work on it again, with the comment"),
});

export const taskFilter = z.object({
  search: z.string().trim().max(MAX_TITLE_LENGTH).optional(),
  status: z.enum(STATUSES).optional(),
});

/** An empty `lead` or `model` means none. */
export type NewTask = z.output<typeof newTask>;
export type TaskChange = z.output<typeof taskChange>;
export type TaskFilter = z.output<typeof taskFilter>;

/** A task's number as a person writes it: `12` or `#12`. */
export function readId(written: string): number {
  const id = taskId.safeParse(/^#?\d+$/.test(written) ? Number(written.replace("#", "")) : undefined);
  if (!id.success) throw noSuchTask(JSON.stringify(written.slice(0, MAX_NAME_LENGTH)));
  return id.data;
}
