// Erasing a person: their memories here, and through the core all that the rest of paw holds.
import type { ChatCommand } from "../../contracts/command.ts";
import { CommandError } from "../../contracts/errors.ts";
import type { Erasure } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { finalMessage } from "../../contracts/message.ts";
import type { Tx } from "../../contracts/store.ts";
import type { Turn } from "../../contracts/turn.ts";
import { codeSpan } from "../../kit/text.ts";
import { record } from "../audit/api.ts";
import { ERASE, queueFor } from "./jobs.ts";
import { unlink } from "./links.ts";
import { moveCursor, remove, removeGradually } from "./records.ts";
import { linkedTo } from "./spaces.ts";

type Eraser = Pick<Host, "store" | "erasePerson">;

/** Their own, and what they stored in groups. */
const THEIRS = ["space IN (SELECT id FROM memory_spaces WHERE holder = ? AND kind <> 'group')", "author = ?"];

export async function erasePerson(tx: Tx, { user }: Erasure): Promise<void> {
  for (const where of THEIRS) await remove(tx, where, user);
  await tx.run("DELETE FROM memory_spaces WHERE holder = ? AND kind <> 'group'", user);
  await unlink(tx, user);
}

/** Memories go first, a few at a time, so that the transaction that takes the rest is short. */
async function eraseAccount({ store, erasePerson }: Eraser, user: string, actor: string): Promise<void> {
  for (const where of THEIRS) await removeGradually(store, where, user);
  await store.write(async (tx) => {
    await erasePerson(tx, user);
    await record(tx, { kind: "privacy", action: "erased", subject: user, actor });
  });
}

/** For an owner of paw. Resolves to the accounts that were erased. The named one goes last, so a retry finds the rest. */
export async function eraseWithLinked(eraser: Eraser, user: string, actor: string): Promise<string[]> {
  const accounts = [...(await linkedTo(eraser.store, user)), user];
  for (const account of accounts) await eraseAccount(eraser, account, actor);
  return accounts;
}

/** Only the account that asks, since a link gives no say over another's access. */
export async function eraseAsker(host: Eraser & Pick<Host, "send">, { caller, message }: Turn): Promise<void> {
  const reply = await eraseAccount(host, caller.id, caller.id).then(
    () => "Your data has been erased.",
    (error) => {
      if (error instanceof CommandError) return `Your memories are erased, but not the rest. ${error.message}`;
      throw error;
    },
  );
  await host.store.write((tx) => host.send(tx, finalMessage(message.from, reply)));
}

export const eraseCommand = (host: Pick<Host, "queueJob">): ChatCommand => ({
  name: "erase",
  description: "Erase all that is stored about you",
  role: "member",
  async atIntake({ argument, turn }, tx) {
    if (!turn.message.direct) return "Use /erase in a private chat.";
    if (argument.toLowerCase() === "confirm") {
      await queueFor(host, tx, ERASE, turn);
      return "Erasing…";
    }
    const linked = (await linkedTo(tx, turn.caller.id)).map(codeSpan).join(", ");
    return [
      "That erases this account's memories, conversations and files for good, and the access that it got by pairing.",
      ...(linked ? [`It leaves ${linked} alone: send it from there too.`] : []),
      "To go on, send /erase confirm",
    ].join(" ");
  },
});

export async function eraseTranscript(tx: Tx, transcript: string): Promise<void> {
  await moveCursor(tx, transcript, 0);
  await remove(tx, "transcript = ?", transcript);
  await tx.run("DELETE FROM memory_cursors WHERE transcript = ?", transcript);
}
