// Whose memories a turn may see. Every read and write of them starts here.
import { conversationId } from "../../contracts/message.ts";
import type { Reader } from "../../contracts/store.ts";
import type { Turn } from "../../contracts/turn.ts";
import type { Scope } from "./types.ts";

export type Place = Omit<Scope, "kind"> & { kind: Scope["kind"] | "past" };

export interface Space extends Place {
  id: number;
  size: number;
}

const LINKED =
  "SELECT account FROM memory_links WHERE person = (SELECT person FROM memory_links WHERE account = ?) AND account <> ?";

/** A group's threads share its memories. */
export function scopeOf({ message: { direct, from }, caller, agent }: Turn): Scope {
  if (direct) return { kind: "person", holder: caller.id, agent };
  return { kind: "group", holder: conversationId({ channel: from.channel, chat: from.chat }), agent };
}

/** Those that hold anything: a group's one, or a person's and those of the accounts linked to them. */
export function spacesOf(reader: Reader, { kind, holder, agent }: Place): Promise<Space[]> {
  const account = kind === "group" ? "" : holder;
  return reader.all(
    `SELECT * FROM memory_spaces
     WHERE holder IN (SELECT CAST(? AS TEXT) UNION ALL ${LINKED}) AND agent = ? AND kind = ? AND size > 0`,
    ...[holder, account, account, agent, kind],
  );
}

export const allSpaces = (reader: Reader): Promise<(Space & Scope)[]> =>
  reader.all("SELECT * FROM memory_spaces WHERE kind <> 'past' AND size > 0 ORDER BY holder, agent, kind");

/** The same person's other accounts. */
export async function linkedTo(reader: Reader, account: string): Promise<string[]> {
  const rows = await reader.all<{ account: string }>(`${LINKED} ORDER BY account`, account, account);
  return rows.map((row) => row.account);
}
