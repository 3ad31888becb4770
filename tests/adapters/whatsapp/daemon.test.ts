import { expect, it } from "vitest";
import { Model } from "../../support/model.ts";
import { Paw } from "../../support/paw.ts";
import { startProxy } from "../../support/proxy.ts";
import { withBrokenInbox } from "../../support/store.ts";
import { until } from "../../support/util.ts";
import { LOSE_ANSWER } from "../rest-double.ts";
import { graphError, WhatsApp, WINDOW_CLOSED } from "./double.ts";

const ANN = "15550001";

async function start() {
  const [whatsapp, model] = [await new WhatsApp().start(), await Model.start()];
  const paw = await Paw.start({ ...model.config, channels: { whatsapp: { ...whatsapp.config, access: "open" } } });
  whatsapp.attach(paw);
  await paw.reaches("whatsapp", "connected");
  const question = whatsapp.notification({ messages: [whatsapp.message(ANN, "Q1")] });
  const answered = (text) => until(text, () => whatsapp.messages.find(({ shown }) => shown === text));
  return { whatsapp, model, paw, question, answered };
}

const settled = (paw) =>
  until("empty queues", async () => {
    const status = await paw.status();
    return status.queues.inbound + status.queues.outbound === 0 && status;
  });

it("echoes the challenge only for the right verify token", async () => {
  const { paw } = await start();
  const verify = (token) =>
    fetch(`${paw.url}/hooks/whatsapp?hub.mode=subscribe&hub.challenge=115&hub.verify_token=${token}`);
  const response = await verify("canary-verify");
  expect([await response.text(), response.headers.get("content-type")]).toEqual([
    "115",
    expect.stringMatching(/^text\/plain/),
  ]);
  expect([(await verify("wrong")).status, (await verify("")).status]).toEqual([403, 403]);
});

it("refuses what is unsigned, wrongly signed or malformed, and hints at app_secret", async () => {
  const { whatsapp, model, paw, question, answered } = await start();
  expect((await whatsapp.deliver({ method: "POST", body: question })).status).toBe(403);
  expect((await whatsapp.post(question, "another secret")).status).toBe(403);
  expect((await paw.reaches("whatsapp", "connected")).detail).toMatch(/app_secret/);
  expect((await whatsapp.post("{")).status).toBe(400);
  await whatsapp.say(ANN, "Q2");
  await answered("A2.");
  expect(model.requests).toHaveLength(1);
  expect((await paw.reaches("whatsapp", "connected")).detail).toBe("+1 555 0100");
});

it("answers a message though killed on the 200", async () => {
  const { whatsapp, paw, question, answered } = await start();
  expect((await whatsapp.post(question)).status).toBe(200);
  await paw.kill();
  await paw.start();
  await answered("A1.");
});

it("answers 5xx while it cannot store, and takes the repeat", async () => {
  const { whatsapp, paw, question, answered } = await start();
  await withBrokenInbox(paw, async () => {
    expect((await whatsapp.post(question)).status).toBeGreaterThanOrEqual(500);
  });
  expect((await whatsapp.post(question)).status).toBe(200);
  await answered("A1.");
});

it.each(["in the answer", "in a status that overtakes the answer", "in a status after a restart"])(
  "makes a dead letter of a closed window that is reported %s",
  async (when) => {
    const { whatsapp, paw, answered } = await start();
    const fail = (message) => whatsapp.report(message, "failed", [WINDOW_CLOSED]);
    if (when === "in the answer") whatsapp.failNextSend(graphError(131047, "Re-engagement message"));
    if (when.includes("overtakes")) whatsapp.onSend = fail;
    await whatsapp.say(ANN, "/help");
    await settled(paw);
    if (when.includes("restart")) {
      await paw.stop();
      await paw.start();
      await fail(whatsapp.messages[0]);
    }
    whatsapp.onSend = (message) => whatsapp.report(message, "delivered");
    await whatsapp.say(ANN, "Q2");
    await answered("A2.");
    expect((await settled(paw)).dead_letters).toMatchObject([
      { conversation: `whatsapp:${ANN}`, error: expect.stringContaining("24-hour window") },
    ]);
  },
);

it("shows a failure in the status when it knows no such message", async () => {
  const { whatsapp, paw } = await start();
  await whatsapp.report({ id: "wamid.other", biz_opaque_callback_data: "other" }, "failed", [WINDOW_CLOSED]);
  expect((await paw.reaches("whatsapp", "connected")).detail).toMatch(/24-hour window/);
});

it.each([
  ["once when a status confirms it", true, ["A1."]],
  ["again when nothing does", false, ["A1.", "A1."]],
])("sends a reply whose answer was lost %s", async (_name, confirmed, seen) => {
  const { whatsapp, paw } = await start();
  whatsapp.failNextSend(LOSE_ANSWER);
  if (confirmed) whatsapp.onSend = (message) => whatsapp.report(message, "sent");
  await whatsapp.say(ANN, "Q1");
  await settled(paw);
  expect(whatsapp.texts(ANN)).toEqual(seen);
});

it("fails as soon as a send finds the token expired, and leaves new messages with Meta", async () => {
  const { whatsapp, paw, question } = await start();
  whatsapp.token = "rotated";
  await whatsapp.say(ANN, "Q2");
  expect((await paw.reaches("whatsapp", "failed")).detail).toMatch(/refused the token/);
  expect((await whatsapp.post(question)).status).toBe(503);
});

it("reaches the Graph API and its media through a proxy", async () => {
  const [whatsapp, model, proxy] = [await new WhatsApp().start(), await Model.start(), await startProxy()];
  whatsapp.url = `http://graph.test:${whatsapp.port}`;
  const paw = await Paw.create({ ...model.config, channels: { whatsapp: { ...whatsapp.config, access: "open" } } });
  await paw.start({ ...proxy.env, NO_PROXY: "127.0.0.1" });
  whatsapp.attach(paw);
  const document = { id: whatsapp.keep("tangerine"), mime_type: "text/plain", caption: "Q1" };
  await whatsapp.say(ANN, { type: "document", document });
  await until("the answer", () => whatsapp.texts(ANN).includes("A1."));
  expect(model.requests[0].raw).toContain("tangerine");
  expect(new Set(proxy.tunnels)).toEqual(new Set([`graph.test:${whatsapp.port}`]));
});
