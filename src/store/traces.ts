import type { Param, Reader } from "../contracts/store.ts";
import type { Dispatched, Handled, Queues, Spell, Stretch } from "../contracts/trace.ts";
import { idAt } from "../kit/id.ts";
import { parseSteps } from "./steps.ts";

type Stored<T> = Omit<T, "message" | "steps"> & { message: string; steps: string };

async function handledWhere(reader: Reader, where: string, ...params: Param[]): Promise<Handled[]> {
  const rows = await reader.all<Omit<Stored<Handled>, "queued"> & { caller: string | null }>(
    `SELECT id, conversation, message, caller, received_at AS "receivedAt", finished_at AS "finishedAt", outcome, reason, steps
     FROM inbox WHERE ${where}`,
    ...params,
  );
  return rows.map(({ caller, message, steps, ...rest }) => ({
    ...rest,
    queued: caller !== null,
    message: JSON.parse(message),
    steps: parseSteps(steps),
  }));
}

async function dispatchedWhere(reader: Reader, where: string, ...params: Param[]): Promise<Dispatched[]> {
  const rows = await reader.all<Stored<Dispatched>>(
    `SELECT id, conversation, message, state, error, sending_at AS "sendingAt", finished_at AS "finishedAt", steps
     FROM outbox WHERE ${where}`,
    ...params,
  );
  return rows.map((row) => ({ ...row, message: JSON.parse(row.message), steps: JSON.parse(row.steps) }));
}

function within({ conversation, from, to, limit, oldest }: Stretch): [string, ...Param[]] {
  const threads = `${conversation}/`;
  return [
    `(conversation = ? OR SUBSTR(conversation, 1, ?) = ?) AND id >= ? AND id < ? ORDER BY id ${oldest ? "ASC" : "DESC"} LIMIT ?`,
    conversation,
    [...threads].length,
    threads,
    idAt(from),
    idAt(to),
    limit,
  ];
}

export const traces: Omit<Queues, "deadLetters" | "retry" | "drop"> = {
  handled: (reader, stretch) => handledWhere(reader, ...within(stretch)),

  dispatched: (reader, stretch) => dispatchedWhere(reader, ...within(stretch)),

  repliesTo: (reader, { id, conversation }) =>
    dispatchedWhere(reader, "conversation = ? AND turn = ? ORDER BY id", conversation, id),

  async ahead(reader, { id, conversation, receivedAt }) {
    const where = "conversation = ? AND id < ? AND caller IS NOT NULL AND (finished_at IS NULL OR finished_at > ?)";
    const params = [conversation, id, receivedAt];
    const found = await reader.get<{ count: number }>(`SELECT COUNT(*) AS count FROM inbox WHERE ${where}`, ...params);
    if (!found?.count) return { count: 0 };
    const [last] = await handledWhere(reader, `${where} ORDER BY id DESC LIMIT 1`, ...params);
    return { count: found.count, last };
  },

  spells: (reader, channel, from, to) =>
    reader.all<Spell>(
      `SELECT state, detail, since, seen_at AS until FROM channel_spells
       WHERE channel = ? AND since >= COALESCE((SELECT MAX(since) FROM channel_spells WHERE channel = ? AND since <= ?), 0)
         AND since <= COALESCE((SELECT MIN(since) FROM channel_spells WHERE channel = ? AND since > ?), ?)
       ORDER BY since, id`,
      ...[channel, channel, from, channel, to, to],
    ),
};
