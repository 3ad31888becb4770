import { MailServer, TRUSTED } from "../../support/mail.ts";
import { until } from "../../support/util.ts";
import { withChannel } from "../rig.ts";

export const [OWNER, ANN] = ["olga@owner.test", "ann@sender.test"];

/** Not yet connected. Olga is the owner, and Ann a member. */
export async function startEmail(table = {}, root = {}) {
  const server = await MailServer.start();
  const keys = { ...server.config, trusted_server: TRUSTED, access: "pairing", allow: [ANN], ...table };
  const rig = await withChannel("email", keys, { owners: ["email:Olga@Owner.test"], ...root });
  /** Resolves to the mail, with paw's next one to its sender as `reply`. */
  async function ask(fields) {
    const before = server.sentTo(fields.from).length;
    const mail = await server.deliver(fields);
    return { ...mail, reply: await until("a reply", () => server.sentTo(fields.from)[before]) };
  }
  return { ...rig, server, ask };
}

export const answering = ({ messageId, references = "", subject }) => ({
  inReplyTo: messageId,
  references: `${references} ${messageId}`,
  subject,
});
