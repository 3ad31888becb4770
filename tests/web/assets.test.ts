import { afterAll, beforeAll, expect, it } from "vitest";
import { Paw } from "../support/paw.ts";

const endings = [];
let paw: Paw;

beforeAll(async () => {
  paw = await Paw.create({}, (end) => endings.push(end));
  await paw.start();
});
afterAll(async () => {
  for (const end of endings.reverse()) await end();
});

it("serves the dashboard under a strict CSP, to its own origin only", async () => {
  const policy = (await fetch(paw.url)).headers.get("content-security-policy");
  expect(policy).toContain("default-src 'none'");
  expect(policy).toContain("frame-ancestors 'none'");
  expect(policy).not.toMatch(/unsafe|\*|https?:|data:/);
  const statusAbroad = async (path) =>
    (await fetch(paw.url + path, { headers: { origin: "https://other.example" } })).status;
  expect(await Promise.all(["/", "/assets/main.js", "/widget.js"].map(statusAbroad))).toEqual([403, 403, 200]);
});

it("compresses for those who ask, and answers a known ETag with 304", async () => {
  const get = (headers) => fetch(`${paw.url}/widget.js`, { headers });
  const gzipped = await get({ "accept-encoding": "br, gzip" });
  const plain = await get({ "accept-encoding": "gzip;q=0" });
  expect([gzipped, plain].map(({ headers }) => headers.get("content-encoding"))).toEqual(["gzip", null]);
  expect(await gzipped.text()).toBe(await plain.text());
  expect((await get({ "if-none-match": gzipped.headers.get("etag") })).status).toBe(304);
  expect((await get({ "if-none-match": '"older"' })).status).toBe(200);
});

it("serves no file outside the built browser code", async () => {
  for (const name of ["missing.js", "..%2Fpaw.js", "..%5Cpaw.js", "main.js%00.js", "x.constructor"]) {
    expect((await fetch(`${paw.url}/assets/${name}`)).status, name).toBe(404);
  }
});
