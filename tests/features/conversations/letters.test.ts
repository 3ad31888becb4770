import { expect, it } from "vitest";
import { HANG_UP } from "../../adapters/telegram/double.ts";
import { OWNER } from "../../support/chat.ts";
import { MODEL_KEY } from "../../support/model.ts";
import { blocked, CHAT, startTraced, story } from "./rig.ts";

const piped = (paw, input, ...args) => {
  const child = paw.spawn(args);
  child.stdin.end(input);
  return child.exited;
};

it("retries dead replies in their order, without a daemon too, and drops one for good", async () => {
  const { paw, telegram, ask, settled, json, audited, traced } = await startTraced();
  telegram.before = ({ method }) => method === "sendMessage" && Promise.reject(blocked());
  for (const text of ["Q1", "Q2", "Q3"]) await ask(OWNER, text);
  const { letters } = await json("dead", "list");
  expect(letters).toMatchObject(["A3.", "A2.", "A1."].map((text) => ({ text, kind: "reply", in_doubt: false })));
  expect((await paw.cli("trace", CHAT)).stdout).toMatch(/\[answered, but not delivered\].*Q1/);

  expect(await paw.cli("dead", "drop", letters[1].id)).toMatchObject({ code: 0 });
  expect(await paw.cli("dead", "retry", letters[1].id)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no such"),
  });
  expect(await paw.cli("dead", "retry")).toMatchObject({ code: 2 });
  await paw.stop();
  telegram.before = () => {};
  expect((await paw.cli("dead", "retry", "--all")).stdout).toMatch(/2 dead letters.*not running/);
  await paw.start();
  await settled();
  expect(telegram.texts(OWNER)).toEqual(["A1.", "A3."]);
  expect((await paw.status()).queues.dead).toBe(0);
  expect(await audited("delivery")).toEqual(["dropped cli", "retried cli", "retried cli"]);
  const messages = await traced(() => true);
  expect(messages.map(({ delivery }) => delivery)).toEqual(["sent", "dropped", "sent"]);
  expect(story(messages[0]).slice(-3).join("\n")).toMatch(/not sent: .*blocked.*\n.*retried by cli.*\ndelivery: sent$/);
});

it("retries a reply that may have arrived only when forced, and then once", async () => {
  const { paw, telegram, ask, settled, json, traced } = await startTraced();
  telegram.after = ({ method }) => method === "sendMessage" && Promise.reject(HANG_UP);
  await ask(OWNER, "Q1");
  telegram.after = () => {};
  expect(story((await traced(() => true))[0]).join("\n")).toMatch(
    /in doubt: .*\n.*sent once more.*\n.*in doubt: .*\n.*dead letter/,
  );
  const [{ id, in_doubt }] = (await json("dead", "list")).letters;
  expect(in_doubt).toBe(true);
  expect(await paw.cli("dead", "retry", "--all")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--force"),
  });
  expect(telegram.texts(OWNER)).toHaveLength(2);
  expect(await paw.cli("dead", "retry", id, "--force")).toMatchObject({ code: 0 });
  await settled();
  expect(telegram.texts(OWNER)).toHaveLength(3);
});

it("posts from arguments and from a pipe, with and without a daemon, and never a secret", async () => {
  const { paw, telegram, model, settled } = await startTraced();
  expect(await paw.cli("send", CHAT, "Backup", "done")).toMatchObject({ code: 0, stdout: "Sent.\n" });
  telegram.failNext("sendMessage", blocked());
  expect(await paw.cli("send", CHAT, "x")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/blocked.*\n.*dead letter/),
  });
  expect(await paw.cli("send", "slack:1", "x")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/no channel named slack.*telegram/),
  });
  expect(await paw.cli("send", CHAT)).toMatchObject({ code: 2, stderr: expect.stringContaining("empty") });

  await paw.stop();
  expect(await piped(paw, "canary-vault-value", "secret", "set", "SOME_KEY")).toBe(0);
  expect(await piped(paw, `one canary-vault-value\ntwo ${MODEL_KEY}\n`, "send", CHAT)).toBe(0);
  await paw.start();
  await settled();
  expect(telegram.texts(OWNER)).toEqual(["Backup done", expect.stringMatching(/^one \S+\ntwo \S+$/)]);
  expect(telegram.texts(OWNER).join()).not.toContain("canary");
  expect(model.requests).toEqual([]);
});
