// Faults between Telegram and the built daemon.
import { expect, it } from "vitest";
import { Model } from "../../support/model.ts";
import { Paw } from "../../support/paw.ts";
import { never, range, sleep, until } from "../../support/util.ts";
import { conflict, HANG_UP, inTopic, tooManyRequests } from "./double.ts";
import { startTelegram } from "./rig.ts";

const ANN = 1001;
const GROUP = -100500;

async function create() {
  const [telegram, model] = [await startTelegram(), await Model.start()];
  const channels = { telegram: { ...telegram.config, allow: [ANN], pace: false } };
  return { telegram, model, paw: await Paw.create({ ...model.config, channels }) };
}

const drained = (paw) =>
  until("empty queues", async () => {
    const { inbound, outbound } = (await paw.status()).queues;
    return inbound + outbound === 0;
  });

it("sends a stored reply once after a kill, to the same topic and question, without asking the model again", async () => {
  const { telegram, model, paw } = await create();
  telegram.before = ({ method }) => method === "sendMessage" && never;
  const { message } = telegram.mention(GROUP, ANN, "Q1", inTopic(77));
  await paw.start();
  await until("the send", () => telegram.callsOf("sendMessage").length > 0);
  await paw.kill();
  telegram.before = () => {};
  await paw.start();
  await drained(paw);
  expect(telegram.messages).toMatchObject([
    { chat: GROUP, thread: 77, text: "A1.", params: { reply_parameters: { message_id: message.message_id } } },
  ]);
  expect(model.requests).toHaveLength(1);
});

it("does nothing for an answered update that is served again after a kill", async () => {
  const { telegram, model, paw } = await create();
  telegram.before = ({ params }) => params.offset && never;
  telegram.say(ANN, "Q1");
  await paw.start();
  await telegram.shows(ANN, /A1/);
  await drained(paw);
  await paw.kill();
  expect(telegram.pending).toHaveLength(1);
  telegram.before = () => {};
  telegram.say(ANN, "Q2");
  await paw.start();
  await telegram.shows(ANN, /A2/);
  expect(telegram.texts(ANN)).toEqual(["A1.", "A2."]);
  expect(model.requests).toHaveLength(2);
});

it("repeats a send whose answer was lost only once, and then gives it up visibly", async () => {
  const { telegram, paw } = await create();
  telegram.after = ({ method }) => method === "sendMessage" && Promise.reject(HANG_UP);
  telegram.say(ANN, "Q1");
  await paw.start();
  await until("a dead letter", async () => (await paw.status()).queues.dead === 1);
  expect(telegram.texts(ANN)).toEqual(["A1.", "A1."]);
  expect(paw.output).not.toContain("canary-telegram");
});

it("is degraded while another poller has the token, and recovers with what was waiting", async () => {
  const { telegram, paw } = await create();
  telegram.before = ({ method }) => method === "getUpdates" && Promise.reject(conflict());
  telegram.say(ANN, "Q1");
  await paw.start();
  await until("a second poll", () => telegram.callsOf("getUpdates").length > 1);
  expect((await paw.status()).channels.telegram).toEqual({
    state: "degraded",
    detail: expect.stringContaining("another poller"),
  });
  telegram.before = () => {};
  await telegram.shows(ANN, /A1/);
  await paw.reaches("telegram", "connected");
});

it("stays degraded while a rival poller lets single polls through", async () => {
  const { telegram, paw } = await create();
  telegram.before = ({ params }) => params.timeout > 0 && Promise.reject(conflict());
  await paw.start();
  await until("the fourth lost poll", () => telegram.calls.filter(({ error }) => error).length >= 4);
  expect(paw.output.match(/(?<=telegram is )\w+/g)).toEqual(["connected", "degraded", "connected", "degraded"]);
});

it("sends the remaining parts once after a 429 on the third", async () => {
  const { telegram, model, paw } = await create();
  const paragraphs = range(4).map((i) => String(i).repeat(4000));
  model.respond = () => ({ text: paragraphs.join("\n\n") });
  telegram.after = ({ params }) =>
    params.text === paragraphs[1] && telegram.failNext("sendMessage", tooManyRequests(1));
  telegram.say(ANN, "go");
  await paw.start();
  await telegram.shows(ANN, /^3/);
  expect(telegram.texts(ANN)).toEqual(paragraphs);
  expect(telegram.messages[2].at - telegram.calls.find(({ error }) => error).at).toBeGreaterThan(950);
});

it("finishes the message it streamed into a topic after a 429 on the final edit", async () => {
  const { telegram, model, paw } = await create();
  async function* pieces() {
    yield "Slowly but ";
    await telegram.shows(GROUP, /Slowly/);
    telegram.failNext("editMessageText", tooManyRequests(1));
    yield "surely";
  }
  model.respond = () => ({ pieces: pieces() });
  telegram.mention(GROUP, ANN, "go", inTopic(77));
  await paw.start();
  const { at } = await telegram.shows(GROUP, /surely/);
  expect(telegram.messages).toMatchObject([{ thread: 77, text: "Slowly but surely" }]);
  expect(at - telegram.calls.find(({ error }) => error).at).toBeGreaterThan(950);
});

it("keeps to a long wait across a restart, while other chats are served", async () => {
  const { telegram, paw } = await create();
  telegram.failNext("sendMessage", tooManyRequests(14_000));
  telegram.mention(GROUP, ANN, "Q1");
  await paw.start();
  await until("the refusal", () => telegram.calls.some(({ error }) => error));
  await paw.stop();
  await paw.start();
  telegram.say(ANN, "Q2");
  await telegram.shows(ANN, /A2/);
  await sleep(300);
  expect(telegram.callsOf("sendMessage").map(({ params }) => params.chat_id)).toEqual([GROUP, ANN]);
});

it("shows typing in the topic while the model thinks", async () => {
  const { telegram, model, paw } = await create();
  model.respond = () => never;
  telegram.mention(GROUP, ANN, "go", inTopic(77));
  await paw.start();
  const { params } = await until("typing", () => telegram.callsOf("sendChatAction")[0]);
  expect(params).toEqual({ chat_id: GROUP, message_thread_id: 77, action: "typing" });
});

it("makes one turn of an album, and keeps the captions of a forwarded one", async () => {
  const { telegram, model, paw } = await create();
  for (const i of range(3)) {
    telegram.files.set(`f${i}`, Buffer.from("text"));
    const document = { file_id: `f${i}`, mime_type: "text/plain" };
    telegram.say(ANN, undefined, { media_group_id: "a", document, caption: i === 0 ? "Q1" : undefined });
  }
  for (const caption of [undefined, "tangerine".padStart(4096, "x"), "quince"]) {
    const document = { file_id: "f0", mime_type: "text/plain" };
    telegram.say(ANN, undefined, { media_group_id: "b", document, caption, forward_origin: {} });
  }
  await paw.start();
  await telegram.shows(ANN, /A1/);
  await drained(paw);
  expect(model.requests).toHaveLength(2);
  expect(model.requests[1].raw).toMatch(/someone: x+tangerine\\nquince/);
});
