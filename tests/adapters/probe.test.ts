// What a probe finds beyond a wrong token, which the contract suite covers.
import { expect, it, onTestFinished } from "vitest";
import { freePort } from "../support/util.ts";
import { Discord } from "./discord/double.ts";
import { probeChannel } from "./probe.ts";
import { Slack } from "./slack/double.ts";
import { Telegram } from "./telegram/double.ts";
import { APP, Twitch } from "./twitch/double.ts";

async function started(Double) {
  const double = await Double.listen();
  onTestFinished(() => double.close());
  return double;
}

const refusal = (text) => ({ ok: false, refused: true, problem: expect.stringContaining(text) });

it("finds a webhook on Telegram, and leaves it", async () => {
  const telegram = Object.assign(await started(Telegram), { webhook: "https://example.org/hook" });
  expect(await probeChannel("telegram", telegram.config)).toEqual(refusal("deleteWebhook"));
  expect(telegram.webhook).not.toBe("");
});

it("finds Discord's Message Content intent off", async () => {
  const discord = Object.assign(await started(Discord), { applicationFlags: 0 });
  expect(await probeChannel("discord", discord.config)).toEqual(refusal("Privileged Gateway Intents"));
});

it("tries both of Slack's tokens, and tells a vital scope from another", async () => {
  const slack = await started(Slack);
  expect(await probeChannel("slack", { ...slack.config, app_token: "xapp-wrong" })).toEqual(refusal("app_token"));
  slack.scopes = slack.scopes.filter((scope) => scope !== "files:write");
  expect(await probeChannel("slack", slack.config)).toMatchObject({
    ok: true,
    warnings: [expect.stringContaining("files:write")],
  });
  slack.scopes = slack.scopes.filter((scope) => scope !== "chat:write");
  expect(await probeChannel("slack", slack.config)).toEqual(refusal("chat:write"));
});

it("does not spend Twitch's refresh token on a token that has expired", async () => {
  const twitch = await started(Twitch);
  const outcome = await probeChannel("twitch", { ...twitch.config, ...APP, token: "expired" });
  expect(outcome).toMatchObject({ ok: true, warnings: [expect.stringContaining("renews")] });
  expect(twitch.calls).toEqual([]);
});

it("names a Nostr relay that is away while another answers", async () => {
  const [{ config }, away] = [await started(Twitch), `127.0.0.1:${await freePort()}`];
  const outcome = await probeChannel("nostr", { secret_key: "11".repeat(32), relays: [config.url, `ws://${away}`] });
  expect(outcome).toMatchObject({ ok: true, warnings: [expect.stringContaining(away)] });
});
