// Faults between Slack and the built daemon.
import { expect, it } from "vitest";
import { MAX_BOT_TURNS } from "../../../src/features/flood/index.ts";
import { Model } from "../../support/model.ts";
import { Paw } from "../../support/paw.ts";
import { never, range, until } from "../../support/util.ts";
import { BOT, HANG_UP } from "./double.ts";
import { startSlack } from "./rig.ts";
import { rateLimited } from "./rules.ts";

async function start(settings = { allow: ["UANN"] }) {
  const [slack, model] = [await startSlack(), await Model.start()];
  const paw = await Paw.start({ ...model.config, channels: { slack: { ...slack.config, pace: false, ...settings } } });
  await paw.reaches("slack", "connected");
  return { slack, model, paw };
}

const drained = (paw) =>
  until("empty queues", async () => {
    const { inbound, outbound } = (await paw.status()).queues;
    return inbound + outbound === 0;
  });

it("makes one turn of a message and its app_mention, in either order and at once", async () => {
  const { slack, model, paw } = await start();
  const orders = [
    ["message", "app_mention"],
    ["app_mention", "message"],
  ];
  for (const [i, types] of [...orders, ...orders].entries()) {
    slack.record(`C${i}`, { user: "UANN", ts: "1.0001", text: `<@${BOT}> hi` });
    for (const type of types) {
      const envelope = slack.link.event({ type, channel: `C${i}`, user: "UANN", ts: "1.0001", text: `<@${BOT}> hi` });
      if (i < orders.length) await slack.link.acked(envelope);
    }
  }
  await until("every acknowledgement", () => slack.link.acks.size >= 8 && slack.posts("C3").length > 0);
  await drained(paw);
  expect(range(4).map((i) => slack.posts(`C${i}`))).toMatchObject(range(4).map(() => [{ thread_ts: "1.0001" }]));
  expect(model.requests).toHaveLength(4);
});

it("looks up a send whose answer was lost, or cut off by a kill, and repeats only one that never arrived", async () => {
  const { slack, model, paw } = await start();
  slack.after = ({ method }) => method === "chat.postMessage" && Promise.reject(HANG_UP);
  slack.failNext("chat.postMessage", HANG_UP);
  slack.say("DANN", "UANN", "Q1");
  await slack.shows("DANN", /A1/);
  await drained(paw);
  slack.after = ({ method }) => method === "chat.postMessage" && never;
  slack.say("DANN", "UANN", "Q2");
  await slack.shows("DANN", /A2/);
  await paw.kill();
  await paw.start();
  await drained(paw);
  expect(slack.texts("DANN")).toEqual(["A1.", "A2."]);
  expect([model.requests.length, (await paw.status()).queues.dead]).toEqual([2, 0]);
});

it("finishes the streamed message after a 429 on its last edit", async () => {
  const { slack, model } = await start();
  async function* pieces() {
    yield "Slowly but ";
    await slack.shows("DANN", /Slowly/);
    slack.failNext("chat.update", rateLimited(1));
    yield "surely";
  }
  model.respond = () => ({ pieces: pieces() });
  slack.say("DANN", "UANN", "go");
  await slack.shows("DANN", /surely/);
  expect(slack.texts("DANN")).toEqual(["Slowly but surely"]);
  expect(slack.callsOf("chat.update").length).toBeGreaterThan(1);
});

it("stops answering a bot whose every mention opens another thread, until a person speaks", async () => {
  const { slack, model, paw } = await start({ access: "open" });
  const mention = async (user, fields) => {
    const event = {
      type: "app_mention",
      channel: "C1",
      ...slack.record("C1", { user, text: `<@${BOT}> hi`, ...fields }),
    };
    await slack.link.acked(slack.link.event(event));
    await drained(paw);
    return model.requests.length;
  };
  for (const _ of range(MAX_BOT_TURNS)) await mention("UBOT2", { bot_id: "B2" });
  expect(await mention("UBOT2", { bot_id: "B2" })).toBe(MAX_BOT_TURNS);
  await mention("UANN");
  expect(await mention("UBOT2", { bot_id: "B2" })).toBe(MAX_BOT_TURNS + 2);
});

it("pairs its owner through the slash command", async () => {
  const { slack, paw } = await start({});
  const [, code] = await until("the code", () => paw.output.match(/\/pair ([A-Z\d-]{12,})/));
  const command = { command: "/pair", text: code, user_id: "UANN", channel_id: "DANN", trigger_id: "1" };
  slack.link.envelope("slash_commands", command);
  await slack.shows("DANN", /You are now the owner/);
});

it("sends nothing to strangers whose chats it catches up on, under an allowlist", async () => {
  const { slack, paw } = await start({ access: "allowlist", allow: ["UANN"] });
  await paw.stop();
  for (const i of range(20)) slack.record(`D${i}`, { user: `U${i}`, text: "hi" });
  slack.record("DANN", { user: "UANN", text: "Q1" });
  await paw.start();
  await slack.shows("DANN", /A1/);
  await drained(paw);
  expect(slack.callsOf("chat.postMessage")).toHaveLength(1);
});

it("shows the model a text file, and still answers the caption of one that it cannot fetch", async () => {
  const { slack, model } = await start();
  const lost = { ...slack.addFile("lost.txt", "x"), url_private: `${slack.url}/files/gone` };
  slack.say("DANN", "UANN", "Q1", { subtype: "file_share", files: [slack.addFile("notes.txt", "tangerine"), lost] });
  await slack.shows("DANN", /A1/);
  expect(model.requests).toMatchObject([{ raw: expect.stringContaining("tangerine") }]);
});
