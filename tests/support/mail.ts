// One mailbox on a real Dovecot, and a real SMTP server that keeps what it is given. Both on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { ImapFlow } from "imapflow";
import MailComposer from "nodemailer/lib/mail-composer";
import PostalMime from "postal-mime";
import { SMTPServer } from "smtp-server";
import { onTestFinished } from "vitest";
import { certificateIn } from "./certificate.ts";
import { freePort, scratch, until } from "./util.ts";

export const ADDRESS = "paw@home.test";
export const PASSWORD = "canary-mail-password";
export const TRUSTED = "mx.home.test";

export const passed = (address) => `${TRUSTED}; dmarc=pass (p=reject) header.from=${address.split("@")[1]}`;

function dovecotConfig(folder, port, tlsPort, tls) {
  const { uid, gid, username } = userInfo();
  const asRoot = uid === 0;
  return `
base_dir = ${folder}/run
state_dir = ${folder}/state
log_path = ${folder}/log
protocols = imap
listen = 127.0.0.1
${tls ? `ssl_cert = <${tls.certificate}\nssl_key = <${tls.key}` : "ssl = no"}
${asRoot ? "" : `default_login_user = ${username}\ndefault_internal_user = ${username}\ndefault_internal_group = ${gid}`}
auth_failure_delay = 0
mail_fsync = never
mail_max_userip_connections = 100
mail_location = maildir:${folder}/mail/box
passdb {
  driver = passwd-file
  args = ${folder}/passwords
}
userdb {
  driver = static
  args = uid=${asRoot ? 65534 : uid} gid=${asRoot ? 65534 : gid} home=${folder}/mail
}
namespace inbox {
  inbox = yes
${["Drafts", "Sent", "Trash", "Archive"].map((name) => `mailbox ${name} {\nauto = create\nspecial_use = \\${name}\n}`).join("\n")}
}
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  inet_listener imap {
    port = ${port}
  }
  inet_listener imaps {
    port = ${tls ? tlsPort : 0}
  }
}
`;
}

const listening = async (server) => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
};

export class MailServer {
  /** What SMTP took, parsed by a library that paw does not use, with `raw`, `recipients` and `secure`. */
  sent = [];
  /** Reply codes for the next mails. "silence" takes one and never answers; "hang up" takes it and drops the line. */
  refusals = [];
  smtpPassword = PASSWORD;
  inbox = "INBOX";
  /** How often paw has connected to IMAP. */
  connections = 0;
  #sockets = new Set();
  #cleanUps = [];
  #mails = 0;

  static async start(options = {}) {
    const server = await MailServer.listen(options);
    onTestFinished(server.close);
    return server;
  }

  static async listen({ tls = false } = {}) {
    const server = new MailServer();
    server.folder = scratch((cleanUp) => server.#cleanUps.unshift(cleanUp));
    server.tls = tls ? certificateIn(server.folder) : undefined;
    const [imap, smtp] = [await server.#startImap(), await server.startSmtp()];
    server.config = { address: ADDRESS, password: PASSWORD, imap: `127.0.0.1:${imap}`, smtp: `127.0.0.1:${smtp}` };
    return server;
  }

  close = async () => {
    for (const cleanUp of this.#cleanUps) await cleanUp();
  };

  dropLinks() {
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Puts a mail in the inbox, as the trusted server would after checking it. Resolves to what was delivered. */
  async deliver({ from, results = passed(from), headers = {}, arrived = undefined, ...rest }) {
    const messageId = `<m${this.#mails++}@sender.test>`;
    const mail = { from, to: ADDRESS, subject: "Hello", messageId, headers, ...rest };
    const top = [results].flat().map((value) => `Authentication-Results: ${value}\r\n`);
    const raw = top.join("") + (await new MailComposer(mail).compile().build());
    await this.append(raw, arrived);
    return { ...mail, raw };
  }

  append = (raw, arrived = undefined) => this.client.append(this.inbox, raw, [], arrived);

  sentTo = (address) => this.sent.filter(({ recipients }) => recipients.includes(address));

  /** The mails in a folder, parsed, with their `flags`. */
  async mailsIn(folder) {
    const { exists } = await this.client.mailboxOpen(folder, { readOnly: true });
    const fetched = exists ? await this.client.fetchAll("1:*", { source: true, flags: true }) : [];
    await this.client.mailboxClose();
    return Promise.all(fetched.map(async ({ source, flags }) => ({ ...(await PostalMime.parse(source)), flags })));
  }

  async #startImap() {
    const { folder } = this;
    const port = await freePort();
    this.tlsPort = await freePort();
    // Started as root, it reads and writes as others.
    chmodSync(folder, 0o755);
    mkdirSync(join(folder, "mail"));
    chmodSync(join(folder, "mail"), 0o777);
    writeFileSync(join(folder, "passwords"), `${ADDRESS}:{PLAIN}${PASSWORD}\n`);
    writeFileSync(join(folder, "conf"), dovecotConfig(folder, port, this.tlsPort, this.tls));
    const dovecot = spawn("/usr/sbin/dovecot", ["-F", "-c", join(folder, "conf")], {
      detached: true,
      stdio: ["ignore", "ignore", "inherit"],
    });
    const exited = once(dovecot, "exit");
    this.#cleanUps.unshift(() => process.kill(-dovecot.pid, "SIGKILL") && exited);
    const log = join(folder, "log");
    await until("Dovecot to start", () => existsSync(log) && readFileSync(log, "utf8").includes("starting up"));
    const auth = { user: ADDRESS, pass: PASSWORD };
    this.client = new ImapFlow({ host: "127.0.0.1", port, secure: false, doSTARTTLS: false, auth, logger: false });
    await this.client.on("error", () => {}).connect();
    this.#cleanUps.unshift(() => this.client.close());

    // paw comes by way of a relay, which can count and cut its connections.
    const relay = createServer((near) => {
      const far = connect(port, "127.0.0.1");
      this.connections++;
      this.#sockets.add(near);
      for (const [one, other] of [
        [near, far],
        [far, near],
      ]) {
        one
          .setNoDelay()
          .on("error", () => {})
          .on("close", () => other.destroy())
          .pipe(other);
      }
    });
    this.#cleanUps.unshift(() => relay.close() && this.dropLinks());
    return listening(relay);
  }

  /** Resolves to its port. */
  startSmtp(options = {}) {
    const refusal = (responseCode) => Object.assign(new Error("Not this one"), { responseCode });
    const { key, certificate } = this.tls ?? {};
    const server = new SMTPServer({
      ...(this.tls ? { key: readFileSync(key), cert: readFileSync(certificate) } : { disabledCommands: ["STARTTLS"] }),
      allowInsecureAuth: true,
      disableReverseLookup: true,
      closeTimeout: 1,
      onAuth: ({ username, password }, _session, done) =>
        username === ADDRESS && password === this.smtpPassword ? done(null, { user: username }) : done(refusal(535)),
      onRcptTo: ({ address }, _session, done) => done(address.startsWith("nobody@") ? refusal(550) : null),
      onData: async (stream, { envelope, secure }, done) => {
        const recipients = envelope.rcptTo.map(({ address }) => address);
        const raw = Buffer.concat(await stream.toArray()).toString();
        const fate = this.refusals.shift();
        if (typeof fate === "number") return done(refusal(fate));
        this.sent.push({ ...(await PostalMime.parse(raw)), raw, recipients, secure });
        if (fate === "hang up") for (const connection of server.connections) connection.close();
        else if (!fate) done();
      },
      ...options,
    }).on("error", () => {});
    this.#cleanUps.unshift(() => server.close());
    server.listen(0, "127.0.0.1");
    return once(server.server, "listening").then(() => server.server.address().port);
  }
}
