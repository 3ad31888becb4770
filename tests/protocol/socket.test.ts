import { once } from "node:events";
import { request } from "node:http";
import { expect, it } from "vitest";
import { subprotocolsFor } from "../../src/contracts/socket.ts";
import { TOKEN } from "../support/paw.ts";
import { range, until } from "../support/util.ts";
import { connect, useDaemon } from "./rig.ts";

const daemon = useDaemon();
const authorization = `Bearer ${TOKEN}`;

it.each([
  ["no token", {}, 401],
  ["a wrong token", { authorization: "Bearer wrong" }, 401],
  ["a foreign Origin", { authorization, origin: "https://elsewhere.example" }, 403],
  ["a foreign Host", { authorization, host: "elsewhere.example" }, 403],
])("refuses %s", (_, headers, status) => expect(connect(daemon.paw, headers)).rejects.toThrow(`: ${status}`));

it("takes a browser's token as a subprotocol, and does not repeat it", async () => {
  const { paw } = daemon;
  const { socket, ask } = await connect(paw, { origin: paw.url }, subprotocolsFor(TOKEN).reverse());
  expect(socket.protocol).toBe("paw");
  expect(await ask({ type: "ping" })).toEqual({ type: "pong", id: 1 });
  await expect(connect(paw, {}, subprotocolsFor("wrong"))).rejects.toThrow(": 401");
});

it("serves a request that offers HTTP/2 as an ordinary one", async () => {
  const headers = { authorization, connection: "Upgrade, HTTP2-Settings", upgrade: "h2c", "http2-settings": "" };
  const sending = request(`${daemon.paw.url}/api/v1/messages`, { method: "POST", headers });
  const [response] = await once(sending.end(JSON.stringify({ chat: "h2c", text: "Q1", wait: true })), "response");
  expect(JSON.parse(Buffer.concat(await response.toArray())).reply).toBe("A1.");
});

it("cuts off a device that is revoked, whether it speaks or only listens", async () => {
  const { paw } = daemon;
  const { token } = await (await paw.http("/api/v1/sign-in", { token: TOKEN })).json();
  const headers = { authorization: `Bearer ${token}` };
  const [speaker, listener] = [await connect(paw, headers), await connect(paw, headers)];
  await listener.ask({ type: "activity" });
  await paw.http("/api/v1/sign-out", {}, { headers });
  speaker.send({ type: "ping" });
  expect(await Promise.all([speaker.closed, listener.closed])).toEqual([4401, 4401]);
  expect(speaker.frames).toEqual([]);
});

it("closes on a message of more than 4 MiB", async () => {
  const { socket, closed } = await connect(daemon.paw);
  socket.send("\n".repeat(4 * 2 ** 20 + 1));
  expect(await closed).toBe(1009);
});

it("drops a client that does not read, and serves the others", async () => {
  const { paw, model } = daemon;
  model.respond = () => ({ text: "word ".repeat(10_000) });
  for (const _ of range(2)) await paw.ask("a long one", "long");
  const slow = await connect(paw);
  slow.socket.pause();
  // One message, so paw has read all of it by the time it answers the next client's.
  slow.socket.send(`${JSON.stringify({ type: "history", chat: "long" })}\n`.repeat(600));
  const other = await connect(paw);
  for (const _ of range(700)) other.send({ type: "approvals" });
  await other.ask({ type: "ping" });
  slow.socket.resume();
  expect([4429, 1006]).toContain(await slow.closed);
  expect(slow.frames.length).toBeLessThan(300);
});

it("ends an event stream that is not read", async () => {
  const { paw, model } = daemon;
  model.respond = () => ({ text: "word ".repeat(40_000) });
  const asking = request(`${paw.url}/api/v1/chats/unread`, { headers: { authorization } }).end();
  const [response] = await once(asking, "response");
  for (const _ of range(70)) await paw.ask("/new", "unread").then(() => paw.ask("again", "unread"));
  const received = Buffer.concat(await response.toArray()).toString();
  expect(received.match(/"text":"again"/g).length).toBeLessThan(70);
});

it("holds only so many sockets", async () => {
  const clients = await Promise.all(range(100).map(() => connect(daemon.paw)));
  await expect(connect(daemon.paw)).rejects.toThrow(": 429");
  clients[0].socket.close();
  await until("a place", () => connect(daemon.paw).catch(() => false));
});

it("lives through a reload, unless that changes its token", async () => {
  const { paw, config } = daemon;
  const client = await connect(paw);
  const activity = client.send({ type: "activity" });
  paw.configure({ ...config, agents: { default: { backend: "echo" } } });
  paw.daemon.kill("SIGHUP");
  await until("the reload", async () => (await paw.status()).agents.default.backend === "echo");
  const { reply, turn } = await client.hears(client.send({ type: "prompt", text: "repeat me" }), "done");
  expect(reply).toContain("repeat me");
  expect(client.of(activity).filter(({ event }) => event?.type === "received" && event.turn === turn)).toHaveLength(1);

  paw.configure({ ...config, server: { token: `${TOKEN}-next` } });
  paw.daemon.kill("SIGHUP");
  expect(await client.closed).toBe(4401);
});

it("says goodbye when paw stops", async () => {
  const { closed } = await connect(daemon.paw, { authorization: `${authorization}-next` });
  expect(await daemon.paw.stop()).toBe(0);
  expect(await closed).toBe(1001);
});
