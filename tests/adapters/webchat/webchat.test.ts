import { describe, expect, it } from "vitest";
import { webchat } from "../../../adapters/webchat/index.ts";
import { VisitorLimits } from "../../../adapters/webchat/limits.ts";
import { Model } from "../../support/model.ts";
import { Paw, TOKEN } from "../../support/paw.ts";
import { range, until } from "../../support/util.ts";
import { Visitor } from "./visitor.ts";

const SITE = "https://shop.example";

async function setUp() {
  const model = await Model.start();
  const channels = { webchat: { origins: [" HTTPS://Shop.Example:443/ "] }, second: { type: "webchat" } };
  const paw = await Paw.start({ ...model.config, channels });
  await paw.reaches("webchat", "connected");
  await paw.reaches("second", "connected");
  return { paw, model, hook: `${paw.url}/hooks/webchat` };
}

const statuses = (responses) => responses.map(({ status }) => status);

describe("origins", () => {
  it.each(["*", "shop.example", "https://*.shop.example", "https://shop.example/chat", "ftp://shop.example"])(
    "refuses %s in the config",
    (origin) => expect(webchat.settings.origins.safeParse([origin]).error?.issues[0].message).toMatch(/https:\/\//),
  );

  it("lets a listed site and paw's own call it, and read its errors", async () => {
    const { paw, hook } = await setUp();
    for (const origin of [SITE, paw.url]) {
      const preflight = await fetch(`${hook}/messages`, { method: "OPTIONS", headers: { origin } });
      const refusal = await fetch(`${hook}/chat`, { headers: { origin } });
      expect(statuses([preflight, refusal])).toEqual([204, 401]);
      expect(preflight.headers.get("access-control-allow-headers")).toContain("authorization");
      for (const { headers } of [preflight, refusal]) expect(headers.get("access-control-allow-origin")).toBe(origin);
    }
  });

  it("answers any other site with 403 and no CORS header", async () => {
    const { hook } = await setUp();
    for (const origin of ["https://other.example", `${SITE}.other.example`, "http://shop.example", "null"]) {
      for (const method of ["OPTIONS", "POST"]) {
        const { status, headers } = await fetch(`${hook}/visitors`, { method, headers: { origin } });
        expect([status, headers.get("access-control-allow-origin")]).toEqual([403, null]);
      }
    }
  });
});

describe("visitors", () => {
  it("keeps two visitors apart, whatever key or chat they name", async () => {
    const { hook } = await setUp();
    const [ann, bob] = [await Visitor.arrive(hook), await Visitor.arrive(hook)];
    await Promise.all([ann.follow(), bob.follow(`?chat=${ann.id}`)]);
    await ann.post({ text: "Q1", key: "same" });
    await bob.post({ text: "Q2", key: "same", chat: ann.id });
    await Promise.all([ann.hears("A1."), bob.hears("A2.")]);
    expect(ann.heard).not.toMatch(/Q2|A2/);
    expect(bob.heard).not.toMatch(/Q1|A1/);
  });

  it("takes only a token that this channel issued", async () => {
    const { paw, hook } = await setUp();
    const [ann, bob] = [await Visitor.arrive(hook), await Visitor.arrive(hook)];
    const elsewhere = await Visitor.arrive(`${paw.url}/hooks/second`);
    for (const token of ["", ann.id, `${ann.id}.`, bob.token.replace(bob.id, ann.id), elsewhere.token, TOKEN]) {
      const impostor = new Visitor(hook, token);
      expect(statuses([await impostor.follow(), await impostor.say("hello")])).toEqual([401, 401]);
    }
  });

  it("opens no owner route with a visitor's token", async () => {
    const { paw, hook } = await setUp();
    const { token, id } = await Visitor.arrive(hook);
    const init = { headers: { authorization: `Bearer ${token}` } };
    const responses = await Promise.all([
      ...["status", "events", "access", `chats/${id}`].map((path) => paw.http(`/api/v1/${path}`, undefined, init)),
      paw.http("/api/v1/messages", { chat: "x", text: "hello" }, init),
      paw.http("/api/v1/sign-in", { token }, init),
    ]);
    expect(statuses(responses)).toEqual(Array(6).fill(401));
  });

  it("never makes a visitor the owner, even with the owner's code", async () => {
    const { paw, hook } = await setUp();
    const access = async () => (await paw.http("/api/v1/access")).json();
    const visitor = await Visitor.arrive(hook);
    await visitor.follow();
    await visitor.say(`/pair ${(await access()).owner_code}`);
    await visitor.say("Q1");
    await visitor.hears("A1.");
    expect((await access()).people.filter(({ status }) => status === "owner")).toEqual([]);
  });

  it("stops cleanly with streams open, and keeps tokens out of the log", async () => {
    const { paw, hook } = await setUp();
    const visitor = await Visitor.arrive(hook);
    await visitor.follow();
    await visitor.say("Q1");
    await visitor.hears("A1.");
    expect(await paw.stop()).toBe(0);
    expect(paw.output).not.toContain(visitor.token);
  });
});

describe("limits", () => {
  it("says what is wrong with a message", async () => {
    const { hook, model } = await setUp();
    const visitor = await Visitor.arrive(hook);
    for (const [body, status, words] of [
      [{ text: " \n", key: "a" }, 400, "text: must not be empty"],
      [{ text: "hello" }, 400, "key"],
      [{ text: "hello", key: "a:b" }, 400, "key: must be 1 to 64"],
      [{ text: "x".repeat(4001), key: "a" }, 413, "at most 4000 characters"],
    ]) {
      const response = await visitor.post(body);
      expect([response.status, (await response.json()).error]).toEqual([status, expect.stringContaining(words)]);
    }
    expect(model.requests).toEqual([]);
    expect((await visitor.say("x".repeat(4000))).status).toBe(202);
  });

  it("limits messages by visitor, and by address when the visitor changes", async () => {
    const { hook } = await setUp();
    const accepted = [];
    for (const _ of range(4)) {
      const visitor = await Visitor.arrive(hook);
      const responses = await Promise.all(range(22).map(() => visitor.say("hello")));
      accepted.push(responses.filter(({ ok }) => ok).length);
      const refused = responses.find(({ status }) => status === 429);
      expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(0);
      expect(await refused.json()).toEqual({ error: "Too many messages in a minute." });
    }
    expect(accepted).toEqual([20, 20, 20, 0]);
  });

  it("limits new visitors by address, whatever address they claim", async () => {
    const { hook } = await setUp();
    const arrive = (n) => fetch(`${hook}/visitors`, { method: "POST", headers: { "x-forwarded-for": `192.0.2.${n}` } });
    expect(statuses(await Promise.all(range(31).map(arrive))).sort()).toEqual([...Array(30).fill(201), 429]);
  });

  it("limits how often an address opens a stream, and the open streams of all addresses", () => {
    const limits = new VisitorLimits();
    for (const _ of range(120)) limits.stream("ann", "hers")();
    expect(() => limits.stream("ann", "hers")).toThrow("Too many connections in a minute.");
    for (const n of range(2000)) limits.stream(`visitor${n}`, `address${n}`);
    expect(() => limits.stream("bob", "his")).toThrow("Too many open chats.");
  });

  it("limits open streams by visitor and by address, and frees those that close", async () => {
    const { hook } = await setUp();
    const visitors = await Promise.all(range(7).map(() => Visitor.arrive(hook)));
    const opened = [];
    for (const visitor of visitors) {
      opened.push((await Promise.all(range(6).map(() => visitor.follow()))).filter(({ ok }) => ok).length);
    }
    expect(opened).toEqual([5, 5, 5, 5, 5, 5, 0]);
    visitors[0].leave();
    await until("a stream to be free", async () => (await visitors[6].follow()).ok);
  });
});
