// The built paw with real ccxt, an exchange on loopback, a Telegram double and a model that calls the tools it is told to.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { startTelegram } from "../../adapters/telegram/rig.ts";
import { call, callTools, Model } from "../../support/model.ts";
import { Paw } from "../../support/paw.ts";
import { sql } from "../../support/store.ts";
import { until } from "../../support/util.ts";
import { Exchange } from "./exchange.ts";

export const [OWNER, MEMBER] = [1000, 1001];

/** Whatever the config says, this paw cannot leave the machine, and the test fails if it tries. */
export async function confinedPaw(config) {
  const paw = await Paw.create(config);
  const log = join(paw.folder, "stray.log");
  paw.argv.unshift("--require", join(import.meta.dirname, "loopback-only.cjs"));
  paw.env.STRAY_LOG = log;
  onTestFinished(() => expect(existsSync(log) ? readFileSync(log, "utf8") : "").toBe(""));
  return paw;
}

export async function startTrading(dialect, trading = {}, rest = {}) {
  const [exchange, telegram, model] = [await Exchange.start(dialect), await startTelegram(), await Model.start()];
  model.respond = callTools;
  const configWith = (changes = {}) => ({
    ...model.config,
    owners: [`telegram:${OWNER}`],
    agents: { default: { model: "local/test", approval: "auto" } },
    channels: { telegram: { ...telegram.config, pace: false, allow: [MEMBER] } },
    trading: { ...exchange.config, pairs: ["BTC/USD"], poll_seconds: 1, ...trading, ...changes },
    ...rest,
  });
  const paw = await confinedPaw(configWith());
  await paw.start();
  onTestFinished(() => expect(exchange.faults).toEqual([]));

  const taken = new Set();
  /** The first message that matches and has not been taken yet. */
  const next = (pattern, user = OWNER) =>
    until(`a message like ${pattern}`, () => {
      const texts = telegram.texts(user);
      const at = texts.findIndex((text, index) => !taken.has(`${user} ${index}`) && pattern.test(text));
      return at >= 0 && taken.add(`${user} ${at}`) && texts[at];
    });
  const say = (tool, input = {}, user = OWNER) => telegram.say(user, call(tool, input));
  /** Resolves to the request. */
  async function decide(verb = "approve", before = () => {}) {
    const request = await next(/Approval needed/);
    await before();
    telegram.say(OWNER, `/${verb} ${request.match(/\/approve (\w+)/)[1]}`);
    return request;
  }
  return {
    ...{ exchange, telegram, model, paw, next, say, decide, configWith },
    /** Each resolves to the tool's result. */
    use(tool, input = {}, user = OWNER) {
      say(tool, input, user);
      return next(/Got: /, user);
    },
    async approved(tool, input) {
      say(tool, input);
      await decide();
      return next(/Got: /);
    },
    overview: async () => (await paw.http("/api/v1/trading")).json(),
    async reconfigure(changes) {
      paw.configure(configWith(changes));
      expect((await paw.http("/api/v1/reload", {})).status).toBe(200);
    },
    /** Makes every order ten minutes older. */
    age() {
      sql(paw, "UPDATE trade_orders SET created_at = created_at - 600000, updated_at = updated_at - 600000");
    },
  };
}

export const idIn = (text) => text.match(/order (\w{8})\b/)[1];
