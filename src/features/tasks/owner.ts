// The board as whoever holds the server token or the terminal uses it.

import type { ZodType } from "zod";
import { RefusedError } from "../../contracts/errors.ts";
import type { Reader } from "../../contracts/store.ts";
import { describeIssues } from "../../kit/parse.ts";
import { API_OWNER } from "../access/api.ts";
import { detailOf } from "./activity.ts";
import type { Actor } from "./board.ts";
import { noSuchTask } from "./input.ts";
import { findTask } from "./table.ts";
import type { TaskDetail } from "./types.ts";

/** Requests for approval go to the dashboard's chat. The work came through no conversation, so no /stop ends it. */
export const OWNER: Actor = {
  name: "Owner",
  mandate: {
    caller: { id: API_OWNER.user, name: "Owner", role: "owner" },
    from: { channel: API_OWNER.channel, chat: "dashboard" },
    direct: true,
    agents: [],
    conversations: [],
    readOnly: false,
    tainted: false,
  },
};

export function parsed<T>(schema: ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (error) throw new RefusedError(describeIssues(error));
  return data;
}

export async function readTask(reader: Reader, id: number): Promise<TaskDetail> {
  const task = await findTask(reader, id);
  if (!task) throw noSuchTask(id);
  return detailOf(reader, task);
}
