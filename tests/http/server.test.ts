import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { StoredMailbox } from "../../src/channels/mailbox.ts";
import { clientAddress } from "../../src/http/origin.ts";
import { MINUTE, SECOND } from "../../src/kit/time.ts";
import { MODEL_KEY, Model } from "../support/model.ts";
import { Paw, TOKEN } from "../support/paw.ts";
import { until } from "../support/util.ts";

const READS = "status access tools approvals secrets usage audit memory skills schedules tasks projects flows"
  .split(" ")
  .map((name) => `/api/v1/${name}`);
const OWNERS_ROUTES = [...READS, "/api/v1/events", "/api/v1/chats/test"];
const endings = [];
let paw: Paw;
let model: Model;

beforeAll(async () => {
  model = await Model.listen();
  paw = await Paw.create({ ...model.config, server: { public_url: "https://paw.example" } }, (end) =>
    endings.push(end),
  );
  await paw.start();
});
afterAll(async () => {
  for (const end of [model.close, ...endings].reverse()) await end();
});

/** `fetch` will not send another Host. */
const statusOf = (path, headers) =>
  new Promise((resolve, reject) => {
    request(paw.url + path, { headers, agent: false }, (response) => resolve(response.destroy().statusCode))
      .on("error", reject)
      .end();
  });
const bearer = { authorization: `Bearer ${TOKEN}` };

describe.each(OWNERS_ROUTES)("%s", (path) => {
  it("needs the token, also from loopback", async () => {
    expect(await statusOf(path, {})).toBe(401);
    expect(await statusOf(path, { authorization: "Bearer wrong" })).toBe(401);
    expect(await statusOf(`${path}?token=${TOKEN}`, {})).toBe(401);
    expect(await statusOf(path, bearer)).toBe(200);
  });

  it("refuses a foreign Origin or Host even with the token, and knows its public name", async () => {
    expect(await statusOf(path, { ...bearer, origin: "https://other.example" })).toBe(403);
    expect(await statusOf(path, { ...bearer, origin: "null" })).toBe(403);
    expect(await statusOf(path, { ...bearer, host: "other.example" })).toBe(403);
    expect(await statusOf(path, { ...bearer, host: "paw.example", origin: "https://paw.example" })).toBe(200);
  });
});

it("answers health checks without the token or any detail", async () => {
  for (const path of ["/healthz", "/readyz"]) {
    const response = await fetch(paw.url + path);
    expect([response.status, await response.text()]).toEqual([200, expect.stringMatching(/^\w+\n$/)]);
  }
});

it.skipIf(process.platform !== "linux")("listens on loopback alone", () => {
  const proc = `/proc/${paw.daemon.pid}`;
  const target = (fd) => {
    try {
      return readlinkSync(`${proc}/fd/${fd}`);
    } catch {
      return "closed meanwhile";
    }
  };
  const own = readdirSync(`${proc}/fd`).map(target);
  const tables = readdirSync(`${proc}/net`).filter((name) => /^tcp6?$/.test(name));
  const sockets = tables.flatMap((name) => readFileSync(`${proc}/net/${name}`, "utf8").split("\n"));
  const listening = sockets
    .map((line) => line.trim().split(/\s+/))
    .filter((row) => row[3] === "0A" && own.includes(`socket:[${row[9]}]`));
  expect(listening.map((row) => row[1].split(":")[0])).toEqual(["0100007F"]);
});

it("starts no turn for a post that is foreign, malformed or too large", async () => {
  const before = model.requests.length;
  const post = async (body, headers = {}) =>
    (await paw.http("/api/v1/messages", undefined, { method: "POST", body, headers })).status;
  const message = JSON.stringify({ chat: "refused", text: "Q1" });
  expect(await post(message, { origin: "https://other.example", "content-type": "text/plain" })).toBe(403);
  for (const body of ["{", "[]", '{"chat":"a"}', '{"chat":"","text":"a"}']) expect(await post(body), body).toBe(400);
  expect(await post(JSON.stringify({ chat: "refused", text: "a".repeat(1024 * 1024) }))).toBe(413);
  expect(await paw.ask("Q2", "refused")).toBe("A2.");
  expect(model.requests.slice(before).map(({ said }) => said)).toEqual(["Q2"]);
});

it("starts one turn for a repeated key, and gives each caller its reply", async () => {
  const before = model.requests.length;
  const message = { chat: "keys", text: "Q3", key: "k1" };
  expect((await paw.http("/api/v1/messages", message)).status).toBe(202);
  expect(await (await paw.http("/api/v1/messages", { ...message, wait: true })).json()).toMatchObject({ reply: "A3." });
  expect(model.requests.length).toBe(before + 1);
});

it("streams a turn's events, and shows no secret on any route", async () => {
  const listening = new AbortController();
  const { body } = await paw.http("/api/v1/events", undefined, { signal: listening.signal });
  let shown = "";
  const write = (bytes) => {
    shown += Buffer.from(bytes);
  };
  body.pipeTo(new WritableStream({ write })).catch(() => {});
  await paw.ask(`Q4 ${MODEL_KEY} ${TOKEN}`, "events");
  await until("the last event", () => shown.includes('"state":"sent"'));
  listening.abort();
  const types = [...shown.matchAll(/^data: (.*)$/gm)].map(([, event]) => JSON.parse(event).type);
  expect(types.filter((type) => type !== "changed")).toEqual(["received", "thinking", "turn_complete", "delivery"]);
  const { paths } = await (await paw.http("/api/v1/openapi.json")).json();
  const reads = Object.keys(paths).filter((path) => paths[path].get && !/\{|events$/.test(path));
  expect(reads).toEqual(expect.arrayContaining(READS));
  for (const path of [...reads, "/api/v1/agents/default"]) {
    shown += await (await paw.http(`${path}?conversation=api:events`)).text();
  }
  expect(shown + paw.output + model.requests.at(-1).raw).not.toContain("canary");
});

/** The first server-sent event at `path` for which `test` holds. */
async function firstEvent(path, test = () => true) {
  const { body } = await paw.http(path);
  const input = Readable.fromWeb(body);
  try {
    for await (const line of createInterface({ input })) {
      const event = line.startsWith("data:") && JSON.parse(line.slice(5));
      if (event && test(event)) return event;
    }
  } finally {
    input.destroy();
  }
}

it("replays recent events on request, with their texts cut", async () => {
  await paw.ask(`Q5 ${"long ".repeat(200)}`, "cut");
  const { text } = await firstEvent("/api/v1/events?recent=true", ({ conversation }) => conversation === "api:cut");
  expect(text).toHaveLength(500);
  expect((await paw.http("/api/v1/events?recent=perhaps")).status).toBe(400);
});

it("hides from a chat's earlier lines what has since become a secret", async () => {
  const value = "pasted-before-it-was-stored";
  await paw.ask(`Q6 my key is ${value}`, "pasted");
  await paw.http("/api/v1/secrets", { name: "PASTED", value });
  const { lines } = await firstEvent("/api/v1/chats/pasted");
  expect(lines[0].text).toContain("my key is");
  expect(lines[0].text).not.toContain(value);
});

it("answers 202 when a reply that is waited for takes more than ten minutes", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [store, bus, intake] = [{ get: async () => {} }, { on: () => () => {} }, { accept: async () => ["turn"] }];
  const post = { json: async () => ({ chat: "a", text: "hi", wait: true }), signal: new AbortController().signal };
  const answered = vi.fn();
  void new StoredMailbox("api", store, bus, intake).post(post, () => ({})).then(({ status }) => answered(status));
  await vi.advanceTimersByTimeAsync(10 * MINUTE - SECOND);
  expect(answered).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(3 * SECOND);
  expect(answered).toHaveBeenCalledWith(202);
});

it("counts a client by X-Forwarded-For only behind a trusted proxy, and an IPv6 one by its /64", () => {
  const forwarded = new Headers({ "x-forwarded-for": "198.51.100.1, 203.0.113.9" });
  const proxied = {
    publicUrls: () => ["https://paw.example"],
    trusted_proxies: ["127.0.0.1", "10.1.0.0/16", "fd00::/8"],
  };
  const direct = { ...proxied, publicUrls: () => [] };
  for (const proxy of ["10.1.2.3", "fd00::1"]) expect(clientAddress(proxied, proxy, forwarded)).toBe("203.0.113.9");
  expect(clientAddress(proxied, "10.2.0.1", forwarded)).toBe("10.2.0.1");
  expect(clientAddress(proxied, "::ffff:127.0.0.1", forwarded)).toBe("203.0.113.9");
  expect(clientAddress(proxied, "192.0.2.5", forwarded)).toBe("192.0.2.5");
  expect(clientAddress(direct, "127.0.0.1", forwarded)).toBe("127.0.0.1");
  expect(clientAddress(direct, "2001:db8::a:b", forwarded)).toBe("2001:db8:0:0::/64");
});
