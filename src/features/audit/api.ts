import type { Tx } from "../../contracts/store.ts";
import { type Turn, where } from "../../contracts/turn.ts";
import { newId } from "../../kit/id.ts";
import { clip, storable } from "../../kit/text.ts";
import type { Entry } from "./types.ts";

export type { Entry } from "./types.ts";

/** Who did it and, if in a turn, where. */
export type Actor = Pick<Entry, "actor" | "agent" | "conversation" | "turn">;

/** The actor of what is done at the command line. */
export const CLI = "cli";

const MAX_NAME_LENGTH = 300;
const MAX_DETAIL_LENGTH = 2000;

/** The fields that place an entry in a turn, with its asker as the actor. */
export const during = (turn: Turn): Actor => ({
  actor: turn.caller.id,
  agent: turn.agent,
  ...where(turn),
});

/** Call it in the transaction that makes the change, so that the two stand or fall together. */
export async function record(tx: Tx, entry: Entry): Promise<void> {
  const { kind, action, subject, actor, agent = "", conversation = "", turn = "", detail = "" } = entry;
  await tx.run(
    `INSERT INTO audit (id, at, kind, action, subject, actor, agent, conversation, turn, detail)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    newId(),
    Date.now(),
    ...[kind, action, subject, actor, agent, conversation, turn].map((name) => storable(clip(name, MAX_NAME_LENGTH))),
    storable(clip(detail, MAX_DETAIL_LENGTH)),
  );
}
