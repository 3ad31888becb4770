import { add } from "../../../src/features/memory/records.ts";
import { migrations } from "../../../src/features/memory/schema.ts";
import { search } from "../../../src/features/memory/search.ts";
import { spacesOf } from "../../../src/features/memory/spaces.ts";
import { open } from "../../store/rig.ts";
import { ANN, BOB, startChat } from "../../support/chat.ts";
import { callTools } from "../../support/model.ts";
import { SQLITE } from "../../support/store.ts";
import { until } from "../../support/util.ts";

export const person = (holder, agent = "default") => ({ kind: "person", holder, agent });
export const HERS = person("chat:ann");

/** Memory's tables with no daemon. A draft may be just its text. */
export async function openMemory(place) {
  const store = await open(place, [{ name: "memory", migrations }]);
  const draft = (each) => ({ source: "tool", ...(typeof each === "string" ? { content: each } : each) });
  const spaces = (holder = HERS) => spacesOf(store, holder);
  return {
    store,
    spaces,
    keep: (drafts, holder = HERS) => store.write((tx) => add(tx, holder, drafts.map(draft))),
    find: async (text, { holder = HERS, ...rest } = {}) =>
      (await search(store, await spaces(holder), { text, limit: 10, ...rest })).map(({ content }) => content),
  };
}

/** A daemon where Ann and Bob are members and strangers are guests. `place` is as `onBothEngines` gives it. */
export async function startMemory({ url, home } = {}, config = {}) {
  const store = url ? { url } : home && SQLITE;
  const chat = await startChat({
    channel: { access: "open", allow: [ANN, BOB] },
    config: (model) => ({ store, ...(typeof config === "function" ? config(model) : config) }),
  });
  chat.model.respond = callTools;
  /** Resolves to all that the model was sent for this message. */
  const sent = async (ask) => {
    const from = chat.model.requests.length;
    await ask();
    const requests = chat.model.requests.slice(from);
    if (requests.length === 0) throw new Error("the model was not asked");
    return requests.map(({ raw }) => raw).join("\n");
  };
  const stored = async () => (await (await chat.paw.http("/api/v1/memory")).json()).memories;
  return {
    ...chat,
    stored,
    seenBy: (user, text) => sent(() => chat.ask(user, text)),
    seenInGroup: (user, text) => sent(() => chat.askInGroup(user, text)),
    comesToHold: (text) => until(text, async () => (await stored()).some(({ content }) => content === text)),
  };
}
