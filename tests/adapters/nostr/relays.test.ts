// Faults between relays and the built daemon.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { describe, expect, it } from "vitest";
import { certificateIn } from "../../support/certificate.ts";
import { needProgram } from "../../support/programs.ts";
import { startProxy } from "../../support/proxy.ts";
import { scratch, until } from "../../support/util.ts";
import { withChannel } from "../rig.ts";
import { Relay } from "./double.ts";
import { Person } from "./people.ts";

const [bot, ann] = [new Person(), new Person()];
const create = (relays, table = {}, root = {}) =>
  withChannel("nostr", { secret_key: bot.hex, relays: relays.map(({ url }) => url), ...table }, root);
const hears = (relay, text) => until(`ann to read ${text}`, () => ann.reads(relay.events).includes(text));

it("makes one turn of a message on two relays, and answers on both", async () => {
  const relays = [await Relay.start(), await Relay.start()];
  const { model, connect, reports } = await create(relays);
  await connect();
  await reports(/on 2 of 2 relays/);
  const message = ann.message(bot, "Q1");
  for (const relay of relays) relay.add(message);
  for (const relay of relays) await hears(relay, "A1.");
  expect(model.requests).toHaveLength(1);
});

it("works while one relay is away, names it, and reads what it held when it is back", async () => {
  const [up, away] = [await Relay.start(), await Relay.start()];
  away.down = true;
  const { connect, reports } = await create([up, away]);
  await connect();
  expect(await reports(new RegExp(`on 1 of 2 relays; .*:${away.port}`))).toMatchObject({ state: "connected" });
  away.add(ann.message(bot, "Q1"));
  up.add(ann.message(bot, "Q2"));
  await hears(up, "A2.");
  away.down = false;
  await hears(up, "A1.");
  expect(up.connections).toBe(1);
});

it.each([
  ["NOTICE", () => ["NOTICE", "could not parse the filter"], /could not parse the filter/],
  ["CLOSED", (id) => ["CLOSED", id, "blocked: paying members only"], /paying members only/],
])("shows a %s in place of a subscription, and recovers", async (_, rebuff, detail) => {
  const relay = Object.assign(await Relay.start(), { rebuff });
  const { paw, reports } = await create([relay]);
  await paw.start();
  expect(await reports(detail)).toMatchObject({ state: "degraded" });
  relay.rebuff = undefined;
  relay.hangUp();
  relay.add(ann.message(bot, "Q1"));
  await hears(relay, "A1.");
});

it("offers the same event again after a refusal, a lost OK and a kill", async () => {
  const relay = await Relay.start();
  const { paw, connect, drained } = await create([relay]);
  await connect();
  relay.refusals.push("rate-limited: wait", "drop", "error: later");
  relay.add(ann.message(bot, "Q1"));
  await until("two offers", () => relay.offered.length >= 2);
  await paw.kill();
  await connect();
  expect(await drained()).toBe(0);
  expect(relay.offered.map(({ id }) => id)).toEqual(Array(4).fill(relay.offered[0].id));
  expect(ann.reads(relay.events)).toEqual(["A1."]);
});

describe("over TLS", () => {
  needProgram("openssl");

  it("delivers to the public relay that the reader has named, through the proxy, and to no private one", async () => {
    const { certificate, key } = certificateIn(scratch());
    const secure = createServer({ cert: readFileSync(certificate), key: readFileSync(key) });
    const [own, inbox, hidden] = [await Relay.start(), await Relay.start(secure), await Relay.start()];
    inbox.auth = "demand";
    const named = [
      hidden.url,
      `wss://127.0.0.1:${hidden.port}`,
      `wss://localhost:${hidden.port}`,
      `wss://server.test:${inbox.port}`,
    ];
    own.add(
      ann.sign(
        10_050,
        "",
        named.map((url) => ["relay", url]),
      ),
    );
    const proxy = await startProxy();
    const { model, connect } = await create([own]);
    await connect({ ...proxy.env, NO_PROXY: new URL(model.url).host, NODE_EXTRA_CA_CERTS: certificate });
    own.add(ann.message(bot, "Q1"));
    await hears(inbox, "A1.");
    expect(own.offered).toEqual([]);
    expect(proxy.tunnels).toEqual([`127.0.0.1:${own.port}`, `server.test:${inbox.port}`]);
  });
});

it("knows the people whom the config names by their npub", async () => {
  const [relay, owner, stranger] = [await Relay.start(), new Person(), new Person()];
  const root = { owners: [`nostr:${owner.npub}`], routes: [{ user: ann.npub, agent: "default" }] };
  const { paw, connect, drained } = await create([relay], { access: "allowlist", allow: [ann.npub] }, root);
  await connect();
  for (const person of [stranger, owner, ann]) relay.add(person.message(bot, "Q1"));
  await hears(relay, "A1.");
  await drained();
  expect([owner.reads(relay.events), stranger.reads(relay.events)]).toEqual([["A1."], []]);
  expect((await paw.cli("config", "check")).stdout).not.toContain("npub");
});
