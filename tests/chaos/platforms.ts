// The channels' doubles, behind one shape. Between them they settle a send in doubt in each of the three ways.
import { onTestFinished } from "vitest";
import { Discord } from "../adapters/discord/double.ts";
import { Mattermost } from "../adapters/mattermost/double.ts";
import { Slack } from "../adapters/slack/double.ts";
import { startTelegram } from "../adapters/telegram/rig.ts";
import { json, serve, sleep } from "../support/util.ts";
import { Tap } from "./tap.ts";

const HOOK_TOKEN = "canary-webhook-token-for-tests";

/**
 * Each has `config`, `secrets`, `tap`, `refusal(status, text)` for an error's body, and `chat(n)`, which gives
 * `{ id, user, say(text), seen() }`. `mayRepeat`: it has no idempotency key, and no way to look a message up.
 */
export async function openPlatforms(paw, signal) {
  return {
    telegram: await telegram(),
    slack: await slack(),
    discord: await discord(),
    mattermost: await mattermost(),
    webhook: await webhook(paw, signal),
  };
}

async function telegram() {
  const double = await startTelegram();
  return {
    config: double.config,
    secrets: [double.token],
    mayRepeat: true,
    tap: new Tap(double.server, /sendMessage$/),
    refusal: (error_code, description) => ({
      ...{ ok: false, error_code, description },
      ...(error_code === 429 && { parameters: { retry_after: 1 } }),
    }),
    chat: (id) => ({ id, user: id, say: (text) => double.say(id, text), seen: () => double.texts(id) }),
  };
}

async function slack() {
  const double = await Slack.listen();
  onTestFinished(double.close);
  return {
    config: double.config,
    secrets: [double.botToken, double.appToken],
    tap: new Tap(double.server, /chat\.(postMessage|update)/),
    refusal: (status) => ({ ok: false, error: status === 429 ? "ratelimited" : "service_unavailable" }),
    chat(n) {
      const [id, user] = [`D${n}`, `U${n}`];
      return { id, user, say: (text) => double.say(id, user, text), seen: () => double.texts(id) };
    },
  };
}

async function discord() {
  const double = await Discord.listen();
  onTestFinished(double.close);
  return {
    config: double.config,
    secrets: [double.token],
    tap: new Tap(double.server, /^(POST|PATCH) .*\/messages/),
    refusal: (status, message) => ({ code: 0, message, ...(status === 429 && { retry_after: 1, global: false }) }),
    chat() {
      const dm = double.dm();
      return { id: dm.id, user: dm.user.id, say: (text) => double.say(dm, text), seen: () => double.texts(dm) };
    },
  };
}

async function mattermost() {
  const double = await new Mattermost().start();
  return {
    config: double.config,
    secrets: [double.token],
    tap: new Tap(double.server, /^(POST|PUT) .*\/posts/),
    refusal: (status_code, message) => ({ id: "api.error", message, status_code }),
    chat(n) {
      const [channel, user] = [double.channel("D"), double.user(`user${n}`)];
      const seen = () => double.replies(channel).map(({ message }) => message);
      return { id: channel.id, user: user.id, say: (text) => double.say(channel, user, text), seen };
    },
  };
}

/** Its caller posts each message, with one key, until paw acknowledges it. Its receiver drops a repeated key. */
async function webhook(paw, signal) {
  const replies = new Map();
  const { server, url } = await serve(({ headers }, response, body) => {
    replies.set(headers["idempotency-key"], JSON.parse(body));
    json(response, 200, {});
  });
  async function post(body) {
    const headers = { authorization: `Bearer ${HOOK_TOKEN}` };
    while (!signal.aborted) {
      if ((await paw.http("/hooks/webhook", body, { headers }).catch(() => undefined))?.ok) return;
      await sleep(100);
    }
  }
  return {
    config: { token: HOOK_TOKEN, reply_url: url },
    secrets: [HOOK_TOKEN],
    tap: new Tap(server, /^POST/),
    refusal: (_status, error) => ({ error }),
    chat(n) {
      const id = `caller${n}`;
      let posted = Promise.resolve();
      return {
        id,
        user: id,
        say(text) {
          posted = posted.then(() => post({ chat: id, text, key: text }));
        },
        seen: () => [...replies.values()].flatMap(({ chat, reply }) => (chat === id ? reply : [])),
      };
    },
  };
}
