import { afterEach, describe, expect, it, vi } from "vitest";
import { isPublic, isWithin } from "../../../src/features/web/addresses.ts";
import { BlockedError, follow, Guard, webSettings } from "../../../src/features/web/api.ts";
import { Network } from "../../../src/kit/network.ts";
import { startProxy } from "../../support/proxy.ts";
import { serve, until } from "../../support/util.ts";

const OWNER = { listedPrivate: true };
const answering =
  (...addresses) =>
  async () =>
    addresses.map((address) => ({ address, family: address.includes(":") ? 6 : 4 }));
const guardOf = (rules = {}, resolve = answering("127.0.0.1")) =>
  new Guard({ allow_private: [], allow_domains: [], deny_domains: [], ...rules }, resolve);
const get = async (guard, url, more = {}, reach = OWNER) =>
  (await follow(guard, { url, method: "GET", headers: {}, ...more }, reach, new AbortController().signal)).response;

/** `/to?URL` redirects, with the status in `x-status` or 302. */
async function site() {
  const seen = { requests: [], connections: 0 };
  const server = await serve(({ url, method, headers }, response, body) => {
    seen.requests.push({ url, method, headers, body: body.toString() });
    const location = url === "/loop" ? url : url.match(/^\/to\?(.*)/)?.[1];
    response.writeHead(location ? Number(headers["x-status"] ?? 302) : 200, location ? { location } : {}).end("page");
  });
  server.server.on("connection", () => seen.connections++);
  return Object.assign(seen, server, { entry: `127.0.0.1:${server.port}` });
}

afterEach(() => vi.unstubAllEnvs());

describe("without connecting", () => {
  it("counts no special address as public, in any wrapping", () => {
    const special = `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.0.0.8 192.168.0.1 198.18.0.1
      203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::8.8.8.8 ::ffff:10.0.0.1 ::ffff:a00:1 ::ffff:0:a00:1
      64:ff9b::a00:1 64:ff9b:1::808:808 2002:a00:1:: 2001::1 2001:db8::1 fc00::1 fe80::1%eth0 fec0::1 ff02::1 4000::1 nonsense`;
    expect(special.split(/\s+/).filter(isPublic)).toEqual([]);
    const ordinary = ["8.8.8.8", "172.32.0.1", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"];
    expect(ordinary.filter(isPublic)).toEqual(ordinary);
  });

  it("matches ranges and single addresses", () => {
    const ranges = ["10.1.0.0/16", "10.1.2.3", "10.2.0.0/16", "::/0", "nas.lan"];
    expect(ranges.filter((range) => isWithin("::ffff:10.1.2.3", range))).toEqual(["10.1.0.0/16", "10.1.2.3"]);
  });

  it("applies domain lists to subdomains and other spellings, and lets a block win", () => {
    const { allow_domains, deny_domains } = webSettings.network;
    const guard = guardOf({
      allow_domains: allow_domains.parse([" Shop.TEST ", "*.bücher.test"]),
      deny_domains: deny_domains.parse(["ads.shop.test."]),
    });
    const allowed = ["shop.test", "WWW.shop.test.", "xn--bcher-kva.test"];
    const refused = ["myshop.test", "shop.test.other.test", "shop.test@other.test", "x.ADS.shop.test."];
    expect([...allowed, ...refused].filter((host) => guard.allowsDomain(new URL(`http://${host}`)))).toEqual(allowed);
  });

  it("refuses list entries that would match nothing", () => {
    for (const entry of ["http://nas.lan", "nas.lan/x", "*", "nas.lan:0", "10.0.0.0/33", "a b"]) {
      expect(webSettings.network.allow_private.safeParse([entry]).success, entry).toBe(false);
    }
    expect(webSettings.network.deny_domains.safeParse(["a.test:443"]).success).toBe(false);
  });

  it("keeps only the permitted of a name's addresses, and a secret off plain HTTP", async () => {
    const guard = guardOf({}, answering("127.0.0.1", "8.8.8.8"));
    const reach = { ...OWNER, confidential: true };
    expect(await guard.admit(new URL("https://a.test"), reach)).toEqual([{ address: "8.8.8.8", family: 4 }]);
    await expect(guard.admit(new URL("http://a.test"), reach)).rejects.toThrow("Use https");
    expect(() => guard.check(new URL("ftp://a.test"), OWNER)).toThrow("Only http and https");
  });
});

it("opens no connection to an unlisted address, however it is spelt or reached", async () => {
  const [open, closed] = [await site(), await site()];
  const guard = guardOf({ allow_private: [open.entry] });
  for (const host of ["127.0.0.1", "2130706433", "0x7f.1", "0177.0.0.1", "127.1", "[::ffff:127.0.0.1]", "name.test"]) {
    const url = `http://${host}:${closed.port}`;
    await expect(get(guard, url)).rejects.toThrow(BlockedError);
    await expect(get(guard, `${open.url}/to?${url}`)).rejects.toThrow("allow_private");
  }
  expect([open.requests.length, closed.connections]).toEqual([7, 0]);
});

it("reaches what is listed by address, name or range, but not for a member", async () => {
  const { port, entry } = await site();
  for (const listed of [entry, "127.0.0.1", "name.test", `name.test:${port}`, "127.0.0.0/8"]) {
    const guard = guardOf({ allow_private: [listed] });
    expect(await (await get(guard, `http://name.test:${port}`)).text()).toBe("page");
    await expect(get(guard, `http://name.test:${port}`, {}, { listedPrivate: false })).rejects.toThrow("public web");
  }
});

it("connects to the answer that it checked, and asks again for each redirect", async () => {
  const server = await site();
  const resolve = vi.fn(answering("127.0.0.2")).mockImplementationOnce(answering("127.0.0.1"));
  const guard = guardOf({ allow_private: [server.entry] }, resolve);
  await expect(get(guard, `http://name.test:${server.port}/to?/next`)).rejects.toThrow(/redirect.*private or reserved/);
  expect([resolve.mock.calls.length, server.requests.length]).toEqual([2, 1]);
});

it("stays guarded beside a configured root on loopback, shares no socket with it, and leaves none open", async () => {
  const server = await site();
  const trusted = new Network();
  expect(await (await trusted.request(server.url)).text()).toBe("page");
  await expect(get(guardOf(), server.url)).rejects.toThrow(BlockedError);
  await (await get(guardOf({ allow_private: [server.entry] }), server.url)).text();
  expect(server.connections).toBe(2);
  await trusted.close();
  await until("no connections", () => new Promise((done) => server.server.getConnections((_, n) => done(n === 0))));
});

it("takes no credential, secret or body to another origin", async () => {
  const [first, other] = [await site(), await site()];
  const guard = guardOf({ allow_private: [first.entry, other.entry] });
  const secrets = ["canary-value"];
  const headers = { "x-key": "canary-value", "user-agent": "canary-value", accept: "text/plain" };
  await get(guard, `${first.url}/to?/same`, { headers, secrets });
  expect(first.requests.at(-1)).toMatchObject({ url: "/same", headers });

  await get(guard, `${first.url}/to?${other.url}/`, { method: "POST", body: "canary-value", headers, secrets });
  expect(other.requests).toMatchObject([{ method: "GET", body: "", headers: { accept: "text/plain" } }]);
  expect(JSON.stringify(other.requests)).not.toContain("canary");

  const kept = { method: "POST", body: "x", headers: { "x-status": "307" } };
  expect((await get(guard, `${first.url}/to?${other.url}/`, kept)).status).toBe(307);
  expect((await get(guard, `${first.url}/to?${other.url}/canary-value`, { secrets })).status).toBe(302);
  expect(other.requests).toHaveLength(1);
  await expect(get(guard, `${first.url}/loop`)).rejects.toThrow("more than 10 times");
});

it("behind a proxy, refuses what it can tell is private and leaves unknown names to the proxy", async () => {
  const [{ port, url }, proxy] = [await site(), await startProxy()];
  for (const name of ["http_proxy", "HTTP_PROXY"]) vi.stubEnv(name, proxy.url);
  const blind = guardOf({}, () => Promise.reject(new Error("no name service")));
  await expect(get(guardOf(), `http://name.test:${port}`)).rejects.toThrow(BlockedError);
  for (const local of [url, `http://nas:${port}`, `http://a.localhost:${port}`]) {
    await expect(get(blind, local)).rejects.toThrow(BlockedError);
  }
  expect(await (await get(blind, `http://name.test:${port}`)).text()).toBe("page");
  expect(proxy.tunnels).toEqual([`name.test:${port}`]);
});
