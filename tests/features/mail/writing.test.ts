import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { letterInput } from "../../../src/features/mail/inputs.ts";
import { OWNER } from "../../support/chat.ts";
import { PASSWORD } from "../../support/mail.ts";
import { needProgram } from "../../support/programs.ts";
import { until } from "../../support/util.ts";
import { approvalIn, idsIn, startMail } from "./rig.ts";

needProgram("dovecot");
const LETTER = { to: ["ann@sender.test"], subject: "Lunch", body: "At one?" };

function place(paw, name, content) {
  const workspace = join(paw.home, "agents/default/workspace");
  mkdirSync(workspace, { recursive: true });
  writeFileSync(join(workspace, name), content);
}

it("shows a reply whole and asks even at the auto level, then sends it in its thread and keeps a copy", async () => {
  const { approve, paw, request, server, use } = await startMail();
  const { messageId } = await server.deliver({
    from: "ann@sender.test",
    replyTo: "desk@sender.test",
    subject: "Rent",
    text: "?",
  });
  place(paw, "proof.txt", "paid");
  const [id] = idsIn(await use("mail_list"));
  const bcc = ["bob@other.test", "nobody@other.test"];
  const asked = await request("mail_send", { reply_to: id, bcc, body: "Paid today.", attachments: ["proof.txt"] });
  for (const shown of ["To: desk@sender.test", "Subject: Re: Rent", "Paid today.", "proof.txt, 4 bytes"])
    expect(asked).toContain(shown);
  expect(server.sent).toEqual([]);

  expect(await approve(asked)).toBe("Sent to desk@sender.test, bob@other.test. The server refused nobody@other.test.");
  expect(server.sent).toMatchObject([{ inReplyTo: messageId, attachments: [{ filename: "proof.txt" }] }]);
  expect(server.sent[0].raw).not.toContain("bob@");
  expect(await server.mailsIn("Sent")).toMatchObject([{ messageId: server.sent[0].messageId }]);
  expect((await paw.cli("audit", "--kind", "mail")).stdout).toContain("Sent to desk");

  expect(await use("mail_draft", { ...LETTER, bcc })).toContain("Saved in Drafts");
  const [draft] = await server.mailsIn("Drafts");
  expect([draft.flags.has("\\Draft"), draft.bcc.length, server.sent.length]).toEqual([true, 2, 1]);
});

it("refuses added headers, secrets, files out of reach or too large, and a file that changed since the request", async () => {
  const { approve, paw, request, server, use } = await startMail();
  place(paw, "keys.txt", PASSWORD);
  place(paw, "half.bin", Buffer.alloc(10 * 2 ** 20));
  for (const [fields, why] of [
    [{ subject: "Hi\r\nBcc: bob@other.test" }, "one line"],
    [{ to: ["ann@sender.test\r\nBcc: bob@other.test"] }, "bare address"],
    [{ to: ["ann@sender.test, bob@other.test"] }, "bare address"],
    [{ attachments: ["keys.txt"] }, "secrets"],
    [{ attachments: [paw.configFile] }, "outside your folders"],
    [{ attachments: ["half.bin", "half.bin"] }, "18 MiB"],
  ])
    expect(await use("mail_send", { ...LETTER, ...fields })).toContain(why);

  expect(letterInput.safeParse({ ...LETTER, body: "x".repeat(100_001) }).success).toBe(false);

  place(paw, "note.txt", "one");
  const asked = await request("mail_send", { ...LETTER, attachments: ["note.txt"] });
  place(paw, "note.txt", "two");
  expect(await approve(asked)).not.toContain("Sent to");
  expect(server.sent).toEqual([]);
});

it("tells a refusal from a doubt, and after a kill in mid-send does not send again", async () => {
  const { approve, model, paw, request, server, settled, telegram } = await startMail();
  server.refusals.push(451, "hang up", "silence");
  expect(await approve(await request("mail_send", LETTER))).toContain("Nothing was sent");
  expect(await approve(await request("mail_send", LETTER))).toContain("may have been sent");

  telegram.say(OWNER, approvalIn(await request("mail_send", LETTER)));
  await until("the server to have it", () => server.sent.length === 2);
  await paw.kill();
  await paw.start();
  await settled();
  expect(model.requests.at(-1).results.join()).toMatch(/unknown|not known|may have/i);
  expect(server.sent).toHaveLength(2);
});
