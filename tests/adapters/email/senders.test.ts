import { expect, it } from "vitest";
import { ADDRESS, MailServer, passed, TRUSTED } from "../../support/mail.ts";
import { needProgram } from "../../support/programs.ts";
import { until } from "../../support/util.ts";
import { probeChannel } from "../probe.ts";
import { ANN, answering, OWNER, startEmail } from "./rig.ts";

needProgram("dovecot");
const FAILED = `${TRUSTED}; dmarc=fail header.from=owner.test`;

it("gives a bare From header neither the owner's rights nor the owner's history", async () => {
  const { ask, connect, model } = await startEmail({ access: "open" });
  await connect();
  const { reply } = await ask({ from: OWNER, text: "tangerine Q1" });
  expect(model.requests[0].body.tools).toBeDefined();
  for (const results of [[], FAILED, [FAILED, passed(OWNER)], "other.test; dmarc=pass header.from=owner.test"]) {
    await ask({ from: OWNER, results, ...answering(reply), text: "Q2" });
    expect(model.requests.at(-1).raw).not.toContain("tangerine");
    expect(model.requests.at(-1).body.tools).toBeUndefined();
  }
});

it("answers no robot, list or stranger, and says why in the trace", async () => {
  const { ask, connect, drained, model, paw, server } = await startEmail();
  await connect();
  const unanswered = [
    { headers: { "Auto-Submitted": "auto-replied" } },
    { headers: { Precedence: "bulk" } },
    { headers: { "List-Id": "<news.sender.test>" } },
    { headers: { "Return-Path": "<>" } },
    { headers: { "X-Autoreply": "yes" }, text: "/help" },
    { to: "someone@other.test" },
    { from: "MAILER-DAEMON@sender.test" },
    { from: ADDRESS },
    { from: `${ANN}, ${OWNER}`, results: passed(ANN) },
    { from: "stranger@other.test" },
    { from: OWNER, results: FAILED },
    { from: OWNER, results: [], text: "/pair ABCDEFGH" },
  ];
  for (const fields of unanswered) await server.deliver({ from: ANN, text: "Q1", references: "<t@a>", ...fields });
  await server.append(
    `Authentication-Results: ${passed(ANN)}\r\nFrom: ${ANN}\r\nFrom: ${OWNER}\r\nTo: ${ADDRESS}\r\n\r\nQ1`,
  );
  await server.append("not a mail at all");
  await ask({ from: ANN, text: "Q2", headers: { "Auto-Submitted": "no" } });
  expect(await drained()).toBe(0);
  expect([server.sent.length, model.requests.length]).toEqual([1, 1]);
  const { stdout } = await paw.cli("trace", `email:${ANN}/t@a`);
  for (const reason of ["an automatic mail", "mail from a list", "a bounce", "not in its To"])
    expect(stdout).toContain(reason);
});

it("pairs an owner whom the server vouches for", async () => {
  const { ask, connect, paw } = await startEmail({}, { owners: [] });
  await connect();
  const [pair] = await until("the code", () => paw.output.match(/\/pair [\w-]+/));
  expect((await ask({ from: OWNER, text: `${pair}\n\nOlga` })).reply.text).toContain("You are now the owner");
});

it("warns in a probe when trusted_server is missing, or is not the server that checks the mail", async () => {
  const server = await MailServer.start();
  await server.deliver({ from: ANN, text: "x" });
  const warnings = async (trusted_server) =>
    (await probeChannel("email", { ...server.config, trusted_server })).warnings;
  expect(await warnings(TRUSTED)).toEqual([]);
  expect(await warnings(undefined)).toEqual([expect.stringContaining("is not set")]);
  expect(await warnings("home.test")).toEqual([expect.stringContaining(`names ${TRUSTED}`)]);
});
