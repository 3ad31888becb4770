import type { Line } from "../../src/contracts/mail/dial.ts";
import { openImap } from "../../src/contracts/mail/imap.ts";
import type { Attachment } from "../../src/contracts/message.ts";
import { openInbox } from "./listen.ts";
import type { Settings } from "./settings.ts";

/** On a connection of its own, which ends when the reader stops. */
export async function download(
  settings: Settings,
  { ref }: Attachment,
  line: Line,
): Promise<AsyncIterable<Uint8Array>> {
  const [validity, uid = "", part] = ref.split("/");
  async function* bytes(): AsyncIterable<Uint8Array> {
    const client = await openImap(settings, line);
    try {
      // Under another UIDVALIDITY the same number is another mail, perhaps someone else's.
      const same = String((await openInbox(client, settings)).uidValidity) === validity;
      const found = same ? await client.download(uid, part, { uid: true, decodeText: false, chunkSize: 2 ** 20 }) : {};
      if (!found.content) throw new Error("the mail is no longer in its folder");
      yield* found.content;
    } finally {
      client.close();
    }
  }
  return bytes();
}
