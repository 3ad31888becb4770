import { expect, it, onTestFinished } from "vitest";
import { search } from "../../../src/features/web/search.ts";
import { Network } from "../../../src/kit/network.ts";
import { Secret } from "../../../src/kit/secret.ts";
import { json, serve } from "../../support/util.ts";

const QUERY = "tea & 茶";
const FOUND = "1. Tea & co\nhttps://tea.test/a?b=1&c=2\nGreen tea's best";

async function searching(engine, handle, more = {}) {
  const { url } = await serve((request, response, body) => handle(new URL(request.url, url), request, response, body));
  const network = new Network();
  onTestFinished(() => network.close());
  const config = { search: { engine, url, ...more }, network: { allow_domains: [], deny_domains: ["spam.test"] } };
  return (query = QUERY) => search({ config, network }, query, new AbortController().signal);
}

it("reads DuckDuckGo's page, without its advertisements, and tells a challenge from no results", async () => {
  const result = (href, kind = "web-result") => `<div class="result results_links ${kind} "><div class="result__body">
    <h2 class="result__title"><a rel="nofollow" class="result__a" href="${href}">Tea &amp; co</a></h2>
    <a class="result__snippet" href="${href}">Green <b>tea</b>&#x27;s best</a></div></div>`;
  const wrapped = `//duckduckgo.com/l/?uddg=${encodeURIComponent("https://tea.test/a?b=1&c=2")}&amp;rut=1`;
  const pages = {
    [QUERY]: [200, result("https://ad.test/", "result--ad") + result(wrapped) + result("https://www.spam.test/")],
    rare: [200, '<div class="result result--no-result"><div class="no-results">No results.</div></div>'],
    often: [202, '<div class="anomaly-modal__title">Prove it</div>'],
    changed: [200, "<p>A new look</p>"],
  };
  const ask = await searching("duckduckgo", ({ pathname }, { method }, response, body) => {
    const page = method === "POST" && pathname === "/html/" && pages[new URLSearchParams(body.toString()).get("q")];
    response.writeHead(page?.[0] ?? 404).end(page?.[1]);
  });
  expect(await ask()).toEqual({ text: FOUND, distrust: "outside" });
  expect((await ask("rare")).text).toBe("Nothing was found.");
  await expect(ask("often")).rejects.toThrow("robot");
  await expect(ask("changed")).rejects.toThrow("no list of results");
});

it("asks SearXNG for JSON, and says how to switch that on", async () => {
  const results = [{ url: "https://tea.test/a?b=1&c=2", title: "Tea & co", content: "Green tea's\nbest" }, { url: 1 }];
  const ask = await searching("searxng", ({ pathname, searchParams }, _, response) => {
    const q = pathname === "/search" && searchParams.get("format") === "json" && searchParams.get("q");
    if (q === "down") return json(response, 200, { results: [], unresponsive_engines: [["google", "timeout"]] });
    return q === QUERY ? json(response, 200, { results, unresponsive_engines: [] }) : response.writeHead(403).end();
  });
  expect((await ask()).text).toBe(FOUND);
  await expect(ask("down")).rejects.toThrow("did not answer");
  await expect(ask("other")).rejects.toThrow("search.formats");
});

it("sends Brave its key in a header, and names a wrong or missing one", async () => {
  const hit = {
    url: "https://tea.test/a?b=1&c=2",
    title: "Tea & co",
    description: "Green <strong>tea</strong>&#x27;s best",
  };
  const brave = ({ pathname, searchParams }, { headers }, response) => {
    if (pathname !== "/res/v1/web/search") return response.writeHead(404).end();
    if (headers["x-subscription-token"] !== "right") {
      return json(response, 422, { type: "ErrorResponse", error: { code: "SUBSCRIPTION_TOKEN_INVALID" } });
    }
    json(response, 200, { type: "search", ...(searchParams.get("q") === QUERY && { web: { results: [hit] } }) });
  };
  const ask = await searching("brave", brave, { api_key: new Secret("right") });
  expect([(await ask()).text, (await ask("rare")).text]).toEqual([FOUND, "Nothing was found."]);
  await expect((await searching("brave", brave, { api_key: new Secret("wrong") }))()).rejects.toThrow(
    "refused the key",
  );
  await expect((await searching("brave", brave))()).rejects.toThrow("needs a key");
});
