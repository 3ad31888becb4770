import { expect, it, onTestFinished } from "vitest";
import { createWebhook } from "../../../adapters/webhook/adapter.ts";
import { finalMessage } from "../../../src/contracts/message.ts";
import { Network } from "../../../src/kit/network.ts";
import { Secret } from "../../../src/kit/secret.ts";
import { deferred } from "../../../src/kit/time.ts";
import { answer, Model } from "../../support/model.ts";
import { Paw, TOKEN } from "../../support/paw.ts";
import { withBrokenInbox } from "../../support/store.ts";
import { never, serve, until } from "../../support/util.ts";

const HOOK_TOKEN = "canary-webhook-token";

async function startReceiver() {
  const receiver = { calls: [], respond: (response) => response.end() };
  const { url } = await serve(({ url, headers }, response, body) => {
    receiver.calls.push({ url, headers, ...JSON.parse(body) });
    receiver.respond(response);
  });
  return Object.assign(receiver, { url: `${url}/canary-path/` });
}

async function start({ callback = true, channel = {}, root = {} } = {}) {
  const [model, receiver] = [await Model.start(), await startReceiver()];
  const webhook = { token: HOOK_TOKEN, ...(callback && { reply_url: receiver.url }), ...channel };
  const paw = await Paw.start({ ...root, ...model.config, channels: { webhook } });
  const post = (body, { token = HOOK_TOKEN, path = "", ...init } = {}) =>
    paw.http(`/hooks/webhook${path}`, body, { ...init, headers: { authorization: token && `Bearer ${token}` } });
  const ask = async (body) => (await post({ chat: "c", wait: true, ...body })).json();
  const called = (count) => until(`${count} callbacks`, () => receiver.calls.length >= count && receiver.calls);
  return { model, receiver, paw, post, ask, called };
}

it("refuses a wrong token, the server's own and a bad request, and its token opens nothing else", async () => {
  const { model, paw, post } = await start();
  const message = { chat: "c", text: "hi" };
  const responses = await Promise.all([
    ...["", "wrong", `${HOOK_TOKEN}x`, TOKEN].map((token) => post(message, { token })),
    paw.http("/api/v1/messages", message, { headers: { authorization: `Bearer ${HOOK_TOKEN}` } }),
    post(message, { path: "/more" }),
    post(undefined),
    post({ chat: "c" }),
    post(message, { body: "{" }),
    post({ chat: "c", text: "a".repeat(1024 * 1024) }),
  ]);
  expect(responses.map(({ status }) => status)).toEqual([401, 401, 401, 401, 401, 404, 405, 400, 400, 413]);
  expect(model.requests).toEqual([]);
});

it("gives the reply to a request that waits, and again for the same key, with one turn", async () => {
  const { model, post, ask } = await start({ callback: false });
  const accepted = await post({ chat: "c", text: "Q1", key: "k" });
  const { id } = await accepted.json();
  expect(accepted.status).toBe(202);
  expect(await ask({ text: "Q1", key: "k" })).toEqual({ id, outcome: "answered", reply: "A1." });
  expect(await ask({ text: "Q2", key: "k" })).toMatchObject({ id, reply: "A1." });
  expect(model.requests).toHaveLength(1);
});

it("posts to reply_url, as it is written and without the token, only what no response carried", async () => {
  const { post, ask, called } = await start();
  expect((await ask({ text: "Q1" })).reply).toBe("A1.");
  const { id } = await (await post({ chat: "c", text: "Q2" })).json();
  const calls = await called(1);
  expect(calls).toMatchObject([{ url: "/canary-path/", id, chat: "c", reply: "A2." }]);
  expect(JSON.stringify(calls)).not.toContain(HOOK_TOKEN);
});

it("posts the reply to reply_url when the waiting caller has hung up", async () => {
  const { model, paw, post, called } = await start();
  const [hangUp, gone] = [new AbortController(), deferred()];
  model.respond = (request) => gone.promise.then(() => answer(request));
  const waiting = post({ chat: "c", text: "Q1", wait: true }, { signal: hangUp.signal }).catch(() => {});
  await until("the model call", () => model.requests.length > 0);
  hangUp.abort();
  await waiting;
  await paw.status();
  gone.resolve();
  expect(await called(1)).toMatchObject([{ reply: "A1." }]);
});

it("answers after a kill that follows the 202, with one key on every attempt, and shows a failing receiver", async () => {
  const { model, receiver, paw, post, called } = await start();
  model.respond = () => never;
  expect((await post({ chat: "c", text: "Q1" })).status).toBe(202);
  await paw.kill();
  model.respond = answer;
  receiver.respond = () => {};
  await paw.start();
  await called(1);
  await paw.kill();
  receiver.respond = (response) => response.writeHead(503).end();
  await paw.start();
  expect((await paw.reaches("webhook", "degraded")).detail).toBe("the receiver answered 503. Check reply_url");
  receiver.respond = (response) => response.end();
  await paw.reaches("webhook", "connected");
  const attempts = new Set(receiver.calls.map(({ headers, reply }) => `${headers["idempotency-key"]} ${reply}`));
  expect([...attempts]).toEqual([expect.stringMatching(/^[a-z\d]{16,} A1\.$/i)]);
});

it("answers 5xx while the store cannot be written, and takes the retry", async () => {
  const { model, paw, post, ask } = await start();
  await withBrokenInbox(paw, async () => {
    expect((await post({ chat: "c", text: "Q1", key: "k" })).status).toBeGreaterThanOrEqual(500);
  });
  expect((await ask({ text: "Q1", key: "k" })).reply).toBe("A1.");
  expect(model.requests).toHaveLength(1);
});

it("never makes its sender an owner, even one listed as such", async () => {
  const { paw, ask } = await start({ root: { owners: ["webhook:c"] } });
  expect(await ask({ text: "/status" })).toMatchObject({ reason: "/status is not allowed for a member" });
  expect(await ask({ chat: "other", text: "/status" })).toMatchObject({ reason: "/status is not allowed for a guest" });
  expect((await paw.cli("config", "check")).stdout).not.toMatch(/canary-(path|webhook)/);
});

it("sends files and choices along, follows no redirect, and says when a message has nowhere to go", async () => {
  const receiver = await startReceiver();
  const context = {
    network: new Network(),
    files: { read: async () => Buffer.from("hi") },
    health() {},
    serve() {},
    peers: { hear() {} },
  };
  onTestFinished(() => context.network.close());
  const to = { channel: "webhook", chat: "c" };
  const choices = [{ label: "Yes", value: "yes" }];
  const message = finalMessage(to, "here", { choices, attachments: [{ ref: "r", name: "a.txt", mime: "text/plain" }] });
  const send = (url) => {
    const adapter = createWebhook(new Secret(HOOK_TOKEN), url && new Secret(url), context);
    return adapter.send({ id: "d1", to, part: adapter.render(message)[0] }, new AbortController().signal);
  };
  await send(receiver.url);
  expect(receiver.calls).toMatchObject([{ choices, files: [{ name: "a.txt", mime: "text/plain", base64: "aGk=" }] }]);
  receiver.respond = (response) => response.writeHead(307, { location: receiver.url }).end();
  await expect(send(receiver.url)).rejects.toMatchObject({ kind: "rejected" });
  await expect(send(undefined)).rejects.toThrow("no reply_url");
});
