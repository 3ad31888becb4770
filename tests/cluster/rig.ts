// Several real daemons on one PostgreSQL, each with its own home, and its own name for the model.
import { startTelegram } from "../adapters/telegram/rig.ts";
import { Model } from "../support/model.ts";
import { Paw } from "../support/paw.ts";
import { range, until } from "../support/util.ts";

export const OWNER = 1001;
export const TAKEOVER_MS = 40_000;

/** The first node holds the channel. `config` is added to each node's, and `prepare` sees each before it starts. */
export async function startNodes(url, { count = 2, config = {}, prepare = (_paw, _at) => ({}) } = {}) {
  const [telegram, model] = [await startTelegram(), await Model.start()];
  const nodes = [];
  for (const at of range(count)) {
    const paw = await Paw.create({
      ...model.config,
      owners: [`telegram:${OWNER}`],
      store: { url },
      ...config,
      agents: { default: { model: `local/node${at}`, ...config.agents?.default } },
      channels: { telegram: { ...telegram.config, access: "open", pace: false }, ...config.channels },
    });
    await paw.start(await prepare(paw, at));
    await paw.reaches("telegram", "connected");
    nodes.push(paw);
  }
  await until("the first node to see all", async () => (await nodes[0].status()).nodes.length === count);
  return { telegram, model, nodes };
}

export async function holds(paw, channel = "telegram") {
  return (await paw.status()).nodes.some(({ self, holds }) => self && holds.includes(`channel:${channel}`));
}

/** Numbered questions from several chats. `answers` resolves to each chat's replies, once all have come. */
export function questions(telegram, chats = 6) {
  const expected = range(chats).map(() => []);
  const replies = () => range(chats).map((chat) => telegram.texts(5000 + chat));
  let asked = 0;
  return {
    expected,
    ask(count) {
      for (const _ of range(count)) {
        telegram.say(5000 + (asked % chats), `Q${asked}`);
        expected[asked % chats].push(`A${asked++}.`);
      }
    },
    answers: () => until("every answer", () => new Set(replies().flat()).size >= asked && replies(), TAKEOVER_MS),
  };
}

export const conflicts = (telegram) => telegram.calls.filter(({ error }) => error?.status === 409);
