import { expect, it, onTestFinished } from "vitest";
import { providers } from "../../../backends/native/providers.ts";
import { probe } from "../../../src/contracts/probe.ts";
import { Network } from "../../../src/kit/network.ts";
import { Secret } from "../../../src/kit/secret.ts";
import { freePort, json, serve } from "../../support/util.ts";

const KEY = "canary-provider-key";

function probed(type, base_url, key = KEY) {
  const network = new Network();
  onTestFinished(() => network.close());
  const kind = providers.find((each) => each.type === type);
  return probe(kind, { type, base_url, api_key: new Secret(key), context_window: 1000, models: {} }, network);
}

it.each([
  ["openai", "/v1", "/v1/models", "authorization", { data: [{ id: "one" }] }],
  ["anthropic", "", "/v1/models?limit=1000", "x-api-key", { data: [{ id: "one" }] }],
  ["google", "", "/v1beta/models?pageSize=1000", "x-goog-api-key", { models: [{ name: "models/one" }] }],
  ["ollama", "/v1", "/api/tags", "authorization", { models: [{ name: "one" }] }],
])("lists the models of %s, and says so when the key is refused", async (type, base, path, header, listing) => {
  const { url } = await serve((request, response) => {
    if (request.method !== "GET" || request.url !== path) return json(response, 404, {});
    const given = request.headers[header];
    if (given?.endsWith(KEY)) json(response, 200, listing);
    else json(response, 401, { error: { message: `Incorrect API key: ${given}` } });
  });
  expect(await probed(type, url + base)).toEqual({ ok: true, models: ["one"], warnings: [] });
  const wrong = await probed(type, url + base, "canary-wrong-key");
  expect(wrong).toMatchObject({ ok: false, refused: true, problem: expect.stringContaining("api_key") });
  expect(wrong.problem).not.toContain("canary");
});

it("proves OpenRouter's key elsewhere, since its list is public", async () => {
  const { url } = await serve(({ url }, response) => json(response, url === "/key" ? 401 : 200, { data: [] }));
  expect(await probed("openrouter", url)).toMatchObject({ ok: false, refused: true });
});

it.each([
  [404, {}, { ok: true, warnings: [expect.stringContaining("untested")] }],
  [403, { error: "Missing scopes: api.model.read" }, { ok: true, warnings: [expect.stringContaining("untested")] }],
  [200, "a web page", { ok: false, refused: true, problem: expect.stringContaining("base_url") }],
  [503, {}, { ok: false, refused: false }],
])("reads a %i as what it proves and no more", async (status, body, outcome) => {
  const { url } = await serve((_, response) => json(response, status, body));
  expect(await probed("openai-compatible", url)).toMatchObject(outcome);
});

it("says how to start an Ollama that is not running", async () => {
  const outcome = await probed("ollama", `http://127.0.0.1:${await freePort()}`);
  expect(outcome).toMatchObject({ ok: false, refused: false, problem: expect.stringContaining("ollama serve") });
});
