import { expect, it } from "vitest";
import { email } from "../../../adapters/email/index.ts";
import { Network } from "../../../src/kit/network.ts";
import { Secret } from "../../../src/kit/secret.ts";
import { MailServer, PASSWORD, TRUSTED } from "../../support/mail.ts";
import { needProgram } from "../../support/programs.ts";
import { until } from "../../support/util.ts";
import { probeChannel } from "../probe.ts";
import { withChannel } from "../rig.ts";
import { ANN, startEmail } from "./rig.ts";

needProgram("dovecot");
const answers = (server) => server.sent.map(({ text }) => text.trim()).sort();

it("leaves the backlog alone, and after a new UIDVALIDITY answers only what it missed", async () => {
  const { ask, connect, drained, paw, server } = await startEmail({ folder: "Bot" });
  const { client } = server;
  await client.mailboxCreate("Bot");
  server.inbox = "Bot";
  const old = await server.deliver({ from: ANN, text: "Q1", date: new Date(2020, 1) });
  await connect();
  // Arrival times count in seconds.
  const second = Math.floor(Date.now() / 1000);
  await until("the next second", () => Date.now() / 1000 >= second + 1);
  const read = await ask({ from: ANN, text: "Q2" });
  await drained();
  await paw.stop();

  await client.mailboxDelete("Bot");
  await client.mailboxCreate("Bot");
  await server.deliver({ from: ANN, text: "Q3" });
  for (const { raw } of [old, read]) await server.append(raw);
  await connect();
  await ask({ from: ANN, text: "Q4" });
  await until("both answers", () => server.sent.length >= 3);
  await drained();
  expect(answers(server)).toEqual(["A2.", "A3.", "A4."]);
  expect(paw.output).toContain("rebuilt the folder");
});

it("is not green while it cannot send, and keeps the reply until it can", async () => {
  const { model, paw, reports, server } = await startEmail();
  server.smtpPassword = "another";
  await paw.start();
  expect(await reports(/cannot send.*password/)).toMatchObject({ state: "degraded" });
  await server.deliver({ from: ANN, text: "Q1" });
  await until("the model call", () => model.requests.length);
  server.smtpPassword = PASSWORD;
  await paw.reaches("email", "connected");
  expect(answers(server)).toEqual(["A1."]);
});

it("repeats a send in doubt under the same Message-ID, and buries one that is refused for good", async () => {
  const { connect, drained, server } = await startEmail();
  await connect();
  server.refusals.push("hang up", undefined, 554);
  for (const text of ["Q1", "Q2"]) await server.deliver({ from: ANN, text, references: "<t@a>" });
  await until("the refusal", () => server.refusals.length === 0);
  expect(await drained()).toBe(1);
  expect(server.sent.map(({ messageId }) => messageId)).toEqual([server.sent[0].messageId, server.sent[0].messageId]);
});

it("downloads a file without running, and not from a rebuilt folder", async () => {
  const server = await MailServer.start();
  const content = Buffer.from(Array.from({ length: 1_500_000 }, (_, i) => i % 251));
  await server.deliver({ from: ANN, text: "Here", attachments: [{ filename: "a.bin", content }] });
  const { uidValidity } = await server.client.status("INBOX", { uidValidity: true });
  const settings = { ...server.config, password: new Secret(PASSWORD), folder: "INBOX" };
  const adapter = await email.load(settings, { network: new Network() });
  async function bytesOf(ref) {
    const chunks = [];
    for await (const chunk of await adapter.download({ ref }, new AbortController().signal)) chunks.push(chunk);
    return Buffer.concat(chunks);
  }
  expect((await bytesOf(`${uidValidity}/1/2`)).equals(content)).toBe(true);
  await expect(bytesOf("1/1/2")).rejects.toThrow("no longer in its folder");
});

it("speaks TLS and STARTTLS, and refuses a server that has neither or is not trusted", async () => {
  const [secure, plain] = [await MailServer.start({ tls: true }), await MailServer.start()];
  const smtps = await secure.startSmtp({ secure: true });
  const starttls = { ...secure.config, tls: true, trusted_server: TRUSTED };
  const implicit = { ...starttls, imap: `imaps://127.0.0.1:${secure.tlsPort}`, smtp: `smtps://127.0.0.1:${smtps}` };
  for (const table of [starttls, implicit]) {
    expect((await probeChannel("email", table)).problem).toMatch(/self.signed/i);
    const { connect, paw } = await withChannel("email", table);
    await connect({ NODE_EXTRA_CA_CERTS: secure.tls.certificate });
    await secure.deliver({ from: ANN, text: "Q1" });
    expect(await until("the reply", () => secure.sent.pop())).toMatchObject({ secure: true });
    await paw.stop();
  }
  const refusal = { refused: true, problem: expect.stringContaining("does not offer TLS") };
  expect(await probeChannel("email", { ...plain.config, tls: true })).toMatchObject(refusal);
  const { paw, reports } = await withChannel("email", { ...starttls, smtp: plain.config.smtp });
  await paw.start({ NODE_EXTRA_CA_CERTS: secure.tls.certificate });
  expect((await reports(/SMTP server .* does not offer TLS/)).state).toBe("degraded");
});
