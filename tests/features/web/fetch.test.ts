import { expect, it } from "vitest";
import { assess } from "../../../src/features/web/fetch.ts";
import { fetchInput } from "../../../src/features/web/fetch-input.ts";
import { ANN, OWNER, startChat } from "../../support/chat.ts";
import { MODEL_KEY } from "../../support/model.ts";
import { range, serve } from "../../support/util.ts";

const URL = "https://a.test/path?q=1";
const host = { config: { network: { allow_private: [], allow_domains: [], deny_domains: ["no.test"] } } };
const effects = (input) => assess(host, fetchInput.parse({ url: URL, ...input }), { caller: { role: "member" } });

it("tells the guards what a call sends, and fails one that cannot work before anyone is asked", async () => {
  expect(await effects({})).toEqual({ outward: URL });
  expect(await effects({ method: "head", headers: {} })).toEqual({ outward: URL });
  expect(await effects({ headers: { "X-Note": "hi" } })).toEqual({ outward: true });
  expect(await effects({ body: { a: 1 } })).toEqual({ risk: "external", outward: true, scope: `POST ${URL}` });
  expect(await effects({ headers: { "X-HTTP-Method-Override": "DELETE" } })).toMatchObject({ risk: "external" });
  await expect(effects({ url: "a.test" })).rejects.toThrow("full address");
  await expect(effects({ url: "https://no.test", method: "PUT" })).rejects.toThrow("deny_domains");
  await expect(effects({ method: "GET", body: "x" })).rejects.toThrow("takes no body");
  await expect(effects({ method: "POST", offset: 5 })).rejects.toThrow("GET only");
  expect(fetchInput.safeParse({ url: URL, method: "connect" }).success).toBe(false);
});

it("reads on past the cap, splits no secret there, and gives a member the public web only", async () => {
  const long = `${"x".repeat(19_990)}${MODEL_KEY}${range(5000).join(" ")}`;
  const requests = [];
  const site = await serve((request, response) => {
    requests.push(request);
    response.writeHead(request.url === "/gone" ? 404 : 200, { "content-type": "text/plain" }).end(long);
  });
  const config = { network: { allow_private: [`127.0.0.1:${site.port}`] } };
  const { model, ask } = await startChat({ channel: { allow: [String(ANN)] }, config });
  model.respond = ({ said, results }) =>
    results.length > 0 ? { text: "Done." } : { calls: [["fetch", JSON.parse(said)]] };
  const fetched = async (input, user = OWNER) => {
    await ask(user, JSON.stringify({ url: site.url, ...input }));
    return model.requests.at(-1).results[0];
  };

  const first = await fetched({ headers: { Host: "other.test" } });
  expect(first).toContain("x[redacted]\n\n[Cut at 20000");
  expect(requests[0].headers.host).toBe(`127.0.0.1:${site.port}`);
  const specs = model.requests[0].body.tools.map((tool) => tool.function);
  for (const name of ["fetch", "web_search"]) {
    expect(JSON.stringify(specs.find((spec) => spec.name === name)).length).toBeLessThan(360);
  }
  expect(await fetched({ offset: 20_000 }, ANN)).toContain("Only the public web");
  await ask(OWNER, "/new");
  expect(await fetched({ offset: 20_000 })).toMatch(/\n0 1 2 .* \n\n\[Cut at \d+ of \d+ characters. To read on/);
  await ask(OWNER, "/new");
  expect(await fetched({ url: `${site.url}/gone`, method: "HEAD" })).toContain(
    "HTTP 404 Not Found\ncontent-type: text/plain",
  );
  expect(requests).toHaveLength(3);
});
