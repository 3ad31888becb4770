import { startTelegram } from "../../adapters/telegram/rig.ts";
import { answer, Model } from "../../support/model.ts";
import { Paw } from "../../support/paw.ts";
import { until } from "../../support/util.ts";

export const [OWNER, ANN, BOB] = [1001, 1002, 1003];
/** Anyone else is a guest. */
export const GUEST = 2000;

/** A zone where it is now about noon, so that no test crosses midnight. */
const offset = new Date().getUTCHours() - 12;
const timezone = `Etc/GMT${offset < 0 ? "" : "+"}${offset}`;

/** `models` goes to the provider, `agent` to the default agent, and each call reports `usage`. */
export async function start({ usage = { input: 900, output: 100 }, models = {}, agent = {}, ...rest } = {}) {
  const [telegram, model] = [await startTelegram(), await Model.start()];
  model.respond = (request) => ({ ...answer(request), usage });
  const config = {
    timezone,
    owners: [`telegram:${OWNER}`],
    channels: { telegram: { ...telegram.config, access: "open", allow: [ANN, BOB], pace: false } },
    providers: { local: { ...model.config.providers.local, models } },
    ...rest,
    // Without tools a prompt is small, whatever features paw has.
    agents: { default: { model: "local/test", tools: "none", ...agent }, ...rest.agents },
  };
  const paw = await Paw.start(config);
  /** Resolves to the next message in that user's chat. */
  const ask = (user, text) => {
    const before = telegram.texts(user).length;
    telegram.say(user, text);
    return until(`an answer to ${text}`, () => telegram.texts(user)[before]);
  };
  /** All that the owner was sent. Their chat is in order, so nothing is still on its way. */
  const ownerHeard = async () => {
    telegram.say(OWNER, "/help");
    await telegram.shows(OWNER, /Write to me/);
    return telegram.texts(OWNER).slice(0, -1);
  };
  const report = async () => (await paw.http("/api/v1/usage")).json();
  return { telegram, model, paw, config, ask, ownerHeard, report };
}
