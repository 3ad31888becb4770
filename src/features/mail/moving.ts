import type { ImapFlow } from "imapflow";
import { withImap } from "../../contracts/mail/imap.ts";
import type { Effects, ToolOutput } from "../../contracts/tool.ts";
import { errorMessage } from "../../kit/errors.ts";
import { oneLine, plural } from "../../kit/text.ts";
import type { Job } from "./accounts.ts";
import type { MoveInput } from "./inputs.ts";
import { findMail, foldersOf, noFolder, specialFolder, spelled } from "./mailbox.ts";

/** An owner cannot judge ids, so the request names the mails. */
export const assess = (job: Job, { ids, to }: MoveInput): Promise<Partial<Effects>> =>
  withImap(job.account, job.line, async (client) => {
    const target = await destination(client, job, to);
    const lines = [`To ${target} of ${job.account.address}:`];
    for (const id of new Set(ids)) {
      const { from, subject, folder } = await findMail(client, id);
      if (folder === target) throw new Error(`${id} is in ${target} already. paw deletes nothing for good.`);
      lines.push(`${oneLine(spelled(from), 60)}: ${oneLine(subject, 80)}`);
    }
    return { scope: `${job.account.key}: ${target}`, details: lines.join("\n") };
  });

export const move = (job: Job, { ids, to }: MoveInput): Promise<ToolOutput> =>
  withImap(job.account, job.line, async (client) => {
    const target = await destination(client, job, to);
    let moved = 0;
    try {
      for (const id of new Set(ids)) {
        const { uid } = await findMail(client, id, false);
        if (!(await client.messageMove([uid], target, { uid: true })))
          throw new Error(`The server did not confirm the move of ${id}.`);
        moved++;
      }
      return { text: `Moved ${plural(moved, "mail")} to ${target}.` };
    } catch (error) {
      return {
        text: `Moved ${plural(moved, "mail")} to ${target}, then stopped. ${errorMessage(error)}`,
        failed: true,
      };
    }
  });

/** Without `to`, the trash. */
async function destination(client: ImapFlow, { account }: Job, to: string | undefined): Promise<string> {
  // The library would then expunge the whole folder, with what other clients have only marked as deleted.
  if (!["MOVE", "UIDPLUS", "IMAP4rev2"].some((name) => client.capabilities.has(name)))
    throw new Error("This mail server cannot move a single mail safely.");
  const folders = await foldersOf(client);
  const trash = specialFolder(folders, "Trash");
  const target = to === undefined ? trash : folders.find(({ path }) => path === to.replace(/^inbox$/i, "INBOX"))?.path;
  if (!target)
    throw to === undefined
      ? new Error("This mailbox has no trash, and paw deletes nothing for good.")
      : noFolder(folders);
  if (target === trash && !account.permissions.includes("delete"))
    throw new Error('Moving mail to the trash needs the "delete" permission.');
  return target;
}
