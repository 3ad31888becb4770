import { ADDRESS, MailServer, PASSWORD, TRUSTED } from "../../support/mail.ts";
import { needProgram } from "../../support/programs.ts";
import { adapterContract } from "../contract.ts";

needProgram("dovecot");
const WRONG = "canary-wrong-password";
let people = 0;

/** One person, who keeps to one thread. */
function chatOn(server) {
  const from = `user${people++}@sender.test`;
  const references = [];
  async function write(fields) {
    const mail = await server.deliver({ from, references: [...references], inReplyTo: references.at(-1), ...fields });
    references.push(mail.messageId);
    return mail;
  }
  return {
    say: (text) => write({ text }),
    seen: () => server.sentTo(from).map(({ text }) => text.trim()),
    redeliver: ({ raw }) => server.append(raw),
    echo: (text) => write({ from: ADDRESS, text }),
    sendFile: (filename, content, text) => write({ text, attachments: [{ filename, content }] }),
  };
}

adapterContract({
  type: "email",
  can: ["files", "replay", "redelivery", "echo", "refusal", "link", "login"],
  async open() {
    const server = await MailServer.listen();
    return {
      config: { ...server.config, trusted_server: TRUSTED },
      secrets: [PASSWORD, WRONG],
      wrongCredentials: { password: WRONG },
      at: (port) => ({ imap: `127.0.0.1:${port}` }),
      close: server.close,
      direct: () => chatOn(server),
      refuseNextSend: () => server.refusals.push(451),
      connections: () => server.connections,
      dropLink: () => server.dropLinks(),
    };
  },
});
